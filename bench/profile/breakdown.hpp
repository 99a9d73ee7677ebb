#pragma once
// Joins a command's runs into one account of its wall time. Watching slows a program, so the wall
// time, the host's phases and the device's times each come from runs of their own where there are
// any.

#include <vector>

#include "bench/profile/command.hpp"
#include "crosskern/results.hpp"

namespace crosskern::profile {

struct Breakdown {
  Samples wall{};  ///< Each run is a process
  bool wall_is_watched = false;

  /// By device. With the program's own time, which none of them holds, they add up to the median.
  std::map<TextId, Bins> parts{};
  std::map<Part, Samples> part_samples{};  ///< Over all devices, as each run gave them

  /// By device: the host's time in the calls that copy, less their waits for other work.
  std::map<TextId, std::map<CopyKey, double>> copy_calls_ms{};

  const Observation* first = nullptr;   ///< It alone knows the uploads' bytes and the registers
  const Observation* device = nullptr;  ///< The best for the device's times
  const Observation* host = nullptr;    ///< The best for the calls' times
};

/// The first run is watched in every detail. The result refers to `runs`.
Breakdown break_down(const std::vector<Run>& runs);

}  // namespace crosskern::profile
