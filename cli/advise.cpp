#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "bench/advice/advice.hpp"
#include "bench/profile/profile.hpp"
#include "cli/measure.hpp"
#include "formats/sizes.hpp"

namespace crosskern::cli {
namespace {

struct AdviseArguments {
  advice::Routine routine;
  std::string results;
  std::string profile;
  const CLI::App* command = nullptr;
};

/// What the options leave open comes from the profile.
advice::Routine routine_of(const AdviseArguments& arguments) {
  const auto is_given = [&](const char* option) { return arguments.command->count(option) > 0; };
  auto routine = arguments.routine;
  if (arguments.profile.empty()) {
    for (const char* option : {"--up", "--down", "--calls"}) {
      if (!is_given(option)) throw InputError{fmt::format("{} is required (see --help)", option)};
    }
    return routine;
  }
  const auto seen = profile::routine_in(arguments.profile, routine.calls);
  if (!is_given("--up")) routine.up.bytes = seen.up.bytes;
  if (!is_given("--down")) routine.down.bytes = seen.down.bytes;
  if (!is_given("--up-arrays")) routine.up.arrays = seen.up.arrays;
  if (!is_given("--down-arrays")) routine.down.arrays = seen.down.arrays;
  if (!is_given("--device-ms") && !is_given("--touched")) routine.device_ms = seen.device_ms;
  return routine;
}

Status advise(const AdviseArguments& arguments, const Invocation& invocation) {
  const auto routine = routine_of(arguments);
  const auto& results = arguments.results;
  if (!routine.device_ms && routine.touched_bytes == 0) {
    throw InputError{"advise needs --device-ms, or --touched with more than 0 bytes"};
  }
  return run_measurement(
      invocation, {results, arguments.profile}, [&](const CompareOptions& options) {
        return results.empty() ? advice::advise_from_measurements(routine, options)
                               : advice::advise_from_file(routine, results, options.devices);
      });
}

/// Unlike CLI::Range, it refuses NaN and words its own message.
CLI::Validator between(double least, double most, const std::string& wanted) {
  return {[=](const std::string& text) {
            double value = 0;
            const bool fits =
                CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
            return fits ? "" : fmt::format("takes {}, not '{}'", wanted, text);
          },
          ""};
}

/// Adds an option that takes a size from `least` to 1e15.
template <class Number>
CLI::Option* add_size(CLI::App& command, const std::string& name, Number& number, std::size_t least,
                      const std::string& description) {
  const auto store = [name, least, &number](const std::string& text) {
    const auto size = formats::parse_size(text, name);
    if (size < least || static_cast<double>(size) > 1e15) {
      throw InputError{fmt::format("{} takes from {} to 1e15, not '{}'", name, least, text)};
    }
    number = static_cast<Number>(size);
  };
  return command.add_option_function<std::string>(name, store, description);
}

CLI::Option* add_count(CLI::App& command, const std::string& name, std::size_t& count,
                       const std::string& description) {
  return add_size(command, name, count, 1, description)->type_name("N");
}

CLI::Option* add_bytes(CLI::App& command, const std::string& name, double& bytes,
                       const std::string& description) {
  return add_size(command, name, bytes, 0, description)->type_name("BYTES");
}

}  // namespace

void add_advise(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<AdviseArguments>();
  auto& routine = arguments->routine;
  auto& command = add_command(app, invocation, "advise",
                              "Predict whether offloading a routine pays, on each API",
                              [arguments, &invocation] { return advise(*arguments, invocation); });

  const auto time = between(1e-6, 1e12, "milliseconds from 1e-6 to 1e12");
  add_bytes(command, "--up", routine.up.bytes,
            "Bytes that a call copies to the device, as 4096, 1.5MB or 64MiB");
  add_bytes(command, "--down", routine.down.bytes, "Bytes that a call copies back to the host");
  add_count(command, "--up-arrays", routine.up.arrays,
            "How many equal arrays hold the bytes of --up; by default 1");
  add_count(command, "--down-arrays", routine.down.arrays, "The same for --down");
  command.add_option("--cpu-ms", routine.cpu_ms, "A call's time on the CPU, in milliseconds")
      ->check(time)
      ->required();
  auto* const device_time =
      command
          .add_option_function<double>(
              "--device-ms", [&routine](double ms) { routine.device_ms = ms; },
              "A call's kernel time on the device, in milliseconds")
          ->check(time);
  add_bytes(command, "--touched", routine.touched_bytes,
            "Bytes that a call's kernels read and write, to estimate their time")
      ->excludes(device_time);
  add_count(command, "--calls", routine.calls, "The number of calls in a run");
  command
      .add_option_function<double>(
          "--share", [&routine](double share) { routine.share = share; },
          "The routine's fraction of the whole run's time, as 0.04 for 4%")
      ->check(between(1e-12, 1, "a fraction above 0 and up to 1, as 0.04 for 4%"));
  arguments->command = &command;
  add_path_option(command, "--profile", arguments->profile,
                  "Take the bytes and the kernel time from a file that profile saved");
  add_path_option(command, "--results", arguments->results,
                  "Use a file that bench or advise saved, and measure nothing");
  add_measuring_options(command, invocation, "the first GPU through each API",
                        "about 0.1 for each row");
}

}  // namespace crosskern::cli
