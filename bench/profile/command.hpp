#pragma once
// A user's command, and one run of it.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/profile/input.hpp"
#include "bench/profile/observation.hpp"
#include "bench/profile/signals.hpp"
#include "runtime/driver_environment.hpp"

namespace crosskern::profile {

struct Command {
  std::vector<std::string> words{};
  detail::Environment environment{};  ///< All of it

  /// Takes this process's environment as it is now, and any NAME=VALUE before the program.
  /// Throws InputError if no program is left, or it is not found.
  explicit Command(std::vector<std::string> given);

  /// Splits `line` as a shell does. Throws InputError for what needs a shell to run.
  static Command parse(const std::string& line);

  std::string program{};  ///< Its path, by the command's own PATH

  /// As it would be typed.
  std::string text{};
};

enum class Output { as_it_is, to_standard_error, hidden };

struct RunSettings {
  std::filesystem::path folder{};
  Output output = Output::hidden;
  std::optional<probe::Detail> detail{};  ///< With none, the program runs alone
  std::filesystem::path trace{};          ///< Where to write one, if anywhere

  SignalRelay* signals = nullptr;
};

struct Run {
  double wall_ms = 0;
  int exit_status = 0;    ///< As a shell gives it: 128 plus the number of a signal that ended it
  std::string failure{};  ///< How it ended, if not with 0, and the last that it hid
  std::optional<Observation> seen{};
};

/// Throws InputError if the program cannot be started.
Run run_once(const Command& command, RepeatedInput& input, const RunSettings& settings);

}  // namespace crosskern::profile
