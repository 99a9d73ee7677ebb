#pragma once
// Medians, their intervals, and verdicts on ratios.

#include <cstddef>
#include <optional>
#include <vector>

namespace crosskern::bench {

/// Positive measurements. Those of one block were taken back to back and are correlated, so the
/// bootstrap draws whole blocks. No block is empty.
using Blocks = std::vector<std::vector<double>>;

/// With fewer, even the whole range of the blocks misses the median more than 5% of the time.
inline constexpr std::size_t fewest_blocks = 6;

struct Interval {
  double low = 0;
  double high = 0;
};

struct Estimate {
  double value = 0;
  std::optional<Interval> interval{};  ///< 95%, from a seeded bootstrap; needs `fewest_blocks`

  /// The distance to the interval's farther end, as a share of the value.
  [[nodiscard]] std::optional<double> spread() const;
};

enum class Verdict { faster, slower, same, unclear };

const char* name(Verdict verdict);

/// `values` must not be empty.
double median(std::vector<double> values);

Estimate estimate_median(const Blocks& blocks);

/// The median of `times` over that of `baseline`.
Estimate estimate_ratio(const Blocks& times, const Blocks& baseline);

/// `same` if the interval lies wholly within 2% of 1, `faster` or `slower` if wholly outside.
Verdict verdict(const Estimate& ratio);

}  // namespace crosskern::bench
