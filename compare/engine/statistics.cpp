#include "compare/engine/statistics.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace crosskern::bench {
namespace {

constexpr std::size_t resamples = 1000;
constexpr std::uint64_t seed = 2013;
constexpr double margin = 0.02;

double pooled_median(const Blocks& blocks) {
  std::vector<double> values;
  for (const auto& block : blocks) values.insert(values.end(), block.begin(), block.end());
  return median(std::move(values));
}

double resampled_median(const Blocks& blocks, std::mt19937_64& random) {
  std::vector<double> values;
  for (std::size_t drawn = 0; drawn < blocks.size(); ++drawn) {
    // Unlike the standard's distributions, a remainder is the same in every C++ library.
    const auto& block = blocks[random() % blocks.size()];
    values.insert(values.end(), block.begin(), block.end());
  }
  return median(std::move(values));
}

template <class Draw>
Interval bootstrap(Draw draw) {
  std::mt19937_64 random{seed};
  std::vector<double> values(resamples);
  for (auto& value : values) value = draw(random);
  std::sort(values.begin(), values.end());
  constexpr std::size_t tail = resamples / 40;
  return {values[tail - 1], values[resamples - tail]};
}

}  // namespace

std::optional<double> Estimate::spread() const {
  if (!interval) return std::nullopt;
  return std::max(value - interval->low, interval->high - value) / value;
}

const char* name(Verdict verdict) {
  constexpr std::array names{"faster", "slower", "same", "unclear"};
  return names.at(static_cast<std::size_t>(verdict));
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return (*std::max_element(values.begin(), middle) + *middle) / 2;
}

Estimate estimate_median(const Blocks& blocks) {
  Estimate estimate{pooled_median(blocks)};
  if (blocks.size() < fewest_blocks) return estimate;
  estimate.interval = bootstrap([&](auto& random) { return resampled_median(blocks, random); });
  return estimate;
}

Estimate estimate_ratio(const Blocks& times, const Blocks& baseline) {
  Estimate estimate{pooled_median(times) / pooled_median(baseline)};
  if (std::min(times.size(), baseline.size()) < fewest_blocks) return estimate;
  estimate.interval = bootstrap([&](auto& random) {
    const double time = resampled_median(times, random);
    return time / resampled_median(baseline, random);
  });
  return estimate;
}

Verdict verdict(const Estimate& ratio) {
  if (!ratio.interval) return Verdict::unclear;
  const auto [low, high] = *ratio.interval;
  if (high < 1 - margin) return Verdict::faster;
  if (low > 1 + margin) return Verdict::slower;
  return low >= 1 - margin && high <= 1 + margin ? Verdict::same : Verdict::unclear;
}

}  // namespace crosskern::bench
