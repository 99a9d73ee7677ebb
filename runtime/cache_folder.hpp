#pragma once
// The cache's folder: where it is, which files are ours, and how large it may grow.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace crosskern::detail::cache_folder {

/// Throws InputError for a bad bound on the size.
void check_settings();

/// Makes the folder if need be.
bool is_writable();

/// Marks the entry as used. Nothing where it is missing, or where another user could have made it.
std::optional<std::string> read(const std::string& key);

/// Writes, renames, and drops the least recently used entries past the bound.
void write(const std::string& key, std::string_view content);

}  // namespace crosskern::detail::cache_folder
