#pragma once
// The predictions for every device, as figures and in words.

#include <string>
#include <vector>

#include "bench/advice/model.hpp"
#include "compare/results/listing.hpp"

namespace crosskern::advice {

struct Advice {
  bench::Listing listing;             ///< A line for each device and scenario
  std::vector<std::string> findings;  ///< Sentences, not folded
};

/// Throws InputError if the records let no call be predicted.
Advice advise(const Routine& routine, const std::vector<DeviceInfo>& devices,
              const std::vector<bench::Record>& records);

/// One device's lines.
std::vector<std::string> table(const bench::Listing& listing, const std::string& device);

}  // namespace crosskern::advice
