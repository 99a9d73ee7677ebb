#pragma once
// The rows of `transfer up` and `transfer down`: every way to copy that the APIs and our layer
// offer.

#include <filesystem>

#include "bench/micro/experiments.hpp"

namespace crosskern::micro {

/// Each of the part's steps is "up", "down" or empty.
std::vector<Variant> one_way_variants(const Part& part, const DeviceInfo& device,
                                      const std::filesystem::path& sysfs);

Names one_way_labels();

}  // namespace crosskern::micro
