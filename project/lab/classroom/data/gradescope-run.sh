#!/usr/bin/env bash
# Gradescope runs this in /autograder, with the bundle in source/ and the work in submission/.
mkdir -p results
# This stands only if Python never starts.
echo '{"score": 0, "tests": [], "output": "The autograder could not start. This 0 is not a verdict: tell your instructor."}' > results/results.json

for python in "${QUAY_PYTHON_HOME:-/opt/quay-python}/bin/python" python3 python3.{11..15}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        PYTHONPATH="$PWD/source" "$python" -P -X utf8 -m project.lab.classroom.autograder
        exit 0
    fi
done
echo "No Python of 3.11 or later was found. Did setup.sh run?"
