#!/usr/bin/env bash
# Builds ocltune, and shows what it is for in about a minute, on the first GPU or else on PoCL.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh ocltune program_textbook
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export PATH=$PWD/build:$PATH OCLTUNE_STORE=$folder/store.db
heading() { printf '\n== %s\n\n' "$1"; }

heading "The mutual information of an alignment: the textbook kernel"
textbook=$(ocltune run mi --config VARIANT=entry | grep '^Time')
echo "$textbook"

heading "The same, tuned for this device, beside a plain loop on the host"
ocltune compare mi --budget 20s
printf '%s\n' "$textbook" "$(ocltune best mi | grep '^Time')" |
  awk '{ ms[NR] = $2 }
       END { printf "\nThe tuned kernel is %.0f times as fast as the textbook one.\n", ms[1] / ms[2] }'

heading "A plain program that multiplies matrices, and knows nothing of ocltune"
program=(build/bench/program_textbook bench/programs/textbook product 4)
ocltune capture -o "$folder/captured" -- "${program[@]}" 2>&1 >/dev/null | grep -v '^Next:'
ocltune tune "$folder/captured" --budget 20s | grep -v '^Next:\|^Whole program:'

heading "The time of its launches, without an edit"
report() { read -r time_ms checksum && printf '%-20s %8.1f ms, checksum %s\n' "$1" "$time_ms" "$checksum"; }
"${program[@]}" | report "As it is"
ocltune exec -- "${program[@]}" | report "Under ocltune exec"
