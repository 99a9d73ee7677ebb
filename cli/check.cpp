#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "bench/check/run.hpp"
#include "cli/ending.hpp"
#include "cli/measure.hpp"
#include "compare/engine/devices.hpp"
#include "compare/engine/options.hpp"
#include "compare/results/system.hpp"
#include "compare/results/table.hpp"

namespace crosskern::cli {
namespace {

std::string check_document(const Discovery& found, const std::vector<check::Line>& lines) {
  report::Table checks{{"device", "name", "status", "reason"}};
  for (const auto& line : lines)
    checks.rows.push_back({line.device, line.name, std::string{name(line.outcome)}, line.reason});
  report::Table absent{{"backend", "reason"}};
  for (const auto& each : found.unavailable) absent.rows.push_back({each.backend, each.reason});
  return report::document_text(
      found.devices, {{"findings", report::json_text(check::findings_of(found.devices, lines))},
                      {"checks", to_json(checks)},
                      {"unavailable", to_json(absent)}});
}

std::string check_text(const Discovery& found, const std::vector<check::Line>& lines) {
  std::string text;
  for (const auto& finding : check::findings_of(found.devices, lines))
    text += report::folded("", finding);
  for (const auto& each : found.unavailable)
    text += report::folded("", fmt::format("{} was not checked: {}", each.backend, each.reason));
  text += '\n';
  for (const auto& line : lines) {
    text +=
        fmt::format("{:<10}{:<13}{}{}{}\n", line.device, name(line.outcome), line.name,
                    line.reason.empty() ? "" : ": ", line.reason.substr(0, line.reason.find('\n')));
  }
  return text;
}

Status run_check(const Invocation& invocation, const std::string& only) {
  engine::check_options(invocation.options);
  return run_stoppable([&] {
    std::vector<check::Line> lines;
    std::string output;
    in_run_folder(invocation, [&](const CompareOptions& options) {
      const auto found = engine::choose_devices(options.devices);
      auto done = check::run_checks(found.devices, data_folder(), only, options);
      if (!done) return;
      lines = *std::move(done);
      output = (invocation.json ? check_document : check_text)(found, lines);
    });
    fmt::print("{}", output);
    const auto any = [&](Outcome outcome) {
      return std::ranges::count(lines, outcome, &check::Line::outcome) > 0;
    };
    if (any(Outcome::wrong)) return Status::wrong_result;
    return any(Outcome::error) ? Status::device_failure : Status::done;
  });
}

}  // namespace

void add_check(CLI::App& app, Invocation& invocation) {
  const auto only = std::make_shared<std::string>();
  auto& command = add_command(app, invocation, "check",
                              "Check that crosskern computes right results on each device",
                              [only, &invocation] { return run_check(invocation, *only); });
  add_worker_options(command, invocation, "every GPU and CPU");
  command
      .add_option("--only", *only,
                  "Run only the checks with this text in their name, such as fused")
      ->type_name("TEXT");
}

}  // namespace crosskern::cli
