#pragma once
// JSON that a user hands in, checked before a document is built from it.

#include <cstddef>
#include <filesystem>
#include <limits>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace crosskern::formats {

/// The most that a file may hold. The defaults of `levels` and `keys` suit nlohmann::ordered_json.
struct JsonLimits {
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  std::size_t bytes = std::size_t{256} << 20U;
  std::size_t rows = none;  ///< Objects in one list
  std::size_t values = 16'000'000;
  std::size_t levels = 32;  ///< Copying and printing a document recurse
  std::size_t keys = 1000;  ///< In one object, which is searched from end to end if it is ordered
};

/// The file's text, as read_text() gives it. Throws InputError unless it is valid JSON within the
/// limits, with no key twice in one object.
std::string read_json_text(const std::filesystem::path& path, const JsonLimits& limits);

/// The document of read_json_text(), with its keys in the file's order.
nlohmann::ordered_json read_json(const std::filesystem::path& path, const JsonLimits& limits);

}  // namespace crosskern::formats
