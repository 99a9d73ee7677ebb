#!/usr/bin/env bash
# Runs cmake/cuda_architectures.cmake against stand-ins for nvidia-smi and nvcc.
# shellcheck disable=SC2016  # The stand-ins and CMake expand their own variables.
set -euo pipefail

cmake=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")/../../cmake/cuda_architectures.cmake" "$scratch"
cd "$scratch"

printf '#!/bin/sh\nprintf "%%s\\n" $GPUS\n' >nvidia-smi
printf '#!/bin/sh\nprintf "%%s\\n" sm_100 sm_75 sm_80 sm_90\n' >nvcc
chmod +x nvidia-smi nvcc
printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'include(FeatureSummary)' \
  'include(cuda_architectures.cmake)' 'message("${crosskern_nvcc_architectures}")' >show.cmake

# expect OPTIONS GPUS [CMAKE OPTION...]
expect() {
  local found
  found=$(PATH=$scratch:$PATH GPUS=$2 "$cmake" -DCROSSKERN_CUDA=cuda13 \
    -DCUDAToolkit_NVCC_EXECUTABLE="$scratch/nvcc" "${@:3}" -P show.cmake 2>&1)
  [[ $found == "$1" ]] || {
    echo "with GPUs <$2> and <${*:3}>: expected <$1>, not <$found>" >&2
    exit 1
  }
}

machine_code() { echo "-gencode=arch=compute_$1,code=sm_$1"; }
oldest_ptx=-gencode=arch=compute_75,code=compute_75
expect "" ""
expect "" "No devices were found"
expect "" 6.1
expect "$(machine_code 90);$oldest_ptx" "9.0 9.0 6.1"
expect "$(machine_code 80);$(machine_code 100);$oldest_ptx" "10.0 8.0"
expect -arch=all-major "" -DCROSSKERN_CUDA_ARCHITECTURE=all-major
expect "" 9.0 -DCROSSKERN_CUDA_ARCHITECTURE=OFF
