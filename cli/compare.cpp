#include "cli/compare.hpp"

#include <CLI/CLI.hpp>
#include <memory>

#include "bench/compare/child.hpp"
#include "cli/grid_options.hpp"
#include "cli/output.hpp"

namespace crosskern::cli {
namespace {

template <class Names>
CLI::Validator one_of(const Names& names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

}  // namespace

CLI::Option& add_host_watts_option(CLI::App& command, CompareArguments& arguments) {
  return *command
              .add_option_function<double>(
                  "--host-watts", [&arguments](double watts) { arguments.host_watts = watts; },
                  "The busy host's power, for an estimate where the CPU has no meter")
              ->type_name("W");
}

void add_measuring_options(CLI::App& command, CompareArguments& arguments,
                           const std::string& scenarios) {
  command.add_option("--scenario", arguments.scenarios, scenarios)
      ->check(one_of(bench::scenario_names))
      ->allow_extra_args(false);
  command
      .add_option("--device", arguments.devices,
                  "cuda:0, opencl, cpu and so on. May repeat; by default, all")
      ->type_name("ID")
      ->allow_extra_args(false);
  command.add_option("--math", arguments.math, "Both compilers' floating-point setting")
      ->check(one_of(bench::math_names))
      ->capture_default_str();
  command.add_option("--seconds", arguments.seconds, "The time to spend on repeating samples")
      ->capture_default_str();
  auto* energy =
      command.add_flag("--energy", arguments.energy, "Meter each row for a few seconds more");
  add_host_watts_option(command, arguments).needs(energy);
}

void add_compare(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<CompareArguments>();
  const auto child = std::make_shared<std::string>();
  auto& command =
      add_command(app, invocation, "compare", "Time the workloads on every device, phase by phase",
                  [arguments, child, &invocation] {
                    if (child->empty()) return run_comparison(*arguments, invocation);
                    bench::serve_child(*child);
                    return Status::done;
                  });

  command.add_option("workload", arguments->workload, "By default, hartree and then mxdefm")
      ->check(one_of(bench::workload_names));
  auto& input = add_path_option(command, "--input", arguments->input,
                                "A density file, or the folder of a BRAMS case");
  add_grid_options(command, arguments->reading);
  command
      .add_option("--size", arguments->sizes,
                  "Synthetic: a mesh N1xN2xN3, or a grid NZxNXxNY. May repeat")
      ->allow_extra_args(false)
      ->type_name("N|AxBxC")
      ->excludes(&input);
  command.add_option("--precision", arguments->precision, "Of Hartree; by default, double")
      ->check(CLI::IsMember({"single", "double"}));
  command
      .add_option("--fft", arguments->ffts,
                  "May repeat; by default, every library, and fused on a GPU")
      ->check(CLI::IsMember({"fused", "cufft", "vkfft", "clfft", "fftw"}))
      ->allow_extra_args(false);
  command
      .add_option_function<int>(
          "--idiffk", [arguments](int closure) { arguments->closure = closure; },
          "The closure of synthetic data; by default 1, or 2 for mxdefm")
      ->check(CLI::IsMember({1, 2, 3}))
      ->excludes(&input);
  command.add_flag("--kernels", arguments->kernels, "List the device time of each kernel");
  add_measuring_options(command, *arguments, "May repeat; by default, all");
  add_output_options(command, invocation);
  command.add_option(child_option, *child)->group("");
}

}  // namespace crosskern::cli
