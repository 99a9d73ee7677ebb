#include "compare/results/diff/diff.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/output.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

struct Side {
  std::string first;
  std::vector<std::string> repeats;

  [[nodiscard]] std::vector<report::ResultFile> read() const {
    std::vector<std::filesystem::path> paths{first};
    paths.insert(paths.end(), repeats.begin(), repeats.end());
    return report::read_runs(paths);
  }
};

struct DiffArguments {
  Side before;
  Side after;
  report::Gate gate;
};

Status run_diff(const DiffArguments& arguments, const Invocation& invocation) {
  if (const double percent = arguments.gate.threshold_percent; !(percent >= 0 && percent <= 1e6)) {
    throw InputError{fmt::format("--threshold takes 0 to 1000000, not {}", percent)};
  }
  const auto before = arguments.before.read();
  const auto after = arguments.after.read();
  const auto diff = report::diff(before, after, arguments.gate);
  if (invocation.json) {
    fmt::print("{}", to_json(diff, after.front(), invocation.arguments));
  } else if (invocation.csv) {
    fmt::print("{}", to_csv(rows_table(diff)));
  } else {
    fmt::print("{}", invocation.markdown ? to_markdown(diff) : to_text(diff, invocation.details));
  }
  return diff.passed() ? Status::done : Status::wrong_result;
}

}  // namespace

void add_diff(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<DiffArguments>();
  auto& [before, after, gate] = *arguments;
  auto& command =
      add_command(app, invocation, "diff", "Say what got faster or slower between two result files",
                  [arguments, &invocation] { return run_diff(*arguments, invocation); });
  add_path_option(command, "OLD", before.first, "The earlier results").required();
  add_path_option(command, "NEW", after.first, "The later results").required();
  command.add_option("--old", before.repeats, "More result files, from repeats of the earlier run")
      ->type_name("PATH");
  command.add_option("--new", after.repeats, "More result files, from repeats of the later run")
      ->type_name("PATH");
  command
      .add_option("--threshold", gate.threshold_percent,
                  "Exit with status 1 if a row slows down by more than this")
      ->type_name("PERCENT")
      ->capture_default_str();
  command.add_flag("--strict", gate.strict,
                   "Fail if a median passes the threshold, even if noise may explain it");
  command.add_flag("--allow-missing", gate.allows_missing,
                   "Do not fail if a row is missing or has become unsupported");
  command.add_flag("--details", invocation.details, "List every row, not only those that changed");
  add_format_options(command, invocation);
}

}  // namespace crosskern::cli
