#pragma once

#include <memory>
#include <string>

#include "backends/seam/meter.hpp"
#include "crosskern/device.hpp"

namespace crosskern::nvml {

/// The meter of the NVIDIA board with the device's UUID, or else its PCI address. It only reads.
/// Throws Error where `library` cannot be loaded, or has no such board or no reading of it.
std::unique_ptr<seam::Meter> open_meter(const DeviceInfo& device, const std::string& library);

}  // namespace crosskern::nvml
