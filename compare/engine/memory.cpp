#include "compare/engine/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <thread>

#include "compare/engine/devices.hpp"
#include "compare/engine/plan.hpp"

namespace crosskern::engine {
namespace {

constexpr double gibibyte = 1U << 30U;

std::string amount(double bytes) { return fmt::format("{:.3g} GiB", bytes / gibibyte); }

bool on_host(const DeviceInfo& device) { return device.type == DeviceType::cpu; }

/// More would put so long between a row's turns that it gains little from their company.
constexpr std::size_t most_rows_in_process = 32;

bool fits_beside(Row& row, std::vector<Row*> batch, Processes processes, double host_bytes) {
  batch.push_back(&row);
  // A gibibyte covers a process's context and compiler.
  const double own_process = processes == Processes::one ? 0 : gibibyte;
  double shared = 0;
  double host = 0;
  double device = 0;
  for (const auto* const each : batch) {
    const auto& need = each->variant.footprint;
    shared = processes == Processes::one ? std::max(shared, need.host) : shared + need.host;
    host += own_process + need.own_host + (on_host(each->device) ? need.device : 0);
    if (same_hardware(each->device, row.device)) device += own_process + need.device;
  }
  return shared + host <= host_bytes &&
         (on_host(row.device) || device <= static_cast<double>(row.device.memory_bytes));
}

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

std::optional<std::string> lack_of_room(const Footprint& footprint, const DeviceInfo& device,
                                        double host_bytes) {
  if (auto lack = lack_of_host_room(footprint, host_bytes)) return lack;
  if (const auto most = static_cast<double>(device.max_buffer_bytes); footprint.largest > most) {
    return fmt::format("one array takes {}, and the device's largest buffer is {}",
                       amount(footprint.largest), amount(most));
  }
  const double host_left = host_bytes - footprint.host;
  auto room = static_cast<double>(device.memory_bytes);
  if (on_host(device)) room = std::min(room, host_left);
  if (footprint.device > room) {
    return fmt::format("it needs {}, and the device has {}", amount(footprint.device),
                       amount(room));
  }
  if (footprint.own_host <= host_left) return std::nullopt;
  return fmt::format("its own host arrays take {} more, and the host has {} left",
                     amount(footprint.own_host), amount(host_left));
}

std::vector<std::vector<Row*>> batches_of(const std::vector<Row*>& rows, Processes processes,
                                          double host_bytes) {
  const std::size_t most =
      processes == Processes::one ? most_rows_in_process : std::thread::hardware_concurrency();
  std::vector<std::vector<Row*>> batches;
  for (auto* const row : rows) {
    if (batches.empty() || batches.back().size() >= most ||
        !fits_beside(*row, batches.back(), processes, host_bytes)) {
      batches.emplace_back();
    }
    batches.back().push_back(row);
  }
  return batches;
}

}  // namespace crosskern::engine
