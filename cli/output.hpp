#pragma once
// Where a measuring command's results go: --json, --csv or --markdown, and --save.
//
//   add_output_options(command, invocation);       // Beside the command's own options
//   const Output output{invocation, inputs};       // In its action, before it measures
//   if (output.is_text()) print_tables(records);
//   output.deliver(document);

#include <filesystem>
#include <vector>

#include "compare/results/sheet.hpp"
#include "cli/command.hpp"

namespace crosskern::cli {

/// Adds --csv and --markdown.
void add_format_options(CLI::App& command, Invocation& invocation);

/// Adds those and --save.
void add_output_options(CLI::App& command, Invocation& invocation);

/// Adds the files of those among `inputs` that are the folders of turbulence cases.
std::vector<std::filesystem::path> with_case_files(std::vector<std::filesystem::path> inputs);

class Output {
 public:
  /// Throws InputError if the file to save or the trace cannot be written, or is among `inputs` or
  /// their files, or if the file to save holds anything but results.
  explicit Output(const Invocation& invocation, std::vector<std::filesystem::path> inputs = {});

  /// Whether the command is to print its own text. Otherwise it prints nothing.
  [[nodiscard]] bool is_text() const;

  /// Adds `command` and `time` to a document, saves it, and prints it in the format chosen. CSV and
  /// Markdown show its `results`. One that cannot be saved is printed before InputError is thrown.
  /// One that is `interrupted` or has no `ok` row goes beside an older file's results, and one
  /// that is `interrupted` before its first result is not saved.
  void deliver(nlohmann::ordered_json document) const;

  /// The same where CSV and Markdown are to show `sheet`.
  void deliver(nlohmann::ordered_json document, const bench::Sheet& sheet) const;

 private:
  void deliver(nlohmann::ordered_json& document, const bench::Sheet* sheet) const;

  const Invocation* invocation_;
};

}  // namespace crosskern::cli
