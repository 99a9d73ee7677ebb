#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <map>
#include <string>

#include "crosskern/export.hpp"

namespace crosskern {

enum class Phase { alloc, copy, compile, execute, read, free };

inline constexpr std::array all_phases{Phase::alloc,   Phase::copy, Phase::compile,
                                       Phase::execute, Phase::read, Phase::free};

constexpr const char* name(Phase phase) {
  constexpr std::array names{"alloc", "copy", "compile", "execute", "read", "free"};
  return names.at(static_cast<std::size_t>(phase));
}

enum class Timing {
  off,     ///< Nothing is timed, and no wait is added
  host,    ///< Waits at each phase boundary, so that the phases add up to the wall time
  device,  ///< Also waits for each command, and reads the device's own clock
};

using Milliseconds = std::chrono::duration<double, std::milli>;

/// One duration for each phase.
class PhaseTimes {
 public:
  Milliseconds& operator[](Phase phase) { return times_.at(static_cast<std::size_t>(phase)); }
  Milliseconds operator[](Phase phase) const { return times_.at(static_cast<std::size_t>(phase)); }

  [[nodiscard]] Milliseconds total() const {
    Milliseconds sum{};
    for (const auto time : times_) sum += time;
    return sum;
  }

 private:
  std::array<Milliseconds, all_phases.size()> times_{};
};

struct PhaseReport {
  Milliseconds context{};  ///< Driver start-up and context creation; in no phase
  PhaseTimes host;
  PhaseTimes device;                            ///< Filled under Timing::device
  std::map<std::string, Milliseconds> kernels;  ///< Device time by name, under Timing::device
};

/// The report as a small table.
CROSSKERN_API std::string to_string(const PhaseReport& report);

}  // namespace crosskern
