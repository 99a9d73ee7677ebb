#pragma once
// Whether the processors were ours. Times taken beside other work mislead, those of OpenMP most.

#include <optional>

namespace crosskern::engine {

/// Seconds, summed over all processors.
struct ProcessorTime {
  double all = 0;
  double busy = 0;
  double ours = 0;  ///< This process's, and that of the children that it has waited for

  static ProcessorTime now();
};

/// The share of the machine's processor time that other programs took. Nothing where the kernel
/// does not count it, or where the span is too short for its ticks.
std::optional<double> other_load(const ProcessorTime& before, const ProcessorTime& after);

}  // namespace crosskern::engine
