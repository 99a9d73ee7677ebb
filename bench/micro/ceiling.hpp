#pragma once
// A workload's rate beside the most that its device's memory gives.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compare/results/record.hpp"
#include "crosskern/device.hpp"

namespace crosskern::micro {

/// Runs `bandwidth`'s copy once on each device that needs it.
class Ceilings {
 public:
  explicit Ceilings(std::vector<DeviceInfo> devices) : devices_{std::move(devices)} {}

  /// Gives a rate and a ceiling to each resident row that is large enough for bandwidth to count.
  void add_to(std::vector<bench::Record>& records);

 private:
  std::vector<DeviceInfo> devices_;
  std::map<std::string, std::optional<double>> known_;
};

/// Empty where no row has a ceiling.
std::vector<std::string> ceiling_table(const std::vector<bench::Record>& records);

}  // namespace crosskern::micro
