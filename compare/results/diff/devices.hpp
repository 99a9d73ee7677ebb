#pragma once
// Which devices of several files are the same one, whatever their ids, and what changed about them.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "compare/results/diff/diff.hpp"

namespace crosskern::report {

/// Values as text, under their keys joined by dots, as "fft_libraries.opencl.vkfft".
using Facts = std::map<std::string, std::string>;

/// What a file's `system` says, with the backends that were unavailable.
struct SystemFacts {
  std::vector<Facts> devices;  ///< Parallel to Results::devices
  Facts rest;
};

SystemFacts system_facts(const ResultFile& file);

class DeviceRegister {
 public:
  /// A number for each of the file's device ids, which another file's same device shares.
  std::map<std::string, std::size_t> enter(const ResultFile& file, bool is_new);

  [[nodiscard]] std::vector<SystemChange> changes() const;

 private:
  struct Sides {
    Facts before;
    Facts after;
  };

  std::vector<DeviceInfo> devices_;
  std::vector<Sides> facts_;  ///< Parallel to `devices_`
  Sides system_;
};

}  // namespace crosskern::report
