#pragma once
// Which devices of several files are the same one, whatever their ids, and what changed about them.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "compare/results/diff/diff.hpp"

namespace crosskern::bench {

class DeviceRegister {
 public:
  /// A number for each of the file's device ids, which another file's same device shares.
  std::map<std::string, std::size_t> enter(const ResultFile& file, bool is_new);

  [[nodiscard]] std::vector<SystemChange> changes() const;

 private:
  using Facts = std::map<std::string, std::string>;

  struct Sides {
    Facts before;
    Facts after;
  };

  std::vector<DeviceInfo> devices_;
  std::vector<Sides> facts_;  ///< Parallel to `devices_`
  Sides system_;
};

}  // namespace crosskern::bench
