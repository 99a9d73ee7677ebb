#pragma once

#include <sched.h>

#include <array>
#include <cstddef>

namespace crosskern::detail {

/// The processors on which the calling thread may run, at the time of construction.
class Affinity {
 public:
  Affinity() : known_{sched_getaffinity(0, sizeof sets_, sets_.data()) == 0} {}

  [[nodiscard]] std::size_t count() const {
    return known_ ? CPU_COUNT_S(sizeof sets_, sets_.data()) : 1;
  }
  void restore() const {
    if (known_) sched_setaffinity(0, sizeof sets_, sets_.data());
  }

 private:
  std::array<cpu_set_t, 16> sets_{};  // For 16384 processors
  bool known_;
};

}  // namespace crosskern::detail
