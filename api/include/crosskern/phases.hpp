#pragma once
/// @file
/// The phases into which a context divides its time.

#include <array>
#include <chrono>
#include <cstddef>
#include <map>
#include <string>

#include "crosskern/export.hpp"

namespace crosskern {

/// One kind of work. Every call into the library counts towards one phase.
enum class Phase {
  alloc,    ///< Allocating device memory and pinned memory.
  copy,     ///< Copying from the host to the device.
  compile,  ///< Compiling kernels or loading them from a cache, and planning transforms.
  execute,  ///< Running kernels, transforms, and copies within the device.
  read,     ///< Copying from the device to the host.
  free      ///< Releasing buffers, programs and plans.
};

/// Every phase, in the order in which reports list them.
inline constexpr std::array all_phases{Phase::alloc,   Phase::copy, Phase::compile,
                                       Phase::execute, Phase::read, Phase::free};

/// Returns the enumerator's name, such as "alloc".
constexpr const char* name(Phase phase) {
  constexpr std::array names{"alloc", "copy", "compile", "execute", "read", "free"};
  return names.at(static_cast<std::size_t>(phase));
}

/// What a context times. Timing adds waits, so work that would overlap no longer does.
enum class Timing {
  off,  ///< Nothing is timed, and no wait is added.

  /// The host's clock times each phase. The library waits at each phase boundary, so that the
  /// phases add up to the time spent in it.
  host,

  /// As `host`, but the library also waits for each command, and reads the device's own clock for
  /// each phase and each kernel.
  device,
};

/// The unit of every duration in the API.
using Milliseconds = std::chrono::duration<double, std::milli>;

/// One duration for each phase. All are zero at first.
class PhaseTimes {
 public:
  /// Returns the duration of `phase`.
  Milliseconds& operator[](Phase phase) { return times_.at(static_cast<std::size_t>(phase)); }

  /// Returns the duration of `phase`.
  Milliseconds operator[](Phase phase) const { return times_.at(static_cast<std::size_t>(phase)); }

  /// Returns the sum over all phases.
  [[nodiscard]] Milliseconds total() const {
    Milliseconds sum{};
    for (const auto time : times_) sum += time;
    return sum;
  }

 private:
  std::array<Milliseconds, all_phases.size()> times_{};
};

/// Where a context's time went.
struct PhaseReport {
  Milliseconds context{};  ///< The time to start the driver and open the device. It is in no phase.
  PhaseTimes host;         ///< The times on the host's clock, unless timing is off.
  PhaseTimes device;       ///< The times on the device's clock, under Timing::device.

  /// Each kernel's total time on the device's clock, by name, under Timing::device.
  std::map<std::string, Milliseconds> kernels;
};

/// Returns the report as a small table in milliseconds, which ends with a newline.
CROSSKERN_API std::string to_string(const PhaseReport& report);

}  // namespace crosskern
