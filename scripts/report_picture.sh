#!/usr/bin/env bash
# Remakes docs/report.png from the matmul example. Arguments go to `ocltune tune`.
# It resumes from $OCLTUNE_STORE if that is set, and else starts from an empty store.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export OCLTUNE_STORE=${OCLTUNE_STORE:-$folder/store.db}
(($# > 0)) || set -- --budget 80

build/ocltune tune examples/matmul/matmul.json "$@"
build/ocltune report examples/matmul/matmul.json -o "$folder/page.html"
scripts/chromium.sh "$folder/profile" --hide-scrollbars --window-size=1040,1280 \
  --screenshot=docs/report.png "file://$folder/page.html"
