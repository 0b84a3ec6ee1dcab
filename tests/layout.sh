#!/usr/bin/env bash
# The build keeps each layer to those above it. This checks the two rules that it cannot.
set -euo pipefail
cd "$(dirname "$0")/.."

includes=$(grep -rE --include='*.cpp' --include='*.hpp' --include='*.h' --exclude-dir='build*' \
  --exclude-dir='.?*' '^#include "ocltune/' . | sed -E 's|^\./||; s|:#include "ocltune/| |; s|".*||')

status=0
while read -r file header; do
  [[ -e include/ocltune/$header ]] && continue
  echo "$file is public, but includes the private $header"
  status=1
done < <(grep '^include/' <<<"$includes")

# tsort fails on a circle, and names its members.
sed 's|^include/ocltune/||' <<<"$includes" |
  sed -nE 's|^([^/]+/[^/]+)/[^ ]+ ([^/]+/[^/]+)/.*|\1 \2|p' | sort -u | tsort >/dev/null || status=1
exit $status
