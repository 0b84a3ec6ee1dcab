#!/usr/bin/env bash
# Builds build/ocltune, and tunes the mutual-information kernel on the first GPU, else on PoCL.
# Arguments go to `ocltune tune mi` in place of the 30-second budget.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh ocltune
(($# > 0)) || set -- --budget 30s
build/ocltune devices
build/ocltune tune mi "$@"
