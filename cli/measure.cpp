#include "cli/measure.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>

#include "bench/advice/advice.hpp"
#include "bench/papers/papers.hpp"
#include "bench/profile/profile.hpp"
#include "cli/ending.hpp"
#include "cli/output.hpp"
#include "cli/progress_line.hpp"
#include "cli/trace.hpp"
#include "compare/engine/options.hpp"
#include "compare/engine/run_folder.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/text/text.hpp"
#include "formats/output_file.hpp"
#include "formats/output_sort.hpp"

namespace crosskern::cli {
namespace {

/// The names that an option takes for some values.
template <class Values>
auto by_name(const Values& values) {
  std::vector<std::pair<std::string, typename Values::value_type>> named;
  named.reserve(values.size());
  for (const auto value : values) named.emplace_back(name(value), value);
  return named;
}

template <class Named>
auto value_named(const Named& named, const std::string& text) {
  return std::ranges::find(named, text, &Named::value_type::first)->second;
}

CLI::Option* add_number(CLI::App& command, const std::string& name, std::optional<double>& value,
                        const std::string& description) {
  return command.add_option_function<double>(
      name, [&value](double given) { value = given; }, description);
}

void save(const report::Report& report, const std::string& path) {
  const auto saved = report::save(report, path);
  if (saved.empty() || saved == path) return;
  // Unlike fmt::print, this does not throw where standard error is the closed pipe.
  std::fprintf(stderr, "crosskern: this run %s, so %s is kept, and its rows are in %s\n",
               report.results.interrupted ? "was cut short" : "has no row that is ok", path.c_str(),
               saved.c_str());
}

Status status_of(const report::Report& report) {
  const auto& records = report.results.records;
  const auto any = [&](Outcome outcome, bool is_input_at_fault = false) {
    return std::ranges::any_of(records, [&](const Record& record) {
      return record.outcome == outcome && record.is_input_at_fault == is_input_at_fault;
    });
  };
  // Rows that come from a file are not this run's.
  if (report.extras.contains("system")) return Status::done;
  if (any(Outcome::wrong)) return Status::wrong_result;
  if (any(Outcome::error)) return Status::device_failure;
  if (any(Outcome::error, true) || any(Outcome::unsupported, true)) return Status::bad_input;
  if (!any(Outcome::ok))
    throw Unsupported{"no row can run on this machine; each row gives its reason"};
  return Status::done;
}

}  // namespace

void in_run_folder(const Invocation& invocation, const std::function<void(CompareOptions)>& work) {
  const engine::RunFolder folder;
  folder.take_caches();
  ProgressLine line;
  line.show("looking for devices");
  auto options = invocation.options;
  options.folder = folder.path();
  options.progress = [&](const std::string& step) {
    line.show(step);
    return !stop_requested();
  };
  work(options);
}

void add_worker_options(CLI::App& command, Invocation& invocation,
                        const std::string& usual_devices) {
  auto& options = invocation.options;
  command
      .add_option("--device", options.devices,
                  "A device to use, such as cuda:0 or opencl:1. May repeat.\n"
                  "By default, " +
                      usual_devices)
      ->type_name("ID")
      ->allow_extra_args(false);
  add_number(command, "--time-limit", options.time_limit_s,
             "Give up on any step, such as a compile, after this many seconds")
      ->type_name("S");
}

void add_measuring_options(CLI::App& command, Invocation& invocation,
                           const std::string& usual_devices, const std::string& usual_seconds) {
  add_worker_options(command, invocation, usual_devices);
  add_seconds_option(command, invocation,
                     "Seconds to spend on all samples; by default, " + usual_seconds);
  add_report_options(command, invocation);
}

CLI::Option& add_seconds_option(CLI::App& command, Invocation& invocation,
                                const std::string& description) {
  return *add_number(command, "--seconds", invocation.options.seconds, description)->type_name("S");
}

void add_report_options(CLI::App& command, Invocation& invocation) {
  command.add_flag("--details", invocation.details, "Print every table");
  add_format_options(command, invocation);
  add_path_option(command, "--save", invocation.save, "Also write the JSON document to this file");
  add_trace_option(command);
}

CLI::Option& add_host_watts_option(CLI::App& command, Invocation& invocation) {
  return *add_number(command, "--host-watts", invocation.options.host_watts,
                     "Watts that the busy host draws, to estimate energy with no CPU meter")
              ->type_name("W");
}

void add_scenario_options(CLI::App& command, Invocation& invocation,
                          const std::string& usual_scenarios) {
  auto& options = invocation.options;
  const auto scenarios = by_name(all_scenarios);
  command
      .add_option_function<std::vector<std::string>>(
          "--scenario",
          [&options, scenarios](const std::vector<std::string>& names) {
            for (const auto& each : names)
              options.scenarios.push_back(value_named(scenarios, each));
          },
          "What is kept between calls (see below). May repeat.\n"
          "By default, " +
              usual_scenarios)
      ->check(CLI::IsMember(scenarios))
      ->allow_extra_args(false);
  const auto maths = by_name(std::array{Math::matched, Math::strict, Math::fast});
  command
      .add_option_function<std::string>(
          "--math",
          [&options, maths](const std::string& text) { options.math = value_named(maths, text); },
          "The floating-point mode of both compilers. matched, the default,\n"
          "rounds division and roots correctly; strict also forbids fused\n"
          "multiply-add; fast is each compiler's fast math")
      ->check(CLI::IsMember(maths));
  auto* const energy =
      command.add_flag("--energy", options.energy,
                       "Also measure each row's energy, which takes a few seconds a row");
  add_host_watts_option(command, invocation).needs(energy);
}

Status run_measurement(const Invocation& invocation,
                       const std::vector<std::filesystem::path>& inputs,
                       const std::function<report::Report(CompareOptions)>& measure) {
  engine::check_options(invocation.options);
  for (const auto& file : {invocation.save, invocation.trace}) {
    if (!file.empty()) formats::check_output(file, with_case_files(inputs));
  }
  formats::check_output_sort(invocation.save, formats::OutputSort::results);
  return run_stoppable([&] {
    report::Report report;
    in_run_folder(invocation, [&](const CompareOptions& options) {
      report = measure(options);
      report.command = invocation.arguments;
      // It asks the backends about their libraries, which must not touch the user's caches.
      report::note_system(report);
    });
    // Saving comes first, since printing into a closed pipe ends the command.
    std::exception_ptr failure;
    try {
      if (!invocation.save.empty()) save(report, invocation.save);
    } catch (const InputError&) {
      failure = std::current_exception();
    }
    print_report(invocation, report);
    if (failure) std::rethrow_exception(failure);
    return status_of(report);
  });
}

void print_report(const Invocation& invocation, const report::Report& report) {
  const auto text = [&] {
    if (invocation.json) return to_json(report);
    const bool advises = advice::has_advice(report);
    if (!advises && !papers::has_reproduction(report)) {
      if (invocation.csv) return to_csv(report.results);
      if (invocation.markdown) return to_markdown(report);
      return profile::has_profile(report) ? profile::text_of(report, invocation.details)
                                          : to_text(report, invocation.details);
    }
    const auto table = advises ? advice::table_of(report) : papers::table_of(report);
    if (invocation.csv) return to_csv(table);
    if (invocation.markdown) {
      return report::findings_markdown(report.results.findings) + '\n' + to_markdown(table);
    }
    const auto own = advises ? advice::text_of(report) : papers::text_of(report);
    return invocation.details ? own + '\n' + report::tables_text(report) : own;
  };
  fmt::print("{}", text());
}

}  // namespace crosskern::cli
