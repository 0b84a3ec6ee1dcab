#!/usr/bin/env bash
# Fuzzes the expression parser and evaluator under the sanitizers: scripts/fuzz.sh [SECONDS]
# Needs Debian's clang-16 and libclang-rt-16-dev.
set -euo pipefail
cd "$(dirname "$0")/.."

out=build-fuzz
mkdir -p $out/include/ocltune $out/corpus
ln -sfn "$PWD/space" $out/include/ocltune/space
split --lines=1 tests/fuzz/seeds.txt $out/corpus/seed-

mapfile -t sources < <(find space -name '*.cpp')
clang++-16 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined \
  -fno-sanitize-recover=all -I$out/include "${sources[@]}" tests/fuzz/expression_fuzzer.cpp \
  -o $out/expression_fuzzer
$out/expression_fuzzer -max_total_time="${1:-60}" -max_len=400 -timeout=60 \
  -artifact_prefix=$out/ $out/corpus
