// Advice as a report: where its measurements come from, its document, and its text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/seam/catalog.hpp"
#include "bench/advice/advice.hpp"
#include "compare/engine/devices.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/text/text.hpp"
#include "formats/input_file.hpp"

namespace crosskern::advice {
namespace {

using report::Cell;
using report::Table;

/// By its backend, since a saved device has no dialect.
bool is_host(const DeviceInfo& device) { return device.backend == seam::catalog().back().name; }

std::string routine_json(const Routine& routine) {
  const std::vector<std::pair<const char*, Cell>> keys{
      {"up_bytes", routine.up.bytes},
      {"up_arrays", routine.up.arrays},
      {"down_bytes", routine.down.bytes},
      {"down_arrays", routine.down.arrays},
      {"cpu_ms", routine.cpu_ms},
      {"device_ms", report::cell_or_empty(routine.device_ms)},
      {"touched_bytes", routine.device_ms ? Cell{} : Cell{routine.touched_bytes}},
      {"calls", routine.calls},
      {"share", report::cell_or_empty(routine.share)}};
  std::vector<std::string> members;
  members.reserve(keys.size());
  for (const auto& [key, value] : keys) {
    members.push_back(fmt::format("\"{}\": {}", key, report::to_json(value)));
  }
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

void add_advice(report::Report& report, const Routine& routine,
                const std::vector<DeviceInfo>& devices) {
  auto [table, findings] = advise(routine, devices, report.results.records);
  std::ranges::move(report::failures_and_doubts(report.results), std::back_inserter(findings));
  report.results.findings = std::move(findings);
  report.extras["routine"] = routine_json(routine);
  report.extras["advice"] = report::to_json(table);
}

std::optional<double> number_in(const Cell& cell) {
  if (const auto* const count = std::get_if<std::size_t>(&cell)) return static_cast<double>(*count);
  const auto* const value = std::get_if<double>(&cell);
  return value == nullptr ? std::nullopt : std::optional{*value};
}

std::string text_in(const Cell& cell) {
  const auto* const text = std::get_if<std::string>(&cell);
  return text == nullptr ? "" : report::printable(*text);
}

std::string heading_of(const report::Report& report) {
  const auto routine = report::table_from_json(report.extras.at("routine"));
  if (routine.rows.empty()) return {};
  const auto calls = number_in(routine.at(routine.rows.front(), "calls")).value_or(0);
  const auto cpu_ms = number_in(routine.at(routine.rows.front(), "cpu_ms")).value_or(0);
  return fmt::format("Predictions for {:.0f} {} {} ms in all on the CPU\n", calls,
                     calls == 1 ? "call, which takes" : "calls, which take",
                     report::figures(cpu_ms * calls));
}

/// One device's rows, with the cells that only the text has.
Table with_words(const Table& advice) {
  auto table = advice;
  table.heading.insert(table.heading.end(), {"call_range", "total_range", "break_even"});
  for (auto& row : table.rows) {
    row.resize(advice.heading.size());
    for (const std::string time : {"call", "total"}) {
      const auto low = number_in(advice.at(row, time + "_low_ms"));
      const auto high = number_in(advice.at(row, time + "_high_ms"));
      row.push_back(low && high
                        ? Cell{report::five_figures(*low) + " to " + report::five_figures(*high)}
                        : Cell{});
    }
    const auto calls = advice.at(row, "break_even_calls");
    row.push_back(calls == Cell{} && advice.at(row, "total_ms") != Cell{} ? Cell{"never"} : calls);
  }
  return table;
}

std::string tables_of_device(const Table& advice) {
  const auto table = with_words(advice);
  const auto call = table.select({{"scenario", "one call, ms"},
                                  {"once_ms", "once"},
                                  {"call_ms", "each call"},
                                  {"call_range", "range"},
                                  {"copy_ms", "copy"},
                                  {"execute_ms", "execute"},
                                  {"read_ms", "read"}});
  const auto run = table.select({{"scenario", "all calls"},
                                 {"total_ms", "in all"},
                                 {"total_range", "range"},
                                 {"speedup", "speed-up"},
                                 {"whole_run_gain", "whole run"},
                                 {"break_even", "break-even"},
                                 {"bottleneck", "bottleneck"},
                                 {"offloading", "offloading"}});
  return report::to_text(call) + (run.heading.size() > 1 ? '\n' + report::to_text(run) : "");
}

}  // namespace

report::Report advise_from_measurements(const Routine& routine, CompareOptions options) {
  auto found = engine::choose_usual_devices(options.devices);
  std::erase_if(found.devices, is_host);
  if (found.devices.empty()) {
    throw InputError{
        "no CUDA or OpenCL device was found or chosen to offload to; see `crosskern devices`"};
  }
  options.devices = engine::ids_of(found.devices);
  report::Report report{compare(cost_benchmarks(found.devices, Extent::all), options)};
  report.results.unavailable = found.unavailable;
  if (report.results.interrupted) return report;
  const auto& records = report.results.records;
  if (std::ranges::none_of(records, &Record::ok)) {
    throw DeviceError{"nothing could be measured: " + records.at(0).reason};
  }
  add_advice(report, routine, found.devices);
  return report;
}

report::Report advise_from_file(const Routine& routine, const std::filesystem::path& file,
                                const std::vector<std::string>& devices) {
  auto report = report::read_results(file).report;
  const auto is_named = [](const DeviceInfo& device, const std::string& selector) {
    return selector == device.id || selector == device.backend;
  };
  auto chosen = report.results.devices;
  std::erase_if(chosen, is_host);
  for (const auto& selector : devices) {
    if (std::ranges::none_of(chosen, [&](auto& device) { return is_named(device, selector); })) {
      formats::refuse(file, "has no device '{}' to offload to", selector);
    }
  }
  std::erase_if(chosen, [&](const DeviceInfo& device) {
    return !devices.empty() && std::ranges::none_of(devices, [&](auto& selector) {
      return is_named(device, selector);
    });
  });
  formats::naming(file, [&] { add_advice(report, routine, chosen); });
  return report;
}

bool has_advice(const report::Report& report) {
  return report.extras.contains("advice") && report.extras.contains("routine");
}

Table table_of(const report::Report& report) {
  return report::table_from_json(report.extras.at("advice"));
}

std::string text_of(const report::Report& report) {
  auto text = report::findings_text(report.results.findings) + '\n' + heading_of(report);
  const auto table = table_of(report);
  std::vector<Cell> shown;
  for (const auto& row : table.rows) {
    const auto device = table.at(row, "device");
    if (std::ranges::count(shown, device) != 0) continue;
    shown.push_back(device);
    text += '\n' + report::folded(text_in(device) + "  ", text_in(table.at(row, "device_name")));
    text += tables_of_device(table.where("device", device));
  }
  return text;
}

}  // namespace crosskern::advice
