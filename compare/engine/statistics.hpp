#pragma once
// Medians, their intervals, and the one rule for a verdict. docs/verdicts.md gives the method.
// A unit is what counts as one observation: the median of a process's samples, or of a turn's.

#include <optional>
#include <vector>

#include "crosskern/results.hpp"

namespace crosskern::engine {

/// `values` must not be empty.
double median(std::vector<double> values);

/// The median of all samples. Its interval comes from the spread between the processes, or between
/// the turns if there is only one process.
Estimate estimate_median(const Samples& samples);

/// The median of `times` over that of `baseline`, both of one run. Where four processes or more
/// took samples of both, the interval comes from the ratio within each, so that what they share
/// cancels. The value is finite. There is no interval if either median is zero.
Estimate estimate_ratio(const Samples& times, const Samples& baseline);

Verdict verdict(const Estimate& ratio);

/// The distance to the interval's farther end, as a share of the value.
std::optional<double> spread(const Estimate& estimate);

/// The median of all samples, or 0 if there are none.
double median_ms(const Samples& samples);

/// `ms` over `baseline_ms`. A zero from a coarse clock counts as one nanosecond.
double quotient(double ms, double baseline_ms);

enum class Unit { process, turn };

/// The logarithm of each unit's median.
std::vector<double> log_medians(const Samples& samples, Unit unit);

/// An estimate of a logarithm, whose error follows Student's distribution.
struct LogEstimate {
  double centre = 0;
  double error = 0;    ///< The standard error
  double freedom = 1;  ///< The degrees of freedom

  /// `value` with the 95% interval, out of logarithms, and widened to contain `value`.
  [[nodiscard]] Estimate around(double value) const;

  /// The chance of a centre this high or higher, if the truth is `truth`.
  [[nodiscard]] double chance_given(double truth) const;
};

/// How far one row's units moved between two runs. Both sides tell of the same spread, so one side
/// may have a single unit. Absent if both have. Neither may be empty.
std::optional<LogEstimate> estimate_change(std::vector<double> after, std::vector<double> before);

}  // namespace crosskern::engine
