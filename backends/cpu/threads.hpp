#pragma once
// The threads of one CPU device. OpenMP's settings say how many there are and where they run. The
// work goes through a Team, since an OpenMP region ends at a barrier, and so waits for any thread
// whose core another program has taken.

#include <cstddef>
#include <optional>

#include "backends/seam/team.hpp"

namespace crosskern::cpu {

class Threads {
 public:
  /// What OpenMP would give a parallel region of the calling thread.
  static std::size_t default_count();

  explicit Threads(std::size_t count) : count_{count} {}

  [[nodiscard]] std::size_t count() const { return count_; }

  /// As Team::run. The helpers start with the first run that has work for them.
  void run(std::size_t tasks, const seam::Team::Task& task);

 private:
  std::size_t count_;
  std::optional<seam::Team> team_;
};

}  // namespace crosskern::cpu
