#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>

#include "compare/engine/load.hpp"
#include "bench/papers/paper.hpp"
#include "cli/compare.hpp"
#include "cli/long_run.hpp"
#include "cli/output.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

struct Arguments {
  Arguments() {
    compare.seconds = 6;
    compare.energy = true;
  }

  CompareArguments compare;
  std::optional<double> most_millions;

  [[nodiscard]] bool is_hartree() const { return compare.workload == "hartree"; }
};

/// Checks the arguments as `compare` does.
std::vector<bench::Task> tasks_of(const Arguments& arguments) {
  auto compare = arguments.compare;
  auto& sizes = compare.sizes;
  if (arguments.is_hartree()) {
    if (compare.precision.empty()) compare.precision = "single";
    if (sizes.empty()) sizes = {"300x300x280", "480x480x432", "630"};
  } else {
    if (compare.host_watts) throw InputError{"only hartree is metered; leave --host-watts out"};
    compare.closure = 1;
    if (sizes.empty()) sizes = {"40x50x50", "45x300x300"};
  }
  std::vector<bench::Task> tasks;
  for (const auto& task : plan_comparison(compare).tasks) {
    bench::make_problem(task);  // It refuses a grid that is too small.
    const double millions = bench::points_in(task.size) / 1e6;
    if (std::floor(millions) <= arguments.most_millions.value_or(millions)) {
      tasks.push_back(task);
    }
  }
  if (tasks.empty()) throw InputError{"--max-points leaves no size; raise it, or give a --size"};
  // The larger ones are skipped, if the smallest can run.
  const auto& least = *std::ranges::min_element(
      tasks, {}, [](const auto& task) { return bench::points_in(task.size); });
  check_size(least, *bench::make_problem(least));
  return tasks;
}

/// The CPU backend, and then the devices to offload to.
Discovery devices_for(const Arguments& arguments) {
  auto found = choose_usual_devices(arguments.compare.devices);
  std::erase_if(found.devices, [](const auto& each) { return each.dialect == Dialect::host; });
  found.devices.insert(found.devices.begin(), find_device("cpu"));
  return found;
}

void print_size(const bench::Task& task, const reproduce::Reproduction& part) {
  print_workload(task, part.description);
  for (const auto& line : part.text) fmt::print("{}\n", line);
  std::map<std::pair<bench::Outcome, std::string>, std::vector<std::string>> untimed;
  for (const auto& record : part.records) {
    if (record.ok()) continue;
    untimed[{record.outcome, record.reason}].push_back(
        fmt::format("{} ({})", record.contender, record.scenario));
  }
  for (const auto& [why, rows] : untimed) {
    const char* const verb = why.first == bench::Outcome::unsupported ? "Skipped" : "FAILED at";
    print_folded("  ", fmt::format("{} {} on {}: {}.", verb, fmt::join(task.size, "x"),
                                   fmt::join(rows, ", "), why.second));
  }
  auto warm = part.records;
  std::erase_if(warm, [](const auto& record) { return record.scenario != "warm"; });
  for (const auto& sentence : bench::energy_findings(warm)) print_folded("  ", sentence);
  std::fflush(stdout);
}

void print_key(const Arguments& arguments) {
  fmt::print("\n");
  print_folded(
      "",
      arguments.is_hartree()
          ? "Rows marked published are Silva et al.'s, on other hardware, with a meter on the "
            "whole computer; their ratios are means over 25 to 250 million points. 'x' is the "
            "CPU backend's time, or one core's energy, over the row's. J and W are the device's "
            "alone, and 'with host' adds what the processor spends meanwhile."
          : "The published figures are Bernardi et al.'s. Their CUDA alloc holds the first "
            "step's start-up, and their OpenCL total leaves the context out. Overlapping phases "
            "do not add up, so that row has only a total.");
}

Status reproduce_paper(const Arguments& arguments, const Invocation& invocation) {
  const auto tasks = tasks_of(arguments);
  const Output output{invocation};
  const bench::PrivateCaches caches;
  Progress progress;
  progress.show("looking for devices");
  const auto found = devices_for(arguments);
  const bench::ComparisonSettings settings{
      .devices = found.devices,
      .launcher = {{"/proc/self/exe", "compare", child_option}, caches.folder()},
      .budget = Milliseconds{1000 * arguments.compare.seconds / static_cast<double>(tasks.size())},
      .brief = true,
      .gauge = arguments.is_hartree() ? gauge_for(arguments.compare) : nullptr,
      .progress = [&](const std::string& step) { progress.show(step); }};
  progress.clear();
  if (output.is_text()) print_devices_compared(found);

  const auto began = bench::ProcessorTime::now();
  reproduce::Reproduction all;
  try {
    for (const auto& task : tasks) {
      auto part = arguments.is_hartree() ? reproduce::run_hartree(task, settings)
                                         : reproduce::run_mxdefm(task, settings);
      progress.clear();
      if (output.is_text()) print_size(task, part);
      all.listing.keys = part.listing.keys;
      for (const auto& line : part.listing.lines) {
        if (std::ranges::count(all.listing.lines, line) == 0) all.listing.lines.push_back(line);
      }
      all.records.insert(all.records.end(), part.records.begin(), part.records.end());
      all.compiler_flags.merge(part.compiler_flags);
    }
  } catch (...) {
    if (!stop_requested() || all.records.empty()) throw;
    progress.clear();
  }
  const auto load = bench::other_load(began, bench::ProcessorTime::now());
  auto document = results_document(found, all.compiler_flags, all.records, load);
  document["reproduction"] = all.listing.json();
  output.deliver(document, all.listing.sheet());
  if (output.is_text()) {
    print_key(arguments);
    print_load_warning(load);
  }
  const auto status = status_of(all.records);
  if (status == Status::bad_input) throw Unsupported{"no size fits here; try a smaller --size"};
  return status;
}

}  // namespace

void add_reproduce(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<Arguments>();
  auto& compare = arguments->compare;
  auto& command = add_command(
      app, invocation, "reproduce", "Rerun a paper's experiment, beside its published figures",
      [arguments, &invocation] {
        return run_stoppable([&] { return reproduce_paper(*arguments, invocation); });
      });
  command.add_option("paper", compare.workload, "Bernardi et al.'s, or Silva et al.'s")
      ->check(CLI::IsMember({"mxdefm", "hartree"}))
      ->required();
  command.add_option("--size", compare.sizes, "A mesh N1xN2xN3 or a grid NZxNXxNY. May repeat")
      ->type_name("N|AxBxC")
      ->allow_extra_args(false);
  command
      .add_option_function<double>(
          "--max-points", [arguments](double millions) { arguments->most_millions = millions; },
          "Leave out the sizes with more points")
      ->type_name("MILLIONS");
  command
      .add_option("--device", compare.devices, "May repeat; by default the first GPU on each API")
      ->type_name("ID")
      ->allow_extra_args(false);
  command.add_option("--precision", compare.precision, "Of hartree; by default, single")
      ->check(CLI::IsMember({"single", "double"}));
  command.add_option("--seconds", compare.seconds, "The time to spend on repeating samples")
      ->capture_default_str();
  auto* const unmetered = command.add_flag_callback(
      "--no-energy", [&compare] { compare.energy = false; }, "Spare hartree the metering");
  add_host_watts_option(command, compare).excludes(unmetered);
  add_output_options(command, invocation);
}

}  // namespace crosskern::cli
