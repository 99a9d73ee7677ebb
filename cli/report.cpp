#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.hpp"
#include "compare/results/page/page.hpp"
#include "compare/results/system.hpp"
#include "compare/results/table.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"
#include "formats/output_sort.hpp"

namespace crosskern::cli {
namespace {

constexpr std::size_t most_files = 26;  // The page names each by a letter.

struct ReportArguments {
  std::vector<std::string> inputs;
  std::string output;
};

Status run_report(const ReportArguments& arguments, bool json) {
  const auto& inputs = arguments.inputs;
  if (inputs.size() > most_files) {
    throw InputError{
        fmt::format("a report takes up to {} files, not {}", most_files, inputs.size())};
  }
  // As when a shell's pattern follows --output.
  if (const auto name = formats::upper_case(arguments.output);
      name.ends_with(".JSON") || name.ends_with(".JSON.GZ")) {
    formats::refuse(arguments.output,
                    "is named like a result file; give --output the name of the HTML page");
  }
  formats::check_output(arguments.output, {inputs.begin(), inputs.end()});
  formats::check_output_sort(arguments.output, formats::OutputSort::report);
  std::vector<report::ResultFile> files;
  std::size_t rows = 0;
  for (const auto& input : inputs) {
    rows += files.emplace_back(report::read_results(input)).report.results.records.size();
    if (rows > report::most_result_rows)
      formats::refuse(input, "brings the report over {} rows", report::most_result_rows);
  }
  formats::OutputFile page{arguments.output};
  page.write(report::report_page(files));
  page.commit();

  if (json) {
    fmt::print("{}", report::document_text({}, {{"output", report::to_json(arguments.output)},
                                                {"rows", report::to_json(rows)}}));
  } else {
    fmt::print("Wrote {}\n", report::printable(arguments.output));
  }
  return Status::done;
}

}  // namespace

void add_report(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<ReportArguments>();
  auto& command =
      add_command(app, invocation, "report", "Turn result files into one HTML page with charts",
                  [arguments, &invocation] { return run_report(*arguments, invocation.json); });
  command.add_option("RESULTS", arguments->inputs, "Files from --save, of one machine or several")
      ->type_name("PATH")
      ->required();
  add_path_option(command, "--output", arguments->output, "The page to write").required();
}

}  // namespace crosskern::cli
