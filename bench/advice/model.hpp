#pragma once
// A routine's time in each scenario, and whether offloading it pays. docs/advise.md has the sums.

#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <string>

#include "bench/advice/costs.hpp"

namespace crosskern::advice {

/// What one call copies in one direction.
struct Traffic {
  double bytes = 0;
  std::size_t arrays = 1;  ///< Of equal size, each with a copy of its own

  [[nodiscard]] double array_bytes() const { return bytes / static_cast<double>(arrays); }
};

struct Routine {
  Traffic up{};
  Traffic down{};
  double cpu_ms = 0;
  std::optional<double> device_ms{};  ///< On the device's clock
  double touched_bytes = 0;           ///< Read and written there; counts without `device_ms`
  std::size_t calls = 1;
  std::optional<double> share{};  ///< Of the whole run on the CPU, up to 1
};

/// The scenarios of `compare`, and two remedies for `warm`.
enum class Use { cold, cached, per_call, warm, pinned, overlap, resident };

inline constexpr std::array use_names{"cold",   "cached",  "per-call", "warm",
                                      "pinned", "overlap", "resident"};

struct Cost {
  double context_ms = 0;
  PhaseTimes phases{};
  double hidden_ms = 0;             ///< What overlap takes off the sum of the others
  std::set<std::string> lacking{};  ///< The measurements for want of which it is no prediction

  [[nodiscard]] std::optional<double> ms() const;
};

struct Prediction {
  Cost once;
  Cost call;
};

/// Which prediction: the likeliest, or an end of its range. An end takes every step at that end of
/// its own range, which joins its spread between processes and the model's error for it.
enum class Bound { low = -1, likeliest = 0, high = 1 };

Prediction predict(const Routine& routine, Use use, const DeviceInfo& device, const Costs& costs,
                   Bound bound = Bound::likeliest);

/// All of a run's calls, against the CPU.
struct Payoff {
  double total_ms = 0;
  double speedup = 0;                       ///< Of all calls, set-up included, over the CPU
  std::optional<double> whole_run_gain{};   ///< By Amdahl's law, where the share is known
  std::optional<std::size_t> break_even{};  ///< The fewest calls that beat the CPU, if any do
  std::string bottleneck{};                 ///< "context" or a phase
  double bottleneck_share = 0;              ///< Of the time that all of those take
};

/// Nothing where a measurement is lacking.
std::optional<Payoff> payoff_of(const Routine& routine, const Prediction& prediction);

}  // namespace crosskern::advice
