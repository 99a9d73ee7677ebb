#include "compare/engine/sampling.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <optional>
#include <random>

namespace crosskern::bench {
namespace {

/// Looking at the intervals after every round would cost time, and stop on more lucky streaks.
constexpr std::size_t rounds_between_looks = 10;

class Runner {
 public:
  Runner(const std::function<Sample()>& take, const SamplingRule& rule, Milliseconds share)
      : take_{take}, rule_{rule}, share_{share} {}

  [[nodiscard]] bool active() const {
    const bool wants_interval = series.turns.size() < fewest_blocks && spent_ < rule_.patience;
    return !series.failure && (series.turns.empty() || spent_ < share_ || wants_interval);
  }

  [[nodiscard]] bool tight() const {
    const auto spread = estimate_median(series.wall_ms()).spread();
    return spread && *spread <= rule_.tight;
  }

  void take_turn() {
    const auto start = rule_.now();
    try {
      series.turns.push_back(turn(start));
    } catch (...) {
      series.failure = std::current_exception();
    }
    spent_ += rule_.now() - start;
  }

  Series series;

 private:
  std::vector<Sample> turn(Milliseconds start) {
    auto first = take_();
    // Decided once: to keep a call for being slow would bias the median.
    if (!quick_) quick_ = first.wall < rule_.quick;
    if (!*quick_) return {std::move(first)};

    while (rule_.now() - start < rule_.settling) take_();
    const auto settled = rule_.now();
    std::vector<Sample> samples;
    do {
      samples.push_back(take_());
    } while (samples.size() < rule_.most_samples_in_turn && rule_.now() - settled < rule_.turn);
    return samples;
  }

  const std::function<Sample()>& take_;
  const SamplingRule& rule_;
  Milliseconds share_;
  Milliseconds spent_{};
  std::optional<bool> quick_;
};

}  // namespace

Blocks Series::wall_ms() const {
  Blocks blocks;
  for (const auto& turn : turns) {
    auto& block = blocks.emplace_back();
    for (const auto& sample : turn) block.push_back(sample.wall.count());
  }
  return blocks;
}

Sample Series::median_sample() const {
  std::vector<const Sample*> sorted;
  for (const auto& turn : turns) {
    for (const auto& sample : turn) sorted.push_back(&sample);
  }
  std::sort(sorted.begin(), sorted.end(), [](auto* a, auto* b) { return a->wall < b->wall; });

  Sample mean;
  for (const auto* sample : {sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]}) {
    mean.wall += sample->wall / 2;
    mean.phases.context += sample->phases.context / 2;
    for (const auto phase : all_phases) {
      mean.phases.host[phase] += sample->phases.host[phase] / 2;
      mean.phases.device[phase] += sample->phases.device[phase] / 2;
    }
    for (const auto& [kernel, time] : sample->phases.kernels) {
      mean.phases.kernels[kernel] += time / 2;
    }
  }
  return mean;
}

Milliseconds steady_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

std::vector<Series> interleave(const std::vector<std::function<Sample()>>& contenders,
                               const SamplingRule& rule) {
  std::vector<Runner> runners;
  runners.reserve(contenders.size());
  for (const auto& take : contenders) {
    runners.emplace_back(take, rule, rule.budget / static_cast<double>(contenders.size()));
  }
  std::vector<std::size_t> order(runners.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random{runners.size()};

  for (std::size_t round = 1; round <= rule.most_turns; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const auto index : order) {
      if (!runners[index].active() || !rule.goes_on()) continue;
      rule.before_turn(index);
      runners[index].take_turn();
    }
    // A tight contender goes on while another does, so that both meet the same drift.
    const bool looks = round % rounds_between_looks == 0;
    const auto done = [&](const Runner& each) { return !each.active() || (looks && each.tight()); };
    if (!rule.goes_on() || std::all_of(runners.begin(), runners.end(), done)) break;
  }

  std::vector<Series> result;
  result.reserve(runners.size());
  for (auto& runner : runners) result.push_back(std::move(runner.series));
  return result;
}

}  // namespace crosskern::bench
