#pragma once
// Which devices take part, and which of them are one piece of hardware.

#include <string>
#include <vector>

#include "crosskern/device.hpp"

namespace crosskern::engine {

/// Each device once; all of them for no selector. Throws what find_device() throws.
Discovery choose_devices(const std::vector<std::string>& selectors);

/// The same, but a selector's backend may be unavailable, as long as there is some device.
Discovery available_devices(const std::vector<std::string>& selectors);

/// With no selector: that of CROSSKERN_DEVICE, or else those of usual_devices().
Discovery choose_usual_devices(const std::vector<std::string>& selectors);

/// The first GPU through each API that reaches it, and any other API's own first GPU. Where there
/// is no GPU, each backend's first device.
std::vector<DeviceInfo> usual_devices(const std::vector<DeviceInfo>& all);

/// What CompareOptions::devices takes.
std::vector<std::string> ids_of(const std::vector<DeviceInfo>& devices);

inline bool is_cpu_backend(const DeviceInfo& device) {
  return device.dialect == Dialect::host && device.type == DeviceType::cpu;
}

/// By id, UUID or PCI address. A name proves nothing: a machine may have two cards of one kind.
bool same_hardware(const DeviceInfo& a, const DeviceInfo& b);

}  // namespace crosskern::engine
