#pragma once
// A source of energy and power readings. Meters belong to hardware, not to an API.

#include <optional>
#include <set>
#include <string>

#include "crosskern/phases.hpp"

namespace crosskern::seam {

/// A meter gives `joules`, `watts` or both, and the same ones at every reading.
struct Reading {
  std::optional<double> joules{};  ///< Since some fixed moment. It advances in steps, or ticks
  std::optional<double> watts{};
  std::set<std::string> throttling{};  ///< What holds the clocks down
};

class Meter {
 public:
  Meter() = default;
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  virtual ~Meter() = default;

  /// Says what it covers, as "NVML, the whole board".
  [[nodiscard]] virtual std::string name() const = 0;

  /// The span over which `watts` is an average.
  [[nodiscard]] virtual Milliseconds lag() const { return {}; }

  /// From any thread, but one at a time. Throws Error.
  virtual Reading read() = 0;
};

}  // namespace crosskern::seam
