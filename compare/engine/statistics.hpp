#pragma once
// Medians, their intervals, and the one rule for a verdict.

#include <optional>
#include <vector>

#include "crosskern/results.hpp"

namespace crosskern::engine {

/// `values` must not be empty.
double median(std::vector<double> values);

/// The median of all samples. Its interval comes from the spread between the processes, or between
/// the turns if there is only one process.
Estimate estimate_median(const Samples& samples);

/// The median of `times` over that of `baseline`, both of one run. Where processes took samples of
/// both, the interval comes from the ratio within each, so that what they share cancels.
Estimate estimate_ratio(const Samples& times, const Samples& baseline);

Verdict verdict(const Estimate& ratio);

/// The distance to the interval's farther end, as a share of the value.
std::optional<double> spread(const Estimate& estimate);

}  // namespace crosskern::engine
