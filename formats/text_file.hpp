#pragma once
// The whole text of a file that a user wrote or edited.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace crosskern::formats {

/// Reads UTF-8, or UTF-16 with a byte-order mark, plain or compressed, and returns UTF-8 with no
/// such mark. Throws InputError for a file that is unreadable, empty or over `most_bytes`, or that
/// holds a zero byte.
///
/// `inspect` sees the text first, piece by piece, and may throw. A UTF-8 file is not held in memory
/// until it has passed.
std::string read_text(const std::filesystem::path& path, std::size_t most_bytes,
                      const std::function<void(std::string_view)>& inspect = {});

}  // namespace crosskern::formats
