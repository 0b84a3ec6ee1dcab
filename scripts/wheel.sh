#!/usr/bin/env bash
# Builds dist/ocltune-*.whl, which holds the libraries that it uses, and so needs only an OpenCL
# driver. It is for the Python that `python3` runs. Arguments go to `pip wheel`.
set -euo pipefail
cd "$(dirname "$0")/.."

EXTRA_PACKAGES=python3-venv scripts/build.sh --packages-only
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/tools"
export PATH=$work/tools/bin:$PATH
pip install --quiet auditwheel patchelf
pip wheel --no-deps --wheel-dir "$work" "$@" .
# The loader comes with the driver, and only the system's own knows where the drivers are.
auditwheel repair --exclude libOpenCL.so.1 --wheel-dir dist "$work"/ocltune-*.whl
