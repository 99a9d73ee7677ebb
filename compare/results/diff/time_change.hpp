#pragma once
// How a row's time changed between two sets of runs, and whether that fails the gate.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "compare/engine/statistics.hpp"

namespace crosskern::report {

struct Gate {
  double threshold_percent = 10;  ///< The slow-down that fails
  bool strict = false;            ///< A median past it fails even where the interval does not
  bool allows_missing = false;    ///< A row may vanish or become unsupported
};

struct TimeChange {
  double before_ms = 0;  ///< The median of the runs' medians
  double after_ms = 0;
  Estimate ratio{};  ///< The new time over the old. It has no interval if either is zero

  bool is_rough = false;           ///< One turn a side, so the interval is only an assumed range
  bool has_one_process = false;    ///< On each side, so the interval comes from turns
  std::size_t disturbed_runs = 0;  ///< Runs left out for being far slower than their repeats

  /// Rows of one family do like work, so each tells of the others' noise. The caller names it.
  std::string family{};

  // These three are in logarithms.
  engine::LogEstimate shift{};
  double least_shift = 0;  ///< The least among the quantiles of the units, the quickest included
  double spread = 0;       ///< The standard deviation of one unit

  double error_per_spread = 0;  ///< What the numbers of units make of a spread

  // apply_gate() sets the rest.
  bool fails = false;
  bool in_doubt = false;          ///< It passes, with a median past the threshold
  bool hides_a_doubling = false;  ///< It is so noisy that twice the time could pass
};

/// One row's samples in each run of a side.
using Repeats = std::vector<const Samples*>;

/// The changes of the work in Results::host, by name.
using HostChanges = std::map<std::string, TimeChange>;

/// Neither side may be empty.
TimeChange measure_change(const Repeats& before, const Repeats& after);

/// Whether the host's work changed by enough to tell the user.
bool has_drifted(const TimeChange& host);

/// Widens each row's interval by what the host's drift may explain, and decides which rows fail.
/// It takes all rows at once, since the more there are, the more of them move by chance.
void apply_gate(const std::vector<TimeChange*>& rows, const HostChanges& host, const Gate& gate);

}  // namespace crosskern::report
