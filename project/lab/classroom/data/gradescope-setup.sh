#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Its Ubuntu 22.04 has Python 3.10, which is too old.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
home="${QUAY_PYTHON_HOME:-/opt/quay-python}"

python=python3
if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    python=python3.12
    apt-get update
    if ! apt-get install -y python3.12-venv; then
        apt-get install -y software-properties-common
        add-apt-repository -y ppa:deadsnakes/ppa
        apt-get update
        apt-get install -y python3.12-venv
    fi
fi
"$python" -m venv "$home"

# The lab itself needs no package. A learner's tests may use pytest's fixtures.
"$home/bin/python" -m pip install pytest || echo "pytest was not installed, so tests that need it will fail"
