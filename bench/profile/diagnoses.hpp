#pragma once
// The costs that a program could avoid, with the time that each remedy would save on its own.

#include <string>
#include <vector>

#include "bench/profile/breakdown.hpp"
#include "bench/profile/link.hpp"

namespace crosskern::profile {

struct Diagnosis {
  std::string kind;
  std::size_t count = 0;
  double saving_ms = 0;
  std::string text{};  ///< What the program does, and the remedy in its API's own calls
  std::string device{};
};

/// What one command did on one device.
struct Usage {
  DeviceInfo device;
  const DeviceUse& first;  ///< In the first run
  const DeviceUse& timed;  ///< In the best run for the device's times
  Bins parts;
  double steady_ms;  ///< The wall time without the start that every program has
  const Link* link;  ///< Null on a CPU
  const Observation& timed_run;
  std::map<CopyKey, double> copy_calls_ms{};

  /// What each kernel's time holds beyond its work.
  [[nodiscard]] double kernel_floor_ms() const {
    return link != nullptr && timed.is_timed_by_events ? link->empty_kernel_ms() : 0;
  }

  /// The longer of the copies' time on the device and that of their calls, which may stage them.
  [[nodiscard]] double copies_ms(const CopyKey& key) const {
    const auto calls = copy_calls_ms.find(key);
    return std::max(timed.copies.at(key).device_ms,
                    calls == copy_calls_ms.end() ? 0 : calls->second);
  }
};

std::vector<Diagnosis> diagnose(const Usage& usage);

}  // namespace crosskern::profile
