#pragma once
// What the cases have in common.

#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "crosskern/results.hpp"

namespace crosskern::speed {

/// Registers a case that sets its own time. What `body` throws becomes the case's error.
void add_guarded_case(const std::string& name, int iterations,
                      const std::function<void(benchmark::State&)>& body,
                      benchmark::TimeUnit unit = benchmark::kMicrosecond);

/// Unless the row is `ok`, throws what ends a guarded case with its outcome and reason.
void require_ok(const Record& record);

/// Runs `trial` once for each of the case's iterations.
void repeat(benchmark::State& state, const std::function<void()>& trial);

/// The `crosskern` beside this program.
std::string command_path();

/// Runs a program with no shell, and waits. Its standard output goes to a file. Throws if it fails.
void run_program(std::vector<std::string> command, const std::filesystem::path& output);

}  // namespace crosskern::speed
