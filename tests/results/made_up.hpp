#pragma once
// Runs on machines that do not exist, so that every figure in them is known.

#include <fmt/format.h>

#include <sstream>
#include <string>
#include <vector>

#include "compare/engine/statistics.hpp"
#include "compare/results/report.hpp"
#include "compare/results/rows.hpp"

namespace crosskern::report {

inline DeviceInfo made_up_device(const std::string& id, const std::string& name, DeviceType type) {
  DeviceInfo device;
  device.id = id;
  device.backend = id.substr(0, id.find(':'));
  device.name = name;
  device.type = type;
  device.driver = "driver of " + id;
  return device;
}

/// A card through both APIs, PoCL and the CPU backend.
inline Results gpu_machine() {
  return {.devices = {made_up_device("cuda:0", "Card", DeviceType::gpu),
                      made_up_device("opencl:0", "Host by PoCL", DeviceType::cpu),
                      made_up_device("opencl:1", "Card", DeviceType::gpu),
                      made_up_device("cpu", "Host", DeviceType::cpu)}};
}

/// An `ok` row of eight processes, whose samples lie within 0.1% of `ms`.
inline Record timed_row(const std::string& experiment, const std::string& scenario,
                        const std::string& contender, double ms, Parameters parameters = {}) {
  Record row{experiment, scenario, contender.substr(0, contender.find(' ')), contender,
             std::move(parameters)};
  for (std::size_t process = 0; process < 8; ++process) {
    const double own = ms * (process % 2 == 0 ? 0.999 : 1.001);
    row.samples.push_back({process, {own, ms, own}});
  }
  row.wall_ms = {ms, Interval{0.998 * ms, 1.002 * ms}};
  return row;
}

/// The same with `share` of its time in one phase.
inline Record phased_row(const std::string& experiment, const std::string& scenario,
                         const std::string& contender, double ms, Parameters parameters = {},
                         Phase phase = Phase::execute, double share = 0.75) {
  auto row = timed_row(experiment, scenario, contender, ms, std::move(parameters));
  row.median.emplace(Call{Milliseconds{ms}}).phases.host[phase] = Milliseconds{share * ms};
  return row;
}

inline Ratio ratio_to(const std::string& against, Contrast contrast, const Estimate& estimate) {
  return {against, contrast, estimate, engine::verdict(estimate)};
}

/// Gives `row` its ratio to `other`, with an interval of 1% on each side.
inline void hold_against(Record& row, const Record& other, Contrast contrast) {
  const double value = row.wall_ms.value / other.wall_ms.value;
  row.ratios.push_back(
      ratio_to(other.contender, contrast, {value, Interval{0.99 * value, 1.01 * value}}));
}

inline Rows rows_in(const std::vector<Record>& records) {
  Rows rows;
  rows.reserve(records.size());
  for (const auto& record : records) rows.push_back(&record);
  return rows;
}

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace crosskern::report
