#include <CLI/CLI.hpp>
#include <memory>

#include "bench/micro/experiments.hpp"
#include "cli/measure.hpp"

namespace crosskern::cli {
namespace {

struct BenchArguments {
  std::string experiment;
  std::vector<std::string> sizes;
  micro::Selection selection;
};

Status bench(const BenchArguments& arguments, const Invocation& invocation) {
  const auto* const experiment =
      arguments.experiment.empty() ? nullptr : &micro::find_experiment(arguments.experiment);
  auto selection = arguments.selection;
  if (experiment != nullptr) {
    for (const auto& text : arguments.sizes) {
      selection.sizes.push_back(micro::parse_size(*experiment, text));
    }
  }
  return run_measurement(invocation, {}, [&](const CompareOptions& options) {
    return report::Report{micro::run(experiment, selection, options)};
  });
}

}  // namespace

void add_bench(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<BenchArguments>();
  auto& command = add_command(app, invocation, "bench",
                              "Measure each overhead by itself, on both APIs side by side",
                              [arguments, &invocation] { return bench(*arguments, invocation); });

  std::vector<std::string> names;
  for (const auto& each : micro::experiments()) names.push_back(each.name);
  auto* const experiment =
      command
          .add_option("experiment", arguments->experiment,
                      "What to measure; by default, a few sizes of every experiment")
          ->check(CLI::IsMember(names));
  const auto add_list = [&](const char* name, std::vector<std::string>& values, const char* type,
                            const char* description) {
    command.add_option(name, values, description)
        ->type_name(type)
        ->allow_extra_args(false)
        ->needs(experiment);
  };
  add_list("--size", arguments->sizes, "SIZE",
           "Bytes, as 4096 or 256MiB; for fft, a cube's edge. May repeat");
  add_list("--scenario", arguments->selection.scenarios, "NAME",
           "Measure only this scenario, such as up or down. May repeat");
  add_list("--variant", arguments->selection.variants, "NAME",
           "Measure only this variant, such as pinned. May repeat");
  add_measuring_options(command, invocation, "the first GPU through each API",
                        "at least 0.1 a row");
}

}  // namespace crosskern::cli
