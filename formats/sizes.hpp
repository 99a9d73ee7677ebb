#pragma once
// Sizes and counts as users type them, for every command.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace crosskern::formats {

/// Reads a number with an optional unit, as in `4096`, `1e6`, `64k`, `256 MiB` or `1.5MB`.
/// `kB`, `MB`, `GB` and `TB` are decimal. `KiB` to `TiB`, and `K` to `T` alone, are binary. Case
/// does not matter. A bare number must be whole, and one with a unit is rounded to the nearest
/// whole value. Zero is allowed, and the limit is 2^53.
/// Throws InputError, whose message starts with `what`, such as "--size".
std::size_t parse_size(std::string_view text, std::string_view what);

/// The items between commas, without spaces round them. A leading zero after a comma is refused,
/// since `1,024` is far more likely one number than two.
std::vector<std::string> split_list(std::string_view text, std::string_view what);

/// Reads each item of such a list as a size.
std::vector<std::size_t> parse_sizes(std::string_view text, std::string_view what);

/// The size in the largest binary unit that divides it, as in "256 MiB" or "1000 B".
std::string size_label(std::size_t bytes);

}  // namespace crosskern::formats
