#include "bench/micro/ceiling.hpp"

#include <fmt/format.h>

#include "bench/micro/experiments.hpp"
#include "compare/results/table.hpp"

namespace crosskern::micro {
namespace {

constexpr std::size_t least_bytes = 16 * mib;

std::optional<double> copy_gb_s(const DeviceInfo& device) {
  Lab lab{{.devices = {device}}};
  return run(plan(find_experiment("bandwidth"), lab, {.scenarios = {"copy"}}).at(0)).at(0).gb_s;
}

}  // namespace

void Ceilings::add_to(std::vector<bench::Record>& records) {
  for (const auto& device : devices_) {
    for (auto& record : records) {
      if (record.device != device.id || !record.ok() || record.bytes < least_bytes) continue;
      if (!known_.contains(device.id)) known_[device.id] = copy_gb_s(device);
      record.gb_s = static_cast<double>(record.bytes) / record.wall_ms.value / 1e6;
      record.ceiling_gb_s = known_[device.id];
    }
  }
}

std::vector<std::string> ceiling_table(const std::vector<bench::Record>& records) {
  std::vector<bench::Cells> table{
      {"inputs and outputs, once each", "GB/s", "device copy", "share"}};
  for (const auto& record : records) {
    if (!record.gb_s || !record.ceiling_gb_s) continue;
    table.push_back({record.contender, bench::five_figures(*record.gb_s),
                     bench::five_figures(*record.ceiling_gb_s),
                     fmt::format("{:.1f}%", 100 * *record.gb_s / *record.ceiling_gb_s)});
  }
  return table.size() > 1 ? bench::align(table) : std::vector<std::string>{};
}

}  // namespace crosskern::micro
