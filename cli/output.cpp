#include "cli/output.hpp"

#include <fmt/chrono.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <exception>
#include <nlohmann/json.hpp>

#include "compare/results/result_file.hpp"
#include "crosskern/error.hpp"
#include "formats/input_file.hpp"
#include "formats/output_file.hpp"
#include "formats/output_sort.hpp"

namespace crosskern::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

bool has_measurement(const Json& document) {
  return std::ranges::any_of(document.at("results"),
                             [](const Json& row) { return row.at("status") == "ok"; });
}

/// Whether `path` holds results that a partial run must leave alone. A file that cannot be read may
/// be a newer release's.
bool must_keep(const fs::path& path, bool is_interrupted) {
  if (std::error_code missing; fs::file_size(path, missing) == 0 || missing) return false;
  try {
    const auto old = bench::read_results(path);
    return has_measurement(old.document) || (is_interrupted && !old.interrupted);
  } catch (const InputError&) {
    return true;
  }
}

/// For "run.json", the first of "run.partial.json", "run.partial-2.json" and so on that is free.
fs::path partial_name(const fs::path& path) {
  for (int count = 1;; ++count) {
    const auto mark = count == 1 ? "partial" : fmt::format("partial-{}", count);
    auto other = fs::path{path}.replace_extension(mark + path.extension().string());
    if (std::error_code missing; !fs::exists(fs::symlink_status(other, missing))) return other;
  }
}

void save(const fs::path& path, const Json& document) {
  const bool is_interrupted = document.value("interrupted", false);
  if (is_interrupted && document.at("results").empty()) return;
  const bool goes_beside =
      (is_interrupted || !has_measurement(document)) && must_keep(path, is_interrupted);
  formats::OutputFile file{goes_beside ? partial_name(path) : path};
  file.write(json_text(document));
  file.commit();
  if (!goes_beside) return;
  // Unlike fmt::print, this does not throw where standard error is the closed pipe.
  std::fprintf(stderr, "crosskern: this run %s, so %s is kept, and its rows are in %s\n",
               is_interrupted ? "was cut short" : "has no row that is ok", path.c_str(),
               file.path().c_str());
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
  formats::check_output_sort(invocation.save, formats::OutputSort::results);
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
