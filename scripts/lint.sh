#!/usr/bin/env bash
# Checks format and lint, of the given files or of all. With --fix it formats them first.
# Needs a configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."

format=(--dry-run --Werror)
if [[ ${1:-} == --fix ]]; then
  format=(-i)
  shift
fi
jobs=1
if (($# == 0)); then
  jobs=$(nproc)
  mapfile -t files < <(git ls-files)
  set -- "${files[@]}"
fi
matching() { printf '%s\n' "${@:2}" | { grep -E "$1" || true; }; }

matching '\.(c|h|cpp|hpp|cl)$' "$@" | xargs -r clang-format-16 "${format[@]}"
matching '\.(c|cpp)$' "$@" |
  xargs -r -n 1 -P "$jobs" clang-tidy-16 -p build --quiet --extra-arg=-Wno-unknown-warning-option

mapfile -t python_files < <(matching '\.pyi?$' "$@")
((${#python_files[@]} > 0)) || exit 0
tools=build/lint-tools
if [[ ! -x $tools/bin/mypy ]]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet "ruff==0.17.8" "mypy==2.5.0" "numpy==2.4.6"
fi
if [[ ${format[0]} == -i ]]; then "$tools/bin/ruff" format "${python_files[@]}"; fi
"$tools/bin/ruff" format --check "${python_files[@]}"
"$tools/bin/ruff" check "${python_files[@]}"
matching '^(bench|examples|python|scripts)/' "${python_files[@]}" | xargs -r "$tools/bin/mypy"
