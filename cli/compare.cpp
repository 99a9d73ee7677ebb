#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>

#include "bench/workloads/plan.hpp"
#include "cli/grid_options.hpp"
#include "cli/measure.hpp"
#include "runtime/modules.hpp"

namespace crosskern::cli {
namespace {

Status run_compare(const bench::WorkloadChoice& choice, const Invocation& invocation) {
  const auto tasks = bench::plan_tasks(choice, invocation.options, data_folder());
  std::vector<std::filesystem::path> inputs;
  inputs.reserve(tasks.size());
  for (const auto& planned : tasks) inputs.push_back(planned.task.input);
  return run_measurement(invocation, inputs, [&](const CompareOptions& options) {
    return report::Report{bench::compare_workloads(tasks, options, [](const std::string& note) {
      std::fprintf(stderr, "crosskern: %s\n", note.c_str());
    })};
  });
}

}  // namespace

void add_compare(CLI::App& app, Invocation& invocation) {
  const auto choice = std::make_shared<bench::WorkloadChoice>();
  auto& command =
      add_command(app, invocation, "compare", "Time the workloads on every device, phase by phase",
                  [choice, &invocation] { return run_compare(*choice, invocation); });

  std::vector<std::string> workloads;
  for (const auto& workload : bench::workloads()) workloads.emplace_back(workload.name);
  command
      .add_option("workload", choice->workload,
                  "What to time (see below); by default, hartree and then mxdefm")
      ->check(CLI::IsMember(workloads));
  auto& input = add_path_option(command, "--input", choice->input,
                                "A density file, or the folder of a BRAMS case");
  add_grid_options(command, choice->reading);
  command
      .add_option("--size", choice->sizes,
                  "Use synthetic data of this size: N1xN2xN3 for hartree, NZxNXxNY\n"
                  "for turbulence and mxdefm, or N for a cube. May repeat")
      ->allow_extra_args(false)
      ->type_name("N|AxBxC")
      ->excludes(&input);
  command
      .add_option("--precision", choice->precision,
                  "The precision of the Hartree workloads; by default, double")
      ->check(CLI::IsMember({"single", "double"}));
  std::set<std::string> paths{"fused", "fused-same"};
  for (const auto& backend : seam::catalog()) {
    for (const auto& library : backend.ffts) paths.insert(library.name);
  }
  command
      .add_option("--fft", choice->ffts,
                  "The transforms that hartree uses. May repeat.\n"
                  "By default, every FFT library, and on a GPU fused and fused-same")
      ->check(CLI::IsMember(paths))
      ->allow_extra_args(false);
  command
      .add_option_function<int>(
          "--idiffk", [choice](int closure) { choice->closure = closure; },
          "BRAMS's choice of mixing formulas, for synthetic data.\n"
          "By default 1, or 2 for mxdefm")
      ->check(CLI::IsMember({1, 2, 3}))
      ->excludes(&input);
  command.add_flag_callback(
      "--kernels", [&invocation] { invocation.options.device_times = DeviceTimes::all; },
      "List the device time of each kernel");
  add_scenario_options(command, invocation, "all");
  add_measuring_options(command, invocation, "all GPUs and CPUs", "15");
}

}  // namespace crosskern::cli
