#pragma once
/// @file
/// Runs a crosskern::Benchmark under Google Benchmark. Link that library yourself.
///
/// @code
/// int main(int argc, char** argv) {
///   crosskern::serve_workers({blur});
///   crosskern::register_cases(blur, {.devices = {"cuda", "opencl"}});
///   benchmark::Initialize(&argc, argv);
///   benchmark::RunSpecifiedBenchmarks();
/// }
/// @endcode

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "crosskern/compare.hpp"

namespace crosskern {

/// The row that one case of Google Benchmark measures.
struct CaseRow {
  std::string experiment;  ///< The benchmark's name.
  std::string scenario;    ///< The scenario's name, or the step's if the benchmark has steps.
  std::string variant;     ///< The variant's label, which may be empty.
  Parameters parameters;   ///< The parameters of the benchmark and of the variant.
  std::string device;  ///< The device's id, or the selector of a backend that this machine lacks.
};

/// Returns a name such as "blur/warm/tiled/size:4096/cuda:0", without the parts that the row lacks.
inline std::string case_name(const CaseRow& row) {
  auto text = row.experiment + '/' + row.scenario + '/';
  if (!row.variant.empty()) text += row.variant + '/';
  for (const auto& [key, value] : row.parameters) {
    text += key;
    if (const auto* const word = std::get_if<std::string>(&value)) {
      text += ':' + *word;
    } else if (const auto* const count = std::get_if<std::size_t>(&value)) {
      text += ':' + std::to_string(*count);
    } else {
      char separator = ':';
      for (const auto side : std::get<std::vector<std::size_t>>(value)) {
        text += std::exchange(separator, 'x') + std::to_string(side);
      }
    }
    text += '/';
  }
  return text + row.device;
}

namespace detail {

inline void skip_case(benchmark::State& state, Outcome outcome, const std::string& reason) {
  // NOLINTNEXTLINE(readability-redundant-string-cstr): before 1.8 it takes no std::string
  state.SkipWithError((name(outcome) + (": " + reason)).c_str());
}

inline void report_case(benchmark::State& state, const Record& record) {
  if (!record.ok()) return skip_case(state, record.outcome, record.reason);
  while (state.KeepRunning()) state.SetIterationTime(record.wall_ms.value / 1000);

  auto& counters = state.counters;
  for (const auto& turn : record.samples) {
    counters["samples"].value += static_cast<double>(turn.ms.size());
  }
  if (const auto& interval = record.wall_ms.interval) {
    counters["low_ms"] = interval->low;
    counters["high_ms"] = interval->high;
  }
  if (const auto& call = record.median) {
    counters["context_ms"] = call->phases.context.count();
    for (const auto phase : all_phases) {
      counters[name(phase) + std::string{"_ms"}] = call->phases.host[phase].count();
    }
    counters["other_ms"] = call->other().count();
  }
  if (record.energy && record.energy->joules) counters["joules"] = *record.energy->joules;
  if (record.gb_s) state.SetBytesProcessed(static_cast<std::int64_t>(record.bytes));
  state.SetLabel(record.warning);
}

/// The case has one iteration, since compare() has taken the samples.
template <class Body>
void register_case(const std::string& title, Body body) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks,readability-redundant-string-cstr)
  benchmark::RegisterBenchmark(title.c_str(), std::move(body))
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

/// `options` chooses one variant on one device in one scenario, and `step` is one of its rows.
inline void run_case(benchmark::State& state, const Benchmark& work, const CompareOptions& options,
                     const std::string& step) try {
  const auto records = compare(work, options).records;
  if (records.empty()) return skip_case(state, Outcome::error, "the comparison was stopped");
  // A variant that fails its screening has one row for all of its steps.
  const auto row = std::ranges::find(records, step, &Record::scenario);
  report_case(state, row == records.end() ? records.front() : *row);
} catch (const std::exception& error) {
  skip_case(state, Outcome::error, error.what());
}

inline void register_device(const std::shared_ptr<const Benchmark>& work, const DeviceInfo& device,
                            Scenario scenario, CompareOptions options,
                            const std::function<std::string(const CaseRow&)>& naming) {
  options.devices = {device.id};
  options.scenarios = {scenario};
  options.device_times = DeviceTimes::none;
  const auto variants = work->variants ? work->variants(device, scenario) : std::vector<Variant>(1);
  const auto steps = work->steps.empty() ? std::vector<std::string>{name(scenario)} : work->steps;
  for (const auto& variant : variants) {
    if (options.keeps && !options.keeps(variant)) continue;
    auto alone = options;
    alone.keeps = [label = variant.label, parameters = variant.parameters](const Variant& each) {
      return each.label == label && each.parameters == parameters;
    };
    auto parameters = variant.parameters;
    parameters.insert(work->parameters.begin(), work->parameters.end());
    for (const auto& step : steps) {
      if (step.empty()) continue;
      register_case(
          naming({work->name, step, variant.label, parameters, device.id}),
          [work, alone, step](benchmark::State& state) { run_case(state, *work, alone, step); });
    }
  }
}

}  // namespace detail

/// Registers a case for each row that compare() would give for these arguments.
///
/// This finds the devices, and sets nothing up. What `work` refers to must outlive the cases.
/// `naming` gives each case its name.
///
/// Each case runs compare() for its one row, so `options.seconds` is the time for one case, and
/// Google Benchmark's minimum time has no effect. A case's time is the row's median, and its
/// counters are named as the columns of to_csv(). A row with no time is skipped, with a message
/// that starts with "wrong: ", "unsupported: " or "error: ". Cases do not take turns, and so get no
/// verdicts.
///
/// Throws InputError for an unknown device.
inline void register_cases(const Benchmark& work, const CompareOptions& options = {},
                           const std::function<std::string(const CaseRow&)>& naming = case_name) {
  auto found = options.devices.empty() ? discover() : Discovery{};
  std::erase_if(found.devices,
                [](const DeviceInfo& device) { return device.type == DeviceType::accelerator; });
  for (const auto& selector : options.devices) {
    try {
      const auto device = find_device(selector);
      if (std::ranges::count(found.devices, device.id, &DeviceInfo::id) == 0) {
        found.devices.push_back(device);
      }
    } catch (const DeviceError& error) {
      detail::register_case(naming({work.name, "unavailable", "", work.parameters, selector}),
                            [reason = std::string{error.what()}](benchmark::State& state) {
                              detail::skip_case(state, Outcome::unsupported, reason);
                            });
    }
  }
  const auto shared = std::make_shared<const Benchmark>(work);
  for (const auto scenario : work.scenarios) {
    const auto& chosen = options.scenarios;
    if (!chosen.empty() && std::ranges::count(chosen, scenario) == 0) continue;
    for (const auto& device : found.devices) {
      detail::register_device(shared, device, scenario, options, naming);
    }
  }
}

}  // namespace crosskern
