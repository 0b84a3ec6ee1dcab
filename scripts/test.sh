#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to CTest.
set -euo pipefail
cd "$(dirname "$0")/.."

EXTRA_PACKAGES="chromium fonts-liberation python3-jsonschema python3-numpy python3-venv ${EXTRA_PACKAGES:-}" scripts/build.sh
# The Python tests compare with Kernel Tuner, which Debian does not have.
tools=build/python-tests
if ! cmp -s tests/python/requirements.txt $tools/installed.txt; then
  python3 -m venv $tools
  $tools/bin/pip install --quiet -r tests/python/requirements.txt
  cp tests/python/requirements.txt $tools/installed.txt
fi
ctest --preset default -j 2 "$@"
