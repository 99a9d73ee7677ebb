#include "compare/energy/meters.hpp"

#include <fmt/format.h>

#include "backends/nvml/meter.hpp"
#include "compare/energy/sysfs.hpp"
#include "crosskern/error.hpp"

namespace crosskern::energy {

std::unique_ptr<Meter> open_meter(const DeviceInfo& device, const MeterSources& sources) {
  if (device.type == DeviceType::cpu) return open_rapl(sources.sysfs / "class/powercap");
  if (device.uuid.empty() && device.pci_address.empty()) {
    throw Unsupported{"its driver gives no UUID or PCI address by which to find a meter"};
  }
  std::string refusal;
  try {
    return nvml::open_meter(device, sources.nvml);
  } catch (const Error& error) {
    refusal = error.what();
  }
  if (device.pci_address.empty()) throw Unsupported{refusal + ", and hwmon needs a PCI address"};
  try {
    return open_hwmon(sources.sysfs / "bus/pci/devices" / device.pci_address / "hwmon");
  } catch (const Error& error) {
    throw Unsupported{fmt::format("{}, and {}", refusal, error.what())};
  }
}

}  // namespace crosskern::energy
