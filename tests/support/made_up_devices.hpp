#pragma once
// Descriptions of devices that this machine need not have.

#include <string>

#include "crosskern/device.hpp"

namespace crosskern::test {

inline constexpr double gibibyte = 1U << 30U;

/// It has 8 GiB, and buffers of up to 2.
inline DeviceInfo made_up_gpu(const std::string& id, const std::string& uuid,
                              const std::string& pci_address = "") {
  DeviceInfo info;
  info.id = id;
  info.backend = id.substr(0, id.find(':'));
  info.dialect = info.backend == "cuda" ? Dialect::cuda : Dialect::opencl;
  info.name = "one name for all";
  info.type = DeviceType::gpu;
  info.uuid = uuid;
  info.pci_address = pci_address;
  info.memory_bytes = std::size_t{8} << 30U;
  info.max_buffer_bytes = info.memory_bytes / 4;
  return info;
}

inline DeviceInfo made_up_processor(const std::string& id) {
  auto info = made_up_gpu(id, "");
  info.type = DeviceType::cpu;
  if (id == "cpu") info.dialect = Dialect::host;
  return info;
}

}  // namespace crosskern::test
