#pragma once
// `crosskern profile`: the phases of any CUDA or OpenCL program. docs/profile.md gives the method.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/advice/model.hpp"
#include "bench/profile/command.hpp"
#include "compare/results/report.hpp"

namespace crosskern::profile {

inline constexpr const char* experiment_name = "profile";
inline constexpr std::size_t usual_runs = 16;

struct Request {
  std::vector<Command> commands;      ///< One, or two that take turns
  std::optional<std::size_t> runs{};  ///< Of each. By default `usual_runs`, or fewer of a long one
  Output first_output = Output::as_it_is;
  std::filesystem::path trace{};
  std::function<int()> take_stop_signal{};  ///< As SignalRelay takes it
};

/// Of `options` it takes `seconds`, `energy`, `host_watts`, `progress` and `folder`. No driver may
/// have started here, since that would shorten the program's own start.
report::Report profile(const Request& request, const CompareOptions& options);

/// Whether a report, new or read from a file, is one of `profile`. text_of() needs that.
bool has_profile(const report::Report& report);

std::string text_of(const report::Report& report, bool details);

/// What one of `calls` equal calls moves and computes in a saved profile. The rest is left as
/// Routine has it. Throws InputError.
advice::Routine routine_in(const std::filesystem::path& file, std::size_t calls);

}  // namespace crosskern::profile
