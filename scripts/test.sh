#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to CTest.
set -euo pipefail
cd "$(dirname "$0")/.."

EXTRA_PACKAGES="chromium fonts-liberation oclgrind python3-jsonschema python3-numpy ${EXTRA_PACKAGES:-}" scripts/build.sh
ctest --preset default -j 2 "$@"
