#pragma once
// The meters that Linux shows as files. Everything here throws Unsupported, naming the file.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "backends/seam/meter.hpp"

namespace crosskern::energy {

/// All of the machine's processor packages and their memory, from /sys/class/powercap.
std::unique_ptr<seam::Meter> open_rapl(const std::filesystem::path& powercap);

/// A card, from the `hwmon` folder of its PCI device.
std::unique_ptr<seam::Meter> open_hwmon(const std::filesystem::path& hwmon);

/// The files count microjoules and microwatts.
constexpr double micro = 1e-6;

/// Sorted. Empty where the folder is missing.
std::vector<std::filesystem::path> entries(const std::filesystem::path& folder);

std::string first_line(const std::filesystem::path& file);
std::uint64_t number_in(const std::filesystem::path& file);

}  // namespace crosskern::energy
