#include "bench/speed/case.hpp"

#include <fmt/format.h>

#include "compare/engine/failure.hpp"

namespace crosskern::speed {

void add_guarded_case(const std::string& name, int iterations,
                      const std::function<void(benchmark::State&)>& body,
                      benchmark::TimeUnit unit) {
  const auto guarded = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (...) {
      const auto failure = bench::classify(std::current_exception());
      state.SkipWithError(
          fmt::format("{}: {}", bench::name(failure.outcome), failure.reason).c_str());
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark(name.c_str(), guarded)
      ->Iterations(iterations)
      ->UseManualTime()
      ->Unit(unit);
}

}  // namespace crosskern::speed
