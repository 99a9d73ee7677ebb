#pragma once
// The Hartree solver as benchmarks. Each reads only a file's header, and throws InputError for a
// bad one. The values wait for Benchmark::prepare.

#include "workloads/benchmark/task.hpp"

namespace crosskern::bench {

/// `hartree`: the whole solver on dense arrays, with a row for each path and build.
Benchmark solver_benchmark(const Task& task);

/// `hartree-reduction`: the two kernels between the transforms, on a spectrum of noise.
Benchmark reduction_benchmark(const Task& task);

}  // namespace crosskern::bench
