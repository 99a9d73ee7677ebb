#include "backends/nvml/compute_mode.hpp"

#include "backends/nvml/session.hpp"

namespace crosskern::nvml {

std::string compute_mode_restriction(const DeviceInfo& device) try {
  constexpr int prohibited = 2;
  constexpr int exclusive_process = 3;
  if (device.uuid.empty() && device.pci_address.empty()) return {};
  const Session session{"libnvidia-ml.so.1"};
  int mode = 0;
  session.check(session.call("nvmlDeviceGetComputeMode", find_board(session, device), &mode),
                "read the compute mode");
  constexpr const char* remedy = "have an administrator run nvidia-smi -c DEFAULT";
  if (mode == prohibited) {
    return fmt::format("the compute mode of {} prohibits every context; {}", device.id, remedy);
  }
  if (mode != exclusive_process) return {};
  return fmt::format(
      "{} is in exclusive-process mode, which allows one context at a time. Another program may "
      "hold that context, or this program or one of its workers may hold it for another API or "
      "row. End the other program, measure one device at a time, or {}",
      device.id, remedy);
} catch (const Error&) {
  return {};
}

}  // namespace crosskern::nvml
