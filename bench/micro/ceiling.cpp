#include "bench/micro/ceiling.hpp"

#include <algorithm>

#include "bench/micro/experiments.hpp"
#include "compare/engine/devices.hpp"
#include "compare/results/report.hpp"

namespace crosskern::micro {

void add_ceilings(Results& results, const CompareOptions& options) {
  const auto needs_ceiling = [](const Record& record, const std::string& device) {
    return record.device == device && record.scenario == name(Scenario::resident) && record.gb_s;
  };
  auto devices = results.devices;
  std::erase_if(devices, [&](const DeviceInfo& device) {
    return std::ranges::none_of(results.records,
                                [&](const auto& each) { return needs_ceiling(each, device.id); });
  });
  if (devices.empty() || results.interrupted) return;

  // A GPU takes larger arrays than a CPU, so each kind has a benchmark of its own.
  for (const bool on_gpus : {true, false}) {
    auto alike = devices;
    std::erase_if(alike, [&](const auto& each) { return has_gpu({each}) != on_gpus; });
    if (alike.empty() || results.interrupted) continue;
    // One process will do: on an H100, such a copy repeats within 0.3% from one to the next.
    const auto copies = compare(plan(find_experiment("bandwidth"), alike, {.scenarios = {"copy"}}),
                                {.devices = engine::ids_of(alike),
                                 .seconds = 0,
                                 .time_limit_s = options.time_limit_s,
                                 .progress = options.progress,
                                 .folder = options.folder});
    results.interrupted = copies.interrupted;
    for (const auto& copy : copies.records) {
      for (auto& record : results.records) {
        if (needs_ceiling(record, copy.device)) record.ceiling_gb_s = copy.gb_s;
      }
    }
  }
  results.findings = report::findings_of(results);
}

}  // namespace crosskern::micro
