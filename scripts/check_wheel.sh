#!/usr/bin/env bash
# Installs a wheel into a new virtual environment, and uses it where the build's libraries cannot
# be loaded: scripts/check_wheel.sh dist/ocltune-*.whl
set -euo pipefail
wheel=$(realpath "$1")
examples=$(realpath "$(dirname "$0")/../examples")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python3 -m venv venv
venv/bin/pip install --quiet "${wheel}[pyopencl]"
cp -r "$examples/transpose" "$examples/python" .

cat >use.sh <<'END'
set -euo pipefail
# PoCL needs Clang's libraries itself, and PyOpenCL needs SQLite, so those stay.
libraries='lib(clblast|dmlc|fmt|gomp|lbfgs|rabit|xgboost)\.so'
for file in $(/sbin/ldconfig -p | grep -E "$libraries" | awk '{print $NF}'); do
  mount --bind /dev/null "$(realpath "$file")"
done
if find venv -path '*/ocltune/*' -type f \( -name '*.so' -o -path '*/bin/*' \) \
  -exec readelf -d {} + | grep -E 'NEEDED.*lib(LLVM-[0-9]+|clang-cpp|sqlite3)\.so'; then
  echo "check_wheel: the wheel uses the system's Clang or SQLite" >&2 && exit 1
fi
ocltune tune transpose/transpose.json --size rows=300,cols=200 --budget 3
ocltune init transpose/transpose.cl -o drafted.json
python python/vector_add.py 4096
python python/saxpy.py
ocltune capture -o captured -- python -c '
import numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
(pyopencl.array.to_device(queue, numpy.arange(999, dtype="f4")) * 2).get()'
ls captured/*.json
END
PATH=$work/venv/bin:$PATH OCLTUNE_STORE=$work/store.db unshare --map-root-user --mount bash use.sh
echo "The wheel works"
