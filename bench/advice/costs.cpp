#include "bench/advice/costs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "bench/micro/experiments.hpp"
#include "compare/engine/statistics.hpp"

namespace crosskern::advice {
namespace {

using micro::kib;
using micro::mib;

/// Below the first a step's time is all latency, and from the second on it is all rate.
constexpr double small = 4 * kib;
constexpr double large = 16 * mib;

constexpr std::size_t fewest_processes = 3;

/// The factor within which nine further processes in ten lie around the median of these.
std::optional<double> spread_between_processes(const Samples& samples) {
  const auto logs = engine::log_medians(samples, engine::Unit::process);
  if (logs.size() < fewest_processes) return std::nullopt;
  const auto count = static_cast<double>(logs.size());
  const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
  double squares = 0;
  for (const double value : logs) squares += (value - mean) * (value - mean);
  const double freedom = count - 1;
  // Student's 95th percentile, within 1.5% from two degrees of freedom on.
  const double percentile = 1.645 + 1.53 / freedom + 2 / (freedom * freedom);
  // The median has an error of its own.
  const double variance = squares / freedom * (1 + std::numbers::pi / 2 / count);
  return std::exp(percentile * std::sqrt(variance));
}

}  // namespace

Costs::Costs(const std::vector<Record>& records, const std::string& device) {
  for (const auto& record : records) {
    if (!record.ok() || record.device != device) continue;
    const auto spread = spread_between_processes(record.samples);
    has_measured_spread_ = has_measured_spread_ || spread;
    const auto size = static_cast<double>(micro::size_of(record.parameters));
    times_[{record.experiment, record.scenario, micro::variant_of(record.parameters)}][size] = {
        record.wall_ms.value, spread.value_or(assumed_spread)};
  }
}

std::optional<StepTime> Costs::of(const Step& step, double size) const {
  const auto found = times_.find(
      {std::string{step.experiment}, std::string{step.scenario}, std::string{step.variant}});
  if (found == times_.end()) return std::nullopt;
  const auto& times = found->second;
  const auto above = times.lower_bound(size);
  // A pass over a small array measures a cache, so only the largest gives the rate.
  if (above == times.end() || step.experiment == steps::pass.experiment) {
    const auto [largest, time] = *times.rbegin();
    if (largest < large) return std::nullopt;
    return StepTime{time.ms * size / largest, time.spread};
  }
  if (above == times.begin()) {
    const bool near = above->first <= std::max(size, small);
    return near ? std::optional{above->second} : std::nullopt;
  }
  const auto below = std::prev(above);
  const double part = (size - below->first) / (above->first - below->first);
  return StepTime{std::lerp(below->second.ms, above->second.ms, part),
                  std::lerp(below->second.spread, above->second.spread, part)};
}

std::vector<Benchmark> cost_benchmarks(const std::vector<DeviceInfo>& devices, Extent extent) {
  // They are closest where copies change their way.
  std::vector sizes{4 * kib, 64 * kib, 512 * kib, mib,     2 * mib,
                    4 * mib, 8 * mib,  16 * mib,  64 * mib};
  if (micro::has_gpu(devices)) sizes.push_back(256 * mib);

  std::vector<Benchmark> benchmarks;
  const auto add = [&](const char* experiment, micro::Selection selection, double effort = 1) {
    selection.thorough = false;
    for (auto& benchmark : micro::plan(micro::find_experiment(experiment), devices, selection)) {
      benchmark.effort *= effort;
      benchmarks.push_back(std::move(benchmark));
    }
  };
  add("launch", {{"round-trip"}, {"queue"}});
  add("bandwidth", {{"copy"}, {}, {sizes.back()}}, 1.5);  // Its spread is that of all kernels.
  add("transfer", {{"up", "down", "both"}, {"staged", "pinned"}, sizes});
  if (extent == Extent::calls) return benchmarks;

  add("alloc", {.variants = {"unpooled", "pinned"}}, 0.5);
  // Each sample is a process. Three or four of them show a spread.
  add("context", {.variants = {"driver-cache", "no-cache"}}, 0.3);
  add("compile", {}, 0.3);
  return benchmarks;
}

}  // namespace crosskern::advice
