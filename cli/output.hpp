#pragma once
// What the commands with outputs share.

#include <filesystem>
#include <vector>

#include "cli/command.hpp"

namespace crosskern::cli {

/// Adds --csv and --markdown.
void add_format_options(CLI::App& command, Invocation& invocation);

/// Adds the files of those among `inputs` that are the folders of turbulence cases.
std::vector<std::filesystem::path> with_case_files(std::vector<std::filesystem::path> inputs);

}  // namespace crosskern::cli
