#pragma once
// The turbulence routines as benchmarks. Each throws InputError for a bad case or too small a grid.
// Synthetic data wait for Benchmark::prepare.

#include "workloads/benchmark/task.hpp"

namespace crosskern::bench {

/// `turbulence`: the whole step.
Benchmark step_benchmark(const Task& task);

/// `mxdefm`.
Benchmark mxdefm_benchmark(const Task& task);

/// That benchmark, and two more ways to run it on synthetic data, from and to page-locked arrays.
struct MxdefmWays {
  Benchmark benchmark;
  Setup pinned;

  /// The grid goes through in bands of rows, with a queue for each direction, so that one band's
  /// copies overlap those of the next.
  Setup banded;
};

MxdefmWays mxdefm_ways(const Task& task);

}  // namespace crosskern::bench
