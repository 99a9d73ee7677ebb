// The course of `kernel`, and what it prints.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <set>

#include "compare/results/text/phases.hpp"
#include "compare/results/ranking.hpp"
#include "bench/kernel/sources.hpp"
#include "bench/kernel/sweep.hpp"
#include "compare/engine/load.hpp"
#include "bench/micro/ceiling.hpp"
#include "compare/results/table.hpp"
#include "cli/kernel.hpp"
#include "cli/long_run.hpp"
#include "cli/output.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

using bench::Record;
using bench::Scenario;

/// Cuts each reason to its first line, and returns the rest, which are compilers' logs, once each.
std::set<std::string> take_logs(std::vector<Record>& records) {
  std::set<std::string> logs;
  for (auto& record : records) {
    const auto end = record.reason.find(":\n");
    if (end == std::string::npos) continue;
    logs.insert(record.reason.substr(end + 2));
    record.reason.resize(end);
  }
  return logs;
}

void print_logs(const std::set<std::string>& logs) {
  for (const auto& log : logs) fmt::print("\n{}{}", log, log.ends_with('\n') ? "" : "\n");
}

/// The rows of one scenario and size.
void print_sweep(Scenario scenario, std::vector<Record> records) {
  const auto logs = take_logs(records);
  fmt::print("\n{}\n", name(scenario));
  for (const auto& line : user::sweep_table(records)) fmt::print("{}\n", line);
  std::string last_reason;
  for (const auto& record : records) {
    if (record.ok()) continue;
    const bool repeats = std::exchange(last_reason, record.reason) == record.reason;
    print_folded("  ", fmt::format("{} on {}: {}.", user::setting_of(record), record.device,
                                   repeats ? "the same" : record.reason));
  }
  for (const auto& [record, close] : user::best_of(records)) {
    print_folded("  ", fmt::format("Best on {}: {}, {} ms.{}", record->device,
                                   user::setting_of(*record), bench::figures(record->wall_ms.value),
                                   close.empty() ? ""
                                                 : fmt::format(" Not clearly slower: {}.",
                                                               fmt::join(close, "; "))));
  }
  for (auto& record : records) record.contender += ' ' + user::setting_of(record);
  for (const auto& line : bench::energy_table(records)) fmt::print("{}\n", line);
  print_logs(logs);
}

void print_ending(const std::vector<Record>& records, bool is_ranked, std::optional<double> load) {
  const bool has_tables = !is_ranked && std::ranges::any_of(records, &Record::ok);
  if (has_tables) {
    fmt::print("\nLargest error, relative to the largest value\n{}\n",
               fmt::join(bench::error_table(records), "\n"));
  }
  const auto unchecked =
      std::ranges::find_if(records, [](const auto& each) { return !each.warning.empty(); });
  if (unchecked != records.end()) {
    print_folded("Warning: ", fmt::format("on {}, {}. It was only checked to repeat.",
                                          unchecked->device, unchecked->warning));
  }
  if (has_tables) return print_key(records, load);
  print_load_warning(load);
}

nlohmann::ordered_json best_document(const std::vector<Record>& records) {
  auto all = nlohmann::ordered_json::array();
  for (const auto& [record, close] : user::best_of(records)) {
    all.push_back({{"scenario", record->scenario},
                   {"device", record->device},
                   {"parameters", bench::to_json(*record).at("parameters")},
                   {"wall_ms", record->wall_ms.value},
                   {"not_clearly_slower", close}});
  }
  return all;
}

std::vector<std::filesystem::path> files_of(const user::Spec& spec, const user::Sources& sources) {
  auto files = sources.files;
  files.push_back(spec.path);
  for (const auto& argument : spec.arguments) {
    files.push_back(argument.input.file);
    if (argument.expected) files.push_back(argument.expected->file);
  }
  return files;
}

class Run {
 public:
  Run(const KernelArguments& arguments, const Invocation& invocation)
      : spec_{user::read_spec(arguments.spec, arguments.overrides)},
        settings_{user::settings_of(spec_)},
        sources_{user::read_sources(spec_)},
        output_{invocation, files_of(spec_, sources_)},
        is_ranked_{std::ranges::adjacent_find(settings_, {}, &user::Setting::sizes) !=
                   settings_.end()},
        scenarios_{settings_.size() > 1 && arguments.measuring.scenarios.empty()
                       ? std::vector{Scenario::resident}
                       : scenarios_named(arguments.measuring.scenarios)} {
    spec_.time_limit_s = arguments.time_limit.value_or(spec_.time_limit_s);
  }

  Status measure(const KernelArguments& arguments) {
    const auto& measuring = arguments.measuring;
    const bench::PrivateCaches caches;
    progress_.show("looking for devices");
    auto found = choose_devices(measuring.devices);
    const auto tables = static_cast<double>(settings_.size() * scenarios_.size());
    user::Sweep sweep{
        spec_,
        settings_,
        sources_.source,
        {.overrides = arguments.overrides,
         .scenarios = scenarios_,
         .math = math_named(measuring.math),
         .host_watts = measuring.host_watts,
         .comparison = {
             .devices = found.devices,
             .launcher = {{"/proc/self/exe", "kernel", worker_option}, caches.folder()},
             .budget = Milliseconds{1000 * measuring.seconds / tables},
             .gauge = measuring.energy ? std::make_shared<bench::EnergyGauge>() : nullptr,
             .progress = [&](const std::string& step) { progress_.show(step); }}}};
    found.devices = sweep.devices();
    progress_.clear();
    if (output_.is_text()) print_devices_compared(found);

    const auto began = bench::ProcessorTime::now();
    try {
      take_rows(sweep, measuring.math);
    } catch (...) {
      if (!stop_requested() || records_.empty()) throw;
      progress_.clear();
    }
    const auto load = bench::other_load(began, bench::ProcessorTime::now());
    sweep.revise(records_);
    auto document = results_document(found, sweep.compiler_flags(), records_, load);
    document["best"] = best_document(records_);
    output_.deliver(document);
    print_rankings(sweep);  // Of a size that a signal has cut short
    if (output_.is_text() && !stop_requested()) print_ending(records_, is_ranked_, load);
    const auto status = status_of(records_);
    return status == Status::device_failure && sweep.only_input_failed() ? Status::bad_input
                                                                         : status;
  }

 private:
  void print_rankings(const user::Sweep& sweep) {
    progress_.clear();
    for (auto& [scenario, rows] : std::exchange(of_size_, {})) {
      sweep.revise(rows);
      if (is_ranked_ && output_.is_text()) print_sweep(scenario, rows);
    }
    std::fflush(stdout);
  }

  void take_rows(user::Sweep& sweep, const std::string& math) {
    micro::Ceilings ceilings{sweep.devices()};
    for (std::size_t at = 0; at < settings_.size(); ++at) {
      const auto& setting = settings_[at];
      if (output_.is_text() && of_size_.empty()) {
        const auto what = is_ranked_ ? setting.sizes : setting.label();
        fmt::print("\n");
        print_folded("== ", fmt::format("{}: {}{}{} math", spec_.kernel, what,
                                        what.empty() ? "" : ", ", math));
        std::fflush(stdout);
      }
      sweep.run(at, [&](Scenario scenario, std::vector<Record> rows) {
        if (scenario == Scenario::resident) ceilings.add_to(rows);
        records_.insert(records_.end(), rows.begin(), rows.end());
        of_size_[scenario].insert(of_size_[scenario].end(), rows.begin(), rows.end());
        if (is_ranked_ || !output_.is_text()) return;
        progress_.clear();
        const auto logs = take_logs(rows);
        print_scenario(scenario, rows, false);
        print_logs(logs);
        std::fflush(stdout);
      });
      if (at + 1 == settings_.size() || settings_[at + 1].sizes != setting.sizes)
        print_rankings(sweep);
    }
  }

  user::Spec spec_;
  std::vector<user::Setting> settings_;
  user::Sources sources_;
  Output output_;
  bool is_ranked_;  ///< A size has several settings
  std::vector<Scenario> scenarios_;
  Progress progress_;
  std::vector<Record> records_;
  std::map<Scenario, std::vector<Record>> of_size_;  ///< Those of the size in hand
};

}  // namespace

std::vector<std::filesystem::path> kernel_inputs(const KernelArguments& arguments) {
  const auto spec = user::read_spec(arguments.spec, arguments.overrides);
  return files_of(spec, user::read_sources(spec));
}

Status run_kernel(const KernelArguments& arguments, const Invocation& invocation) {
  check_measuring_options(arguments.measuring);
  if (const auto limit = arguments.time_limit; limit && !(*limit > 0)) {
    throw InputError{fmt::format("--time-limit takes seconds above 0, not {}", *limit)};
  }
  return run_stoppable([&] { return Run{arguments, invocation}.measure(arguments); });
}

}  // namespace crosskern::cli
