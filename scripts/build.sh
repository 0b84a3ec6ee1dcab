#!/usr/bin/env bash
# Installs the Debian packages that are missing, and builds the given targets (default: all).
# Further packages can be named in EXTRA_PACKAGES. With --packages-only, it builds nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  ccache cmake g++ ninja-build pkg-config
  doctest-dev libcli11-dev libeigen3-dev libfmt-dev liblbfgs-dev librapidcheck-dev libsqlite3-dev
  libxgboost-dev libxxhash-dev nlohmann-json3-dev rapidjson-dev zlib1g-dev
  libclblast-dev ocl-icd-opencl-dev oclgrind opencl-clhpp-headers pocl-opencl-icd
  libclang-15-dev libclang-cpp15-dev llvm-15-dev
  pybind11-dev python3-dev
)
read -ra extra <<<"${EXTRA_PACKAGES:-}"
missing=()
for package in "${packages[@]}" "${extra[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
if ((${#missing[@]} > 0)); then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}"
fi
[[ ${1:-} != --packages-only ]] || exit 0

cmake --preset default
cmake --build --preset default -j "$(nproc)" --target "${@:-all}"
