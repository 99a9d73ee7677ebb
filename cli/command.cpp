#include "cli/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "compare/results/system.hpp"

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
                  "cuda:0, opencl:1, cpu and so on; cuda or opencl for that API's best")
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

std::string json_text(const nlohmann::ordered_json& document) {
  return document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

void print_json(const nlohmann::ordered_json& document) { fmt::print("{}", json_text(document)); }

void print_folded(std::string_view label, std::string_view text) {
  constexpr std::size_t width = 100;
  std::string line{label};
  std::istringstream words{std::string{text}};
  for (std::string word; words >> word; line += word) {
    if (line.size() == label.size()) continue;
    if (line.size() + 1 + word.size() <= width) {
      line += ' ';
    } else {
      fmt::print("{}\n", line);
      line.assign(label.size(), ' ');
    }
  }
  fmt::print("{}\n", line);
}

nlohmann::ordered_json run_document(const Context& context) {
  auto document = bench::document_for(context);
  document["device"] = context.device().id;
  document["context_ms"] = context.phases().context.count();
  document["phases_ms"] = bench::to_json(context.phases().host);
  return document;
}

}  // namespace crosskern::cli
