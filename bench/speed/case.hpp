#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace crosskern::speed {

/// Registers a case that times itself. What `body` throws becomes the case's error.
void add_guarded_case(const std::string& name, int iterations,
                      const std::function<void(benchmark::State&)>& body,
                      benchmark::TimeUnit unit = benchmark::kMicrosecond);

}  // namespace crosskern::speed
