#include "compare/engine/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <limits>

namespace crosskern::bench {
namespace {

constexpr double gibibyte = 1U << 30U;

std::string amount(double bytes) { return fmt::format("{:.3g} GiB", bytes / gibibyte); }

bool on_host(const DeviceInfo& device) { return device.type == DeviceType::cpu; }

}  // namespace

double available_host_bytes() {
  double bytes = std::numeric_limits<double>::infinity();
  std::ifstream meminfo{"/proc/meminfo"};
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) {
      bytes = kibibytes * 1024;
    }
  }
  std::ifstream group{"/sys/fs/cgroup/memory.max"};
  double limit = 0;
  return group >> limit ? std::min(bytes, limit) : bytes;
}

std::optional<std::string> lack_of_host_room(const Footprint& footprint, double host_bytes) {
  if (footprint.host <= host_bytes) return std::nullopt;
  return fmt::format("the data and their reference take {}, and the host has {} free",
                     amount(footprint.host), amount(host_bytes));
}

std::vector<std::optional<std::string>> admit(const std::vector<Contender>& contenders,
                                              const Footprint& footprint, Scenario scenario,
                                              double host_bytes) {
  std::vector<const DeviceInfo*> admitted;
  const auto refusal = [&](const Contender& contender) -> std::optional<std::string> {
    const auto& device = contender.device;
    if (!contender.missing.empty()) return contender.missing;
    if (auto lack = lack_of_host_room(footprint, host_bytes)) return lack;
    if (const auto most = static_cast<double>(device.max_buffer_bytes); footprint.largest > most) {
      return fmt::format("one array takes {}, and the device's largest buffer is {}",
                         amount(footprint.largest), amount(most));
    }
    auto room = static_cast<double>(device.memory_bytes);
    if (on_host(device)) room = std::min(room, host_bytes - footprint.host);
    if (footprint.device > room) {
      return fmt::format("it needs {}, and the device has {}", amount(footprint.device),
                         amount(room));
    }

    if (on_host(device)) room = host_bytes - footprint.host;
    const auto sharers = std::count_if(admitted.begin(), admitted.end(), [&](const auto* other) {
      return same_hardware(device, *other) || (on_host(device) && on_host(*other));
    });
    if (footprint.device * static_cast<double>(sharers + 1) > room) {
      return fmt::format("its {} do not fit beside the rows above; name fewer devices",
                         amount(footprint.device));
    }
    if (contender.pinned) {
      if (2 * footprint.host > host_bytes) {
        return fmt::format("its pinned arrays take {} more, and the host has {} left",
                           amount(footprint.host), amount(host_bytes - footprint.host));
      }
      host_bytes -= footprint.host;
    }
    if (!needs_new_process(scenario)) admitted.push_back(&device);
    return std::nullopt;
  };

  std::vector<std::optional<std::string>> refusals;
  refusals.reserve(contenders.size());
  for (const auto& contender : contenders) refusals.push_back(refusal(contender));
  return refusals;
}

std::size_t room_for_children(const std::vector<Contender>& contenders, const Footprint& footprint,
                              double host_bytes) {
  // A gibibyte covers a process's context and compiler.
  double count = host_bytes / (footprint.host + footprint.device + gibibyte);
  for (const auto& contender : contenders) {
    if (on_host(contender.device)) continue;
    const auto memory = static_cast<double>(contender.device.memory_bytes);
    count = std::min(count, memory / (footprint.device + gibibyte));
  }
  return static_cast<std::size_t>(
      std::max(1.0, std::min(count, static_cast<double>(contenders.size()))));
}

}  // namespace crosskern::bench
