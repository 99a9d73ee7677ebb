#include "bench/profile/profile.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/ending.hpp"
#include "cli/measure.hpp"
#include "cli/output.hpp"
#include "formats/sizes.hpp"

namespace crosskern::cli {
namespace {

constexpr std::size_t most_runs = 1000;

struct ProfileArguments {
  std::vector<std::string> words;
  std::optional<std::string> other;
  std::optional<std::size_t> runs;
};

Status run_profile(const ProfileArguments& arguments, const Invocation& invocation) {
  const bool prints_document = invocation.json || invocation.csv || invocation.markdown;
  profile::Request request{
      {profile::Command{arguments.words}},
      arguments.runs,
      prints_document ? profile::Output::to_standard_error : profile::Output::as_it_is,
      invocation.trace,
      take_stop_signal};
  if (arguments.other) request.commands.push_back(profile::Command::parse(*arguments.other));
  if (arguments.runs == 1 && invocation.options.energy) {
    throw InputError{"--energy repeats the command under a meter, so it cannot go with --runs 1"};
  }
  // A saved file must replace neither the program nor a file that it is given.
  std::vector<std::filesystem::path> inputs;
  for (const auto& command : request.commands) {
    for (const auto& word : command.words) {
      if (std::error_code none; std::filesystem::is_regular_file(word, none))
        inputs.emplace_back(word);
    }
  }
  return run_measurement(invocation, inputs, [&](const CompareOptions& options) {
    if (arguments.runs != 1) {
      options.progress("");
      fmt::print(stderr,
                 "crosskern: running {} up to {} times, and showing only the first run's output "
                 "(see --runs)\n",
                 arguments.other ? "each command" : "the command",
                 arguments.runs.value_or(profile::usual_runs));
    }
    return profile::profile(request, options);
  });
}

}  // namespace

void add_profile(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<ProfileArguments>();
  auto& command =
      add_command(app, invocation, "profile",
                  "Show where any CUDA or OpenCL program spends its time, unmodified",
                  [arguments, &invocation] { return run_profile(*arguments, invocation); });
  // All that follows the program's name is its own.
  command.add_option("COMMAND", arguments->words, "The program and its arguments, after --")
      ->required();
  command.positionals_at_end();
  command.preparse_callback(
      [&invocation](std::size_t) { invocation.traces_another_program = true; });
  command
      .add_option_function<std::string>(
          "--vs", [arguments](const std::string& line) { arguments->other = line; },
          "A second command to compare with, in quotes. The two take turns")
      ->type_name("'COMMAND'");
  auto* const runs =
      command
          .add_option_function<std::string>(
              "--runs",
              [arguments](const std::string& text) {
                arguments->runs = formats::parse_size(text, "--runs");
                if (arguments->runs < 1 || arguments->runs > most_runs) {
                  throw InputError{
                      fmt::format("--runs takes from 1 to {}, not '{}'", most_runs, text)};
                }
              },
              "How often to run each command; by default 4 to 16, as --seconds allows")
          ->type_name("N");
  add_seconds_option(command, invocation,
                     "After 4 runs and this many seconds, start no more; by default 60")
      .excludes(runs);
  auto* const energy =
      command.add_flag("--energy", invocation.options.energy,
                       "Also measure energy, by repeating the command for a few seconds");
  add_host_watts_option(command, invocation).needs(energy);
  add_report_options(command, invocation);
}

}  // namespace crosskern::cli
