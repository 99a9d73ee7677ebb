#pragma once
// A wait is no phase. This shares out the calls that may wait, by what the device was doing.

#include <cstdint>
#include <vector>

#include "bench/profile/observation.hpp"

namespace crosskern::profile {

/// On the host's clock, in nanoseconds.
struct Span {
  std::int32_t process = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// Commands are reported long after their calls, so it holds the latest of both.
class Waits {
 public:
  /// `ms` is the call's share of the span. It joins `totals.split` later, so `totals` must stay.
  void add_call(const Span& span, const CallKey& key, double ms, CallTotals& totals);

  void add_command(const Span& span, Bin bin);

  /// The time from a call until its command starts, in which the driver does what it had put off.
  /// It counts only while no command runs.
  void add_delay(const Span& span, Bin bin);

  /// Shares out the rest. Returns the time in all for which a command ran during a call.
  double finish();

 private:
  struct Call {
    Span span;
    Bin own;
    bool only_waits;
    bool may_wait;
    double ms;
    CallTotals* totals;
  };

  struct Work {
    Span span;
    Bin bin;
    bool is_delay;
  };

  /// A span in which the same bins are at work.
  struct Stretch {
    Span span;
    BinSet bins;
    bool is_delay;
  };

  void make_room();
  void settle(std::size_t count);
  [[nodiscard]] std::vector<Stretch> stretches() const;
  void share_out(const Call& call, const std::vector<Stretch>& all);

  std::vector<Call> calls_;
  std::vector<Work> work_;
  double waited_ms_ = 0;
};

}  // namespace crosskern::profile
