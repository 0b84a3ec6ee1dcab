#!/usr/bin/env bash
# Runs the built tests on the default device, such as a GPU, where scripts/test.sh keeps to PoCL.
# It leaves out those that need PoCL or Oclgrind, and kernels that hang or write wildly.
set -euo pipefail
cd "$(dirname "$0")/.."

tests=(
  runtime/application kernels/mi_{matrix,variants}
  cli/{arguments,bad_problem,deploy,examples,init,limits,loops,mi,other_tuners,slips}
  cli/{argument_kinds,batch,deployed_examples,enqueue,metrics,online,rewrite,rewrite_random,sweep}
  capture/{exec,folder,sizes}
)
printf '%s\n' "${tests[@]}" | xargs -P "$(nproc)" -I {} sh -c '
  log=$("build/tests/${1%/*}_tests" --source-file="*/$1_test.cpp" \
    --test-case-exclude="*Oclgrind*" 2>&1) && echo "passed  $1" && exit
  printf "FAILED  %s\n%s\n" "$1" "$log"
  exit 1' - {}
