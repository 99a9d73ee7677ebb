#pragma once
// What the commands share. Each has one add_<name>(), which main() calls.

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace crosskern::cli {

/// The exit status. main() derives the last two from the exception that ends a command.
enum class Status { done = 0, wrong_result = 1, bad_input = 2, device_failure = 3 };

using Action = std::function<Status()>;

/// What parsing the command line leaves behind.
struct Invocation {
  bool json = false;
  Action action;
};

/// Adds a subcommand that takes --json, and returns it for further options. If it is chosen,
/// `action` runs once the whole line is parsed, so it should own the variables of those options.
CLI::App& add_command(CLI::App& parent, Invocation& invocation, const std::string& name,
                      const std::string& description, Action action);

/// Adds --device, for a command that runs on one device.
void add_device_option(CLI::App& command, std::string& selector);

/// Prints the run's one document. Bytes that are not UTF-8 become U+FFFD.
void print_json(const nlohmann::ordered_json& document);

/// Prints `label`, then `text` folded at spaces into the columns from there to 100.
void print_folded(std::string_view label, std::string_view text);

void add_devices(CLI::App& app, Invocation& invocation);
void add_compare(CLI::App& app, Invocation& invocation);
void add_hartree(CLI::App& app, Invocation& invocation);
void add_turbulence(CLI::App& app, Invocation& invocation);
void add_cache(CLI::App& app, Invocation& invocation);

}  // namespace crosskern::cli
