#pragma once
// One meter's readings over time, and the power that they show.

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/seam/meter.hpp"

namespace crosskern::energy {

inline double seconds(Milliseconds time) { return std::chrono::duration<double>{time}.count(); }

/// The power drawn over a span of time. Where there is a `failure`, the rest means nothing.
struct Draw {
  std::string failure{};
  std::optional<double> counter_watts{};     ///< The counter's advance between two ticks
  std::optional<double> integrated_watts{};  ///< The power readings, over the same span
  double peak_watts = 0;  ///< The highest reading; with a counter alone, the highest over ten ticks
  std::optional<Milliseconds> period{};  ///< Between ticks, or between readings if that is longer
  std::set<std::string> throttling{};

  [[nodiscard]] double watts() const {
    return counter_watts.value_or(integrated_watts.value_or(0));
  }
};

class Trace {
 public:
  /// Times ascend. Nothing is added after a failure.
  void add(Milliseconds time, seam::Reading reading);
  void fail(const std::string& reason);

  /// Whether it has `ticks` ticks and a reading from `time` on, or will never have them.
  [[nodiscard]] bool has_since(Milliseconds time, std::size_t ticks) const;

  /// From the first tick at or after `begin` to the first at or after `end`. With no counter, or
  /// one that stands still, readings take the place of ticks.
  [[nodiscard]] Draw draw(Milliseconds begin, Milliseconds end) const;

 private:
  struct Point {
    Milliseconds time;
    seam::Reading reading;
  };

  std::vector<Point> points_;
  std::vector<Point> ticks_;  ///< The points at which the counter had moved
  std::string failure_;
};

}  // namespace crosskern::energy
