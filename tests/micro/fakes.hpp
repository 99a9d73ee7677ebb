#pragma once
// Devices that do not exist, for planning rows on them.

#include <string>

#include "crosskern/device.hpp"

namespace crosskern::micro {

/// One card through `backend`, which is "cuda" or "opencl".
inline DeviceInfo fake_card(const std::string& backend) {
  DeviceInfo device;
  device.id = backend + ":0";
  device.backend = backend;
  device.name = "Card";
  device.type = DeviceType::gpu;
  device.dialect = backend == "cuda" ? Dialect::cuda : Dialect::opencl;
  device.uuid = "one";
  device.memory_bytes = device.max_buffer_bytes = std::size_t{1} << 36U;
  return device;
}

}  // namespace crosskern::micro
