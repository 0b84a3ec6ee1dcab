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
