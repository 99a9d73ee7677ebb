#include "compare/engine/devices.hpp"

#include <algorithm>
#include <cstdlib>

#include "crosskern/error.hpp"

namespace crosskern::engine {

Discovery choose_devices(const std::vector<std::string>& selectors) {
  if (selectors.empty()) return discover();
  Discovery chosen;
  for (const auto& selector : selectors) {
    const auto device = find_device(selector);
    if (std::ranges::count(chosen.devices, device.id, &DeviceInfo::id) == 0) {
      chosen.devices.push_back(device);
    }
  }
  return chosen;
}

Discovery available_devices(const std::vector<std::string>& selectors) {
  std::vector<std::string> present;
  std::vector<UnavailableBackend> absent;
  for (const auto& selector : selectors) {
    try {
      present.push_back(find_device(selector).id);
    } catch (const DeviceError& error) {
      absent.push_back({selector.substr(0, selector.find(':')), error.what()});
    }
  }
  if (present.empty() && !absent.empty()) throw DeviceError{absent.front().reason};
  auto found = choose_devices(present);
  if (found.devices.empty()) throw DeviceError{"there is no device; `crosskern devices` says why"};
  found.unavailable.insert(found.unavailable.end(), absent.begin(), absent.end());
  return found;
}

Discovery choose_usual_devices(const std::vector<std::string>& selectors) {
  if (!selectors.empty()) return choose_devices(selectors);
  const char* const usual = std::getenv("CROSSKERN_DEVICE");
  if (usual != nullptr && *usual != '\0') return choose_devices({std::string{}});
  auto found = available_devices({});
  found.devices = usual_devices(found.devices);
  return found;
}

std::vector<DeviceInfo> usual_devices(const std::vector<DeviceInfo>& all) {
  auto candidates = all;
  std::erase_if(candidates, [](const auto& device) { return device.type == DeviceType::cpu; });
  if (candidates.empty()) candidates = all;
  std::vector<DeviceInfo> chosen;
  for (const auto& device : candidates) {
    if (chosen.empty() || chosen.back().backend != device.backend) {
      chosen.push_back(device);
    } else if (same_hardware(device, chosen.front()) &&
               !same_hardware(chosen.back(), chosen.front())) {
      chosen.back() = device;
    }
  }
  return chosen;
}

std::vector<std::string> ids_of(const std::vector<DeviceInfo>& devices) {
  std::vector<std::string> ids(devices.size());
  std::ranges::transform(devices, ids.begin(), &DeviceInfo::id);
  return ids;
}

bool same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.id == b.id) return true;
  // Partitions of one card share its address, so the UUID has the last word.
  if (!a.uuid.empty() && !b.uuid.empty()) return a.uuid == b.uuid;
  return !a.pci_address.empty() && a.pci_address == b.pci_address;
}

}  // namespace crosskern::engine
