// The course of `compare`.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "bench/compare/comparison.hpp"
#include "compare/engine/load.hpp"
#include "bench/micro/ceiling.hpp"
#include "cli/compare.hpp"
#include "cli/long_run.hpp"
#include "cli/output.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

Status compare(const CompareArguments& arguments, const Invocation& invocation) {
  const auto plan = plan_comparison(arguments);
  std::vector<std::filesystem::path> inputs(plan.tasks.size());
  std::ranges::transform(plan.tasks, inputs.begin(), &bench::Task::input);
  const Output output{invocation, inputs};
  std::vector<std::unique_ptr<bench::Problem>> problems;
  problems.reserve(plan.tasks.size());
  for (const auto& task : plan.tasks) {
    check_size(task, *problems.emplace_back(bench::make_problem(task)));
  }

  const bench::PrivateCaches caches;
  Progress progress;
  progress.show("looking for devices");
  const auto found = choose_devices(arguments.devices);
  const bool kernels =
      arguments.kernels || plan.tasks.front().workload == bench::Workload::hartree_reduction;
  const auto tables = static_cast<double>(plan.tasks.size() * plan.scenarios.size());
  const bench::ComparisonSettings settings{
      .devices = found.devices,
      .launcher = {{"/proc/self/exe", "compare", child_option}, caches.folder()},
      .budget = Milliseconds{1000 * arguments.seconds / tables},
      .profile = kernels,
      .gauge = gauge_for(arguments),
      .progress = [&](const std::string& step) { progress.show(step); }};

  std::vector<std::unique_ptr<bench::Comparison>> comparisons;
  for (std::size_t index = 0; index < problems.size(); ++index) {
    comparisons.push_back(std::make_unique<bench::Comparison>(
        plan.tasks[index], std::move(problems[index]), settings));
    comparisons.back()->require_room(plan.scenarios);
  }

  const auto began = bench::ProcessorTime::now();
  std::vector<bench::Record> all;
  bench::CompilerFlags flags;
  micro::Ceilings ceilings{found.devices};
  const auto run = [&](bench::Comparison& comparison) {
    std::vector<bench::Record> records;
    for (const auto scenario : plan.scenarios) {
      auto rows = comparison.run(scenario);
      if (scenario == bench::Scenario::resident) ceilings.add_to(rows);
      progress.clear();
      if (output.is_text()) {
        if (all.empty()) print_devices_compared(found);
        if (records.empty()) print_workload(comparison.task(), comparison.description());
        print_scenario(scenario, rows, kernels);
        std::fflush(stdout);
      }
      records.insert(records.end(), rows.begin(), rows.end());
      all.insert(all.end(), rows.begin(), rows.end());
      flags.insert(comparison.compiler_flags().begin(), comparison.compiler_flags().end());
    }
    if (output.is_text()) print_errors(comparison.task(), records);
  };
  try {
    for (auto& comparison : comparisons) {
      run(*comparison);
      comparison.reset();
    }
  } catch (...) {
    if (!stop_requested() || all.empty()) throw;
    progress.clear();
  }
  const auto load = bench::other_load(began, bench::ProcessorTime::now());
  output.deliver(results_document(found, flags, all, load));
  if (output.is_text() && !stop_requested()) print_key(all, load);
  const auto status = status_of(all);
  if (status == Status::bad_input)
    throw Unsupported{"no contender can run this; each row says why"};
  return status;
}

}  // namespace

std::shared_ptr<bench::EnergyGauge> gauge_for(const CompareArguments& arguments) {
  if (!arguments.energy) return nullptr;
  return std::make_shared<bench::EnergyGauge>(bench::GaugeSettings{arguments.host_watts});
}

Status run_comparison(const CompareArguments& arguments, const Invocation& invocation) {
  return run_stoppable([&] { return compare(arguments, invocation); });
}

}  // namespace crosskern::cli
