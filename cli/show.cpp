#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/measure.hpp"
#include "cli/output.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/system.hpp"
#include "formats/input_file.hpp"

namespace crosskern::cli {
namespace {

Status show(const std::string& path, const Invocation& invocation) {
  const auto file = report::read_results(path);
  if (invocation.json) {
    // A report has no place for what a later version adds to a row.
    fmt::print("{}", report::json_text(*file.document));
  } else {
    formats::naming(path, [&] { print_report(invocation, file.report); });
  }
  return Status::done;
}

}  // namespace

void add_show(CLI::App& app, Invocation& invocation) {
  const auto path = std::make_shared<std::string>();
  auto& command =
      add_command(app, invocation, "show", "Print the findings and tables of a saved result file",
                  [path, &invocation] { return show(*path, invocation); });
  add_path_option(command, "FILE", *path, "A file from --save").required();
  command.add_flag("--details", invocation.details, "Print every table");
  add_format_options(command, invocation);
}

}  // namespace crosskern::cli
