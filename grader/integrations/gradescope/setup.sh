#!/usr/bin/env bash
set -euo pipefail
cd /autograder/source

python=python3
$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || python=python3.11
if ! $python -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $python-venv libseccomp2
fi
$python -m venv /opt/grader
/opt/grader/bin/pip install --quiet --no-cache-dir --requirement requirements.txt
# The course's packages are installed now, so that no submission waits for them.
PYTHONPATH=. /opt/grader/bin/python -P -c 'from grader.cli.ol import main; main()' \
    setup "$(head -n 1 arguments)" --course course --runtime process
