#include "cli/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/output.hpp"
#include "compare/results/system.hpp"
#include "compare/results/table.hpp"
#include "formats/input_file.hpp"

namespace crosskern::cli {

CLI::App& add_command(CLI::App& parent, Invocation& invocation, const std::string& name,
                      const std::string& description, Action action) {
  auto& command = *parent.add_subcommand(name, description);
  command.add_flag("--json", invocation.json, "Print one JSON document instead of text");
  command.callback([&invocation, action = std::move(action)] { invocation.action = action; });
  return command;
}

void add_device_option(CLI::App& command, std::string& selector) {
  command
      .add_option("--device", selector,
                  "The device, such as cuda:0, opencl:1 or cpu.\n"
                  "cuda or opencl alone means that API's best device")
      ->type_name("ID");
}

CLI::Option& add_path_option(CLI::App& command, const std::string& name, std::string& path,
                             const std::string& description) {
  // An unset shell variable must not pass for the current folder, or for no output.
  return *command.add_option(name, path, description)
              ->type_name("PATH")
              ->check(
                  [](const std::string& text) { return text.empty() ? "the path is empty" : ""; });
}

void print_json(const nlohmann::ordered_json& document) {
  fmt::print("{}", report::json_text(document));
}

void print_folded(std::string_view label, std::string_view text) {
  fmt::print("{}", report::folded(label, text));
}

void add_format_options(CLI::App& command, Invocation& invocation) {
  auto* const csv =
      command.add_flag("--csv", invocation.csv, "Print CSV instead of text")->excludes("--json");
  command.add_flag("--markdown", invocation.markdown, "Print Markdown instead of text")
      ->excludes("--json")
      ->excludes(csv);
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

std::filesystem::path data_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "share/crosskern";
}

nlohmann::ordered_json run_document(const Context& context) {
  auto document = report::document_for(context);
  document["device"] = context.device().id;
  document["context_ms"] = context.phases().context.count();
  document["phases_ms"] = report::phases_json(context.phases().host);
  return document;
}

}  // namespace crosskern::cli
