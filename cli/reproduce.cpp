#include <CLI/CLI.hpp>
#include <memory>

#include "bench/papers/papers.hpp"
#include "cli/measure.hpp"

namespace crosskern::cli {

void add_reproduce(CLI::App& app, Invocation& invocation) {
  struct Arguments {
    bench::WorkloadChoice choice;
    std::optional<double> most_millions;
    bool is_unmetered = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  auto& command = add_command(
      app, invocation, "reproduce", "Rerun a paper's experiment, beside its published figures",
      [arguments, &invocation] {
        return run_measurement(invocation, {}, [&](CompareOptions options) {
          options.energy = !arguments->is_unmetered;
          return papers::reproduce(arguments->choice, arguments->most_millions, std::move(options));
        });
      });
  auto& choice = arguments->choice;
  command
      .add_option("paper", choice.workload,
                  "mxdefm is Bernardi et al.'s experiment, and hartree Silva et al.'s")
      ->check(CLI::IsMember({"mxdefm", "hartree"}))
      ->required();
  command
      .add_option("--size", choice.sizes,
                  "Replace the default sizes: N1xN2xN3 for hartree, NZxNXxNY for\n"
                  "mxdefm, or N for a cube. May repeat")
      ->type_name("N|AxBxC")
      ->allow_extra_args(false);
  command
      .add_option_function<double>(
          "--max-points", [arguments](double millions) { arguments->most_millions = millions; },
          "Leave out the sizes with more than this many million points")
      ->type_name("MILLIONS");
  command
      .add_option("--precision", choice.precision, "The precision of hartree; by default, single")
      ->check(CLI::IsMember({"single", "double"}));
  auto* const unmetered = command.add_flag("--no-energy", arguments->is_unmetered,
                                           "Do not measure energy, which only hartree does");
  add_host_watts_option(command, invocation).excludes(unmetered);
  add_measuring_options(command, invocation, "the first GPU through each API", "6");
}

}  // namespace crosskern::cli
