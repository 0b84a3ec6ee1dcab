#!/usr/bin/env bash
# Packages and installs what is in build/, then uses both as a stranger would, in another folder.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OCLTUNE_STORE=$work/store.db

step() { printf '\n== %s\n' "$*"; }
fail() { echo "check_install: $*" >&2 && exit 1; }
# Runs a command, which must succeed and print the given text.
expect() {
  "${@:2}" | tee "$work/output"
  grep -qF -- "$1" "$work/output" || fail "'${*:2}' did not print '$1'"
}

step "The Debian package"
cpack --config build/CPackConfig.cmake -B "$work/package"
depends=$(dpkg-deb --field "$work"/package/*.deb Depends)
echo "$depends"
for needed in opencl-icd libopencl1 libsqlite3 libstdc++; do
  [[ $depends == *"$needed"* ]] || fail "the package does not depend on $needed"
done
dpkg-deb --extract "$work"/package/*.deb "$work/root"
ocltune=$work/root/usr/bin/ocltune

step "The installed tree, moved after installing"
cmake --install build --prefix "$work/first" >/dev/null
prefix=$work/prefix
mv "$work/first" "$prefix"
if grep -rlF "$checkout" "$prefix" "$ocltune"; then fail "these files refer to the checkout"; fi
examples=$prefix/share/doc/ocltune/examples
cd "$work"

step "The package tunes mi"
"$ocltune" tune mi --size sequences=20 --size columns=64 --budget 2
expect '"exact"' "$ocltune" best mi --size sequences=20 --size columns=64 --json

step "Both find their layer, and capture a program"
cc -std=c99 "$checkout/bench/programs/heat.c" -lOpenCL -o heat
for program in "$ocltune" "$prefix/bin/ocltune"; do
  rm -rf captured
  "$program" capture -o captured --kernel spread -- ./heat 32 2 >/dev/null
  [[ -f captured/spread-32x32.json ]] || fail "$program captured nothing"
done

step "A C application, through find_package"
"$ocltune" tune "$examples/transpose/transpose.json" --device 0 --size rows=300,cols=200 --budget 3
"$ocltune" export "$examples/transpose/transpose.json" -o bests.json
cmake -G Ninja -S "$examples/deploy_c" -B deploy_c -DCMAKE_PREFIX_PATH="$prefix" \
  -DTRANSPOSE_BESTS="$work/bests.json" >/dev/null
cmake --build deploy_c
expect "Match: exact" deploy_c/deploy 300 200
if ninja -C deploy_c -t commands | grep -E 'sqlite|xgboost|eigen|libclblast|-lclblast'; then
  fail "the run-time library brings the tuner's libraries with it"
fi

step "The same through pkg-config"
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name ocltune.pc)") \
  pkg-config --cflags --libs ocltune)
cc -std=c99 -Wall -Wextra -Wpedantic -Werror -I deploy_c/deploy_embedded \
  "$examples/deploy_c/deploy.c" "${flags[@]}" -o deploy
expect "Match: other_size" ./deploy 123 457

step "The shared library, through pkg-config"
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name ocltune.pc)") \
  pkg-config --cflags --libs ocltune-shared)
cc -std=c99 "$examples/deploy_c/any_example.c" "${flags[@]}" -o any_example
expect "libocltune_runtime.so" ldd any_example
expect "Right at 300" ./any_example bests.json transpose "$examples/transpose/transpose.cl" 300

step "A C application that calls CLBlast"
cmake -G Ninja -S "$examples/clblast_c" -B clblast_c -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build clblast_c
expect "Tuned sets applied: 0" clblast_c/tuned_gemm bests.json 64

step "C++ programs that tune"
cmake -G Ninja -S "$examples/tune_cpp" -B tune_cpp -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build tune_cpp
expect "groups of" tune_cpp/first
expect '"name": "block_sums"' tune_cpp/host_reference

step "The installation works"
