#include "cli/output.hpp"

#include <fmt/chrono.h>

#include <CLI/CLI.hpp>
#include <ctime>
#include <exception>
#include <nlohmann/json.hpp>

#include "crosskern/error.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"

namespace crosskern::cli {
namespace {

using Json = nlohmann::ordered_json;

void save(const std::filesystem::path& path, const Json& document) {
  if (document.value("interrupted", false) && document.value("results", Json{}).empty()) return;
  formats::OutputFile file{path};
  file.write(json_text(document));
  file.commit();
}

}  // namespace

void add_format_options(CLI::App& command, Invocation& invocation) {
  auto* const csv =
      command.add_flag("--csv", invocation.csv, "Print CSV instead of text")->excludes("--json");
  command.add_flag("--markdown", invocation.markdown, "Print Markdown instead of text")
      ->excludes("--json")
      ->excludes(csv);
}

void add_output_options(CLI::App& command, Invocation& invocation) {
  add_format_options(command, invocation);
  add_path_option(command, "--save", invocation.save, "Also write the JSON document to this file");
}

std::vector<std::filesystem::path> with_case_files(std::vector<std::filesystem::path> inputs) {
  for (std::size_t at = inputs.size(); at-- > 0;) {
    std::error_code no_folder;
    for (const auto& file : std::filesystem::directory_iterator{inputs[at], no_folder}) {
      const auto name = formats::upper_case(file.path().filename());
      if (name == "PARAMS.JSON" || name.ends_with(".NPY")) inputs.push_back(file.path());
    }
  }
  return inputs;
}

Output::Output(const Invocation& invocation, std::vector<std::filesystem::path> inputs)
    : invocation_{&invocation} {
  inputs = with_case_files(std::move(inputs));
  for (const auto& file : {invocation.save, invocation.trace}) {
    if (!file.empty()) formats::check_output(file, inputs);
  }
}

bool Output::is_text() const {
  return !invocation_->json && !invocation_->csv && !invocation_->markdown;
}

void Output::deliver(Json document) const { deliver(document, nullptr); }

void Output::deliver(Json document, const bench::Sheet& sheet) const { deliver(document, &sheet); }

void Output::deliver(Json& document, const bench::Sheet* sheet) const {
  document["command"] = invocation_->arguments;
  document["time"] = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  // Saving comes first, since printing into a closed pipe ends the command.
  std::exception_ptr failure;
  try {
    if (!invocation_->save.empty()) save(invocation_->save, document);
  } catch (const InputError&) {
    failure = std::current_exception();
  }
  if (invocation_->json) print_json(document);
  if (invocation_->csv) fmt::print("{}", to_csv(sheet ? *sheet : bench::results_sheet(document)));
  if (invocation_->markdown) {
    fmt::print("{}", sheet ? to_markdown(*sheet) : bench::results_markdown(document));
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace crosskern::cli
