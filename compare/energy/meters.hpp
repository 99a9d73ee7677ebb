#pragma once
// Which meter covers a device.

#include <filesystem>
#include <memory>
#include <string>

#include "backends/seam/meter.hpp"
#include "crosskern/device.hpp"

namespace crosskern::energy {

using seam::Meter;
using seam::Reading;

struct MeterSources {
  std::filesystem::path sysfs = "/sys";
  std::string nvml = "libnvidia-ml.so.1";
};

/// RAPL for any CPU device; for the others NVML, or else hwmon. Throws Unsupported, saying why,
/// where there is none or it cannot be read.
std::unique_ptr<Meter> open_meter(const DeviceInfo& device, const MeterSources& sources = {});

}  // namespace crosskern::energy
