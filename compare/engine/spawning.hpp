#pragma once
// What starting a process takes, and how its end is told.

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/driver_environment.hpp"

namespace crosskern::engine {

detail::Environment current_environment();

/// As "NAME=value", for those that have a value.
std::vector<std::string> variables_of(const detail::Environment& environment);

/// What execve takes. They point into `words`.
std::vector<char*> pointers_to(const std::vector<std::string>& words);

/// A status from waitpid as "exit status 1" or "signal 11 (Segmentation fault)", with the last line
/// of `log` if it has one.
std::string ending_text(int status, const std::filesystem::path& log);

}  // namespace crosskern::engine
