#include "bench/profile/breakdown.hpp"

#include <algorithm>
#include <cmath>

#include "compare/engine/statistics.hpp"

namespace crosskern::profile {
namespace {

using Observations = std::vector<const Observation*>;

/// Even a part that repeats exactly is taken to vary by this share.
constexpr double least_spread = 0.005;

/// Single starts of a driver on a shared H200 host differed by up to this share.
constexpr double start_noise = 0.5;

/// About half of what CUPTI's callbacks add to a call on an H200.
constexpr double added_to_a_call_ms = 0.0003;

Observations with_detail(const std::vector<Run>& runs, probe::Detail detail) {
  Observations found;
  for (const auto& run : runs) {
    if (run.seen && run.seen->detail == detail) found.push_back(&*run.seen);
  }
  return found;
}

/// The share of each bin in those calls. A run that timed no commands follows the runs that did.
Bins shares_of(const CallKey& key, const CallTotals& totals, const Observations& guides) {
  auto split = totals.split;
  for (const auto* const guide : guides) {
    const auto like = guide->calls.find(key);
    if (totals.split.total() == 0 && like != guide->calls.end()) split.add(like->second.split);
  }
  if (split.total() == 0) split.ms.at(key.bin) = 1;
  Bins shares;
  shares.add(split, 1 / split.total());
  return shares;
}

std::map<TextId, Bins> bins_of(const Observation& run, const Observations& guides) {
  std::map<TextId, Bins> bins;
  for (const auto& [key, totals] : run.calls) {
    if (key.bin == bin_of(Part::other)) continue;
    bins[run.device_of(key)].add(shares_of(key, totals, guides), totals.ms);
  }
  return bins;
}

/// The most by which watching may have lengthened each part.
std::map<Part, double> watching_ms(const Observation& run) {
  std::map<Part, double> ms;
  for (const auto& [key, totals] : run.calls) {
    for (const auto part : {static_cast<Part>(key.bin / repeat_count), Part::other}) {
      ms[part] += added_to_a_call_ms * static_cast<double>(totals.count);
    }
  }
  return ms;
}

double sum_of(const std::map<TextId, Bins>& bins, Part part) {
  double sum = 0;
  for (const auto& [device, own] : bins) sum += own.of(part);
  return sum;
}

/// The medians of the parts miss the median wall time, since they are of other runs. That is mostly
/// the noise of the driver's start and exit, so those parts take the gap as far as is plausible.
/// The rest goes to the parts that vary most between runs, or that watching lengthens most.
std::map<Part, double> fit_to_wall(const std::map<Part, Samples>& samples,
                                   std::map<Part, double> doubts, double wall_ms) {
  std::map<Part, double> times;
  std::map<Part, double> variances;
  for (const auto& [part, turns] : samples) {
    const double median = times[part] = engine::median_ms(turns);
    double& variance = variances[part] = std::pow(least_spread * median + doubts[part], 2);
    for (const auto& turn : turns) {
      variance += std::pow(turn.ms[0] - median, 2) / static_cast<double>(turns.size());
    }
  }
  const auto gap = [&] {
    double rest = wall_ms;
    for (const auto& [part, ms] : times) rest -= ms;
    return rest;
  };

  // Of the program's own time, only about as much as the start is the driver's exit.
  const double start_ms = times[Part::context];
  const double exit_ms = std::min(times[Part::other], start_ms);
  if (start_ms > 0) {
    // From three runs on, they show how much the start varies here.
    const double shown = 2 * std::sqrt(variances[Part::context]) / start_ms;
    const double noise =
        samples.at(Part::context).size() < 3 ? start_noise : std::min(start_noise, shown);
    const double change = std::clamp(gap() / (start_ms + exit_ms), -noise, noise);
    times[Part::context] += change * start_ms;
    times[Part::other] += change * exit_ms;
  }
  // A part that would fall below zero stops there, and leaves the rest to the others.
  for (std::size_t round = 0; round < all_parts.size(); ++round) {
    const double rest = gap();
    double variance = 0;
    for (const auto& [part, own] : variances) variance += own;
    if (variance == 0) break;
    for (auto& [part, ms] : times) {
      ms = std::max(ms + rest * variances[part] / variance, 0.0);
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
    for (const auto& [key, totals] : run->calls) {
      if (key.role != Role::upload && key.role != Role::download) continue;
      result.copy_calls_ms[run->device_of(key)][{key.role, key.memory, key.size}] +=
          shares_of(key, totals, guides).ms.at(key.bin) * totals.ms /
          static_cast<double>(timed.size());
    }
  }
  for (const auto& [part, ms] : fit_to_wall(result.part_samples, watching_ms(*result.host),
                                            engine::median_ms(result.wall))) {
    const double sum = sum_of(result.parts, part);
    for (auto& [device, bins] : result.parts) {
      for (const auto repeat : all_repeats)
        bins.ms.at(bin_of(part, repeat)) *= sum > 0 ? ms / sum : 0;
    }
  }
  return result;
}

}  // namespace crosskern::profile
