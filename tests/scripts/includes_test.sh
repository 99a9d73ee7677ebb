#!/usr/bin/env bash
# Gives scripts/check-includes small trees with one include each.
set -euo pipefail

check=$(dirname "$0")/../../scripts/check-includes
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Usage: expect STATUS FILE HEADER...
expect() {
  local wanted=$1 file=$2 header status message
  for header in "${@:3}"; do
    rm -rf "$scratch/tree"
    mkdir -p "$(dirname "$scratch/tree/$file")"
    printf '// A source\n # include %s  // A note\n' "$header" >"$scratch/tree/$file"
    status=0
    message=$("$check" "$scratch/tree" 2>&1) || status=$?
    if ((status != wanted)) || [[ $status != 0 && $message != "$file:2: includes "* ]]; then
      echo "status $status for $header in $file: $message" >&2
      exit 1
    fi
  done
}

expect 0 api/include/crosskern/a.hpp '"crosskern/b.hpp"' '<vector>'
expect 1 api/include/crosskern/a.hpp '"backends/seam/a.hpp"' '<CL/cl.h>' '<crosskern/mpi.h>'
expect 1 backends/seam/a.hpp '"backends/cuda/a.hpp"' '<cuda.h>'
expect 0 backends/new/a.cpp '"backends/seam/a.hpp"' '<cuda.h>'
expect 1 backends/new/a.cpp '"formats/a.hpp"' '"runtime/a.hpp"'
expect 1 formats/a.cpp '"runtime/a.hpp"' '<runtime/a.hpp>' '"../runtime/a.hpp"'
expect 0 runtime/a.cpp '"formats/a.hpp"' '"backends/nvtx/a.hpp"'
expect 1 runtime/a.cpp '"workloads/a.hpp"' '"compare/a.hpp"' '"backends/cuda/a.hpp"' '<nvrtc.h>'
expect 0 workloads/one/a.cpp '"runtime/a.hpp"' '"workloads/one/cpu/a.hpp"'
expect 1 workloads/one/a.cpp '"workloads/one/benchmark/a.hpp"' '"compare/a.hpp"' '<fftw3.h>'
expect 1 cu_kernels/a.cu '"bench/a.hpp"'
expect 0 workloads/one/benchmark/a.cpp '"compare/a.hpp"' '"workloads/one/a.hpp"'
expect 1 workloads/one/benchmark/a.cpp '"cli/a.hpp"' '"bench/a.hpp"'
expect 0 compare/engine/a.cpp '"backends/seam/a.hpp"' '"runtime/a.hpp"'
expect 1 compare/engine/a.cpp '"workloads/a.hpp"' '"bench/a.hpp"' '"cli/a.hpp"' '<cufft.h>'
expect 0 bench/micro/a.cpp '"compare/a.hpp"' '"workloads/one/benchmark/a.hpp"'
expect 1 bench/micro/a.cpp '"cli/a.hpp"' '"backends/cuda/a.hpp"' '<cuda_runtime.h>'
expect 1 bench/papers/a.cpp '"compare/engine/trial.hpp"' '"compare/engine/sampling.hpp"'
expect 1 cli/a.cpp '"compare/engine/plan.hpp"' '"compare/engine/worker.hpp"'
expect 0 bench/native/a.cpp '"backends/cuda/a.hpp"' '<clFFT.h>'
expect 0 cli/a.cpp '"bench/a.hpp"' '"compare/a.hpp"'
expect 1 cli/a.cpp '"tests/a.hpp"' '<CL/opencl.hpp>'
expect 1 api/python/a.cpp '"bench/a.hpp"' '"cli/a.hpp"' '<mpi.h>'
expect 0 api/mpi/a.cpp '"api/c/a.hpp"' '<mpi.h>'
expect 1 api/mpi/a.cpp '"bench/a.hpp"'
expect 0 examples/a.cpp '<crosskern/mpi.hpp>' '<cuda_runtime.h>' '<benchmark/benchmark.h>'
expect 1 examples/a.cpp '"runtime/a.hpp"'

rm -rf "$scratch/tree"
if "$check" "$scratch" 2>/dev/null; then
  echo "a folder with no sources passed" >&2
  exit 1
fi
