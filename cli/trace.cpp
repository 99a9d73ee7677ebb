#include "cli/trace.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <cstring>

#include "cli/output.hpp"
#include "crosskern/error.hpp"
#include "crosskern/trace.hpp"
#include "formats/output_file.hpp"
#include "formats/output_sort.hpp"
#include "runtime/trace/recorder.hpp"
#include "runtime/trace/session.hpp"

namespace crosskern::cli {
namespace {

namespace fs = std::filesystem;

/// The command's other files need not exist yet.
void check_apart(const fs::path& file, const CLI::App& command, const Invocation& invocation,
                 const char* source) {
  const auto resolved = [](const fs::path& path) {
    std::error_code error;
    const auto whole = fs::weakly_canonical(fs::absolute(path), error);
    return error ? path : whole;
  };
  auto others = invocation.further_inputs ? invocation.further_inputs() : std::vector<fs::path>{};
  for (const auto* const option : command.get_options()) {
    if (option->check_lname("trace") || !option->get_type_name().starts_with("PATH")) continue;
    for (const auto& other : option->results()) {
      if (resolved(other) == resolved(file)) {
        throw InputError{fmt::format("{} and {} both name {}", source, option->get_name(), other)};
      }
      others.emplace_back(other);
    }
  }
  try {
    formats::check_output(file, with_case_files(others));
    formats::check_output_sort(file, formats::OutputSort::trace);
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}: {}", source, error.what())};
  }
}

}  // namespace

void add_trace_option(CLI::App& command) {
  command
      .add_option("--trace", "Write a timeline of host and device, for the Perfetto trace viewer")
      ->type_name("PATH");
}

Status run_traced(const CLI::App& app, Invocation& invocation) {
  const auto& action = invocation.action;
  const auto& command = *app.get_subcommands().front();
  const auto* const option = command.get_option_no_throw("--trace");
  if (option == nullptr) return action();
  auto& file = invocation.trace;
  if (option->empty()) {
    // The library starts this one. A name with %p in it is new.
    const char* const pattern = std::getenv(detail::trace_variable);
    if (invocation.traces_another_program) return action();
    if (pattern != nullptr && std::strstr(pattern, "%p") == nullptr) file = pattern;
    if (!file.empty()) check_apart(file, command, invocation, detail::trace_variable);
    return action();
  }
  file = option->as<std::string>();
  if (!file.empty()) check_apart(file, command, invocation, "--trace");
  if (invocation.traces_another_program && !file.empty()) return action();
  Trace trace{file};
  auto status = Status::done;
  try {
    status = action();
  } catch (const InputError&) {
    detail::current_recorder()->discard();
    throw;
  }
  trace.finish();
  return status;
}

}  // namespace crosskern::cli
