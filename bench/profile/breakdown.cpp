#include "bench/profile/breakdown.hpp"

#include <algorithm>
#include <cmath>

#include "compare/engine/statistics.hpp"

namespace crosskern::profile {
namespace {

using Observations = std::vector<const Observation*>;

/// Even a part that repeats exactly is taken to vary by this share.
constexpr double least_spread = 0.005;

Observations with_detail(const std::vector<Run>& runs, probe::Detail detail) {
  Observations found;
  for (const auto& run : runs) {
    if (run.seen && run.seen->detail == detail) found.push_back(&*run.seen);
  }
  return found;
}

/// A run that timed no commands shares its waits out as the runs that did.
std::map<TextId, Bins> bins_of(const Observation& run, const Observations& guides) {
  std::map<TextId, Bins> bins;
  for (const auto& [key, totals] : run.calls) {
    auto split = totals.split;
    for (const auto* const guide : guides) {
      const auto like = guide->calls.find(key);
      if (totals.split.total() == 0 && like != guide->calls.end()) split.add(like->second.split);
    }
    if (split.total() == 0) split.ms.at(key.bin) = 1;
    if (key.bin != bin_of(Part::other)) {
      bins[run.device_of(key)].add(split, totals.ms / split.total());
    }
  }
  return bins;
}

double sum_of(const std::map<TextId, Bins>& bins, Part part) {
  double sum = 0;
  for (const auto& [device, own] : bins) sum += own.of(part);
  return sum;
}

/// The medians of the parts miss the median wall time by a little, since they are of other runs.
/// The parts that vary most between runs take most of that. Returns each part's time.
std::map<Part, double> fit_to_wall(const std::map<Part, Samples>& samples, double wall_ms) {
  std::map<Part, double> times;
  std::map<Part, double> variances;
  for (const auto& [part, turns] : samples) {
    const double median = times[part] = engine::median_ms(turns);
    double& variance = variances[part] = std::pow(least_spread * median, 2);
    for (const auto& turn : turns) {
      variance += std::pow(turn.ms[0] - median, 2) / static_cast<double>(turns.size());
    }
  }
  // A part that would fall below zero stops there, and leaves the rest to the others.
  for (std::size_t round = 0; round < all_parts.size(); ++round) {
    double gap = wall_ms;
    double variance = 0;
    for (const auto& [part, ms] : times) {
      gap -= ms;
      variance += variances[part];
    }
    if (variance == 0) break;
    for (auto& [part, ms] : times) {
      ms = std::max(ms + gap * variances[part] / variance, 0.0);
      if (ms == 0) variances[part] = 0;
    }
  }
  return times;
}

}  // namespace

Breakdown break_down(const std::vector<Run>& runs) {
  Breakdown result{.first = &*runs.front().seen};
  // The first run may have filled caches that the others find full.
  auto guides = with_detail(runs, probe::Detail::commands);
  if (guides.empty()) guides = {result.first};
  auto timed = with_detail(runs, probe::Detail::calls);
  if (timed.empty()) timed = guides;
  result.device = guides.back();
  result.host = timed.back();

  for (const auto& run : runs) {
    if (!run.seen) result.wall.push_back({result.wall.size(), {run.wall_ms}});
  }
  result.wall_is_watched = result.wall.empty();
  if (result.wall_is_watched) result.wall = {{0, {result.first->wall_ms}}};

  for (const auto* const run : timed) {
    const auto bins = bins_of(*run, guides);
    double rest = run->wall_ms;
    for (const auto part : all_parts) {
      auto& samples = result.part_samples[part];
      const double ms = part == Part::other ? std::max(rest, 0.0) : sum_of(bins, part);
      samples.push_back({samples.size(), {ms}});
      rest -= ms;
    }
    for (const auto& [device, own] : bins) result.parts[device].add(own);
  }
  for (const auto& [part, ms] : fit_to_wall(result.part_samples, engine::median_ms(result.wall))) {
    const double sum = sum_of(result.parts, part);
    for (auto& [device, bins] : result.parts) {
      for (const auto repeat : all_repeats)
        bins.ms.at(bin_of(part, repeat)) *= sum > 0 ? ms / sum : 0;
    }
  }
  return result;
}

}  // namespace crosskern::profile
