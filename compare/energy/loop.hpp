#pragma once
// Repeats a call while meters are read. A counter ticks too seldom to show one call's energy.

#include <cstddef>
#include <functional>
#include <vector>

#include "compare/energy/trace.hpp"

namespace crosskern::energy {

/// Real time, unless a test overrides it.
class Clock {
 public:
  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  virtual Milliseconds now();
  virtual void sleep(Milliseconds time);

  /// Runs `work`, and meanwhile `poll`, which must not throw, on another thread with pauses of
  /// `pause`. So a slow meter does not hold up the work, nor a long call the readings.
  virtual void run_beside(const std::function<void()>& work, const std::function<void()>& poll,
                          Milliseconds pause);
};

struct LoopRule {
  Milliseconds settling{500};   ///< Calls that are not counted, while clocks and power rise
  Milliseconds duration{2000};  ///< Longer where a counter needs that for `ticks`
  std::size_t ticks = 10;       ///< At least two
  Milliseconds pause{10};       ///< Between readings
};

struct Loop {
  std::size_t calls = 0;    ///< Those that were counted
  Milliseconds call{};      ///< Their mean time
  std::vector<Draw> draws;  ///< One for each meter
};

/// The calls go on before the first tick and until the last, so the meters see the load alone.
/// `call` must have finished its work when it returns; what it throws is passed on. A meter that
/// fails spoils only its own Draw.
Loop meter_loop(const std::vector<seam::Meter*>& meters, const std::function<void()>& call,
                const LoopRule& rule, Clock& clock);

}  // namespace crosskern::energy
