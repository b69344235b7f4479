#!/usr/bin/env bash
# Gradescope runs this in /autograder, with the bundle in source/ and the work in submission/.
# If Python never starts, no results are written, so Gradescope reports a failure and not a 0.

for python in "${QUAY_PYTHON_HOME:-/opt/quay-python}/bin/python" python3 python3.{11..15}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        PYTHONPATH="$PWD/source" "$python" -P -X utf8 -m project.lab.classroom.autograder
        exit 0
    fi
done
echo "No Python of 3.11 or later was found. Did setup.sh run?"
exit 1
