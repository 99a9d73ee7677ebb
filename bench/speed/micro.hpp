#pragma once
// The experiments of `crosskern bench`, and the trials of their accuracy, as Google Benchmark
// cases.

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "bench/micro/lab.hpp"

namespace crosskern::speed {

/// The `crosskern` beside this program.
std::string command_path();

/// Registers a case with manual time. An exception ends that case alone, and says how it failed.
void add_guarded_case(const std::string& name, int iterations,
                      const std::function<void(benchmark::State&)>& body);

/// One case for each row, as "bench/transfer/up/pinned/256MiB/cuda:0".
void add_experiment_cases(micro::Lab& lab);

/// Under "accuracy/".
void add_accuracy_cases(const micro::Settings& settings);

}  // namespace crosskern::speed
