#include "formats/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <memory>
#include <optional>

#include "crosskern/error.hpp"
#include "formats/numbers.hpp"

namespace crosskern::formats {
namespace {

/// From here on, a double no longer holds every whole number.
constexpr double size_limit = 0x1p53;

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<double> unit_value(std::string_view text) {
  std::string unit;
  for (const unsigned char letter : text) unit += static_cast<char>(std::tolower(letter));
  if (unit.empty() || unit == "b") return 1;
  const auto prefix = std::string_view{"kmgt"}.find(unit.front());
  if (prefix == std::string_view::npos) return std::nullopt;
  const auto power = static_cast<double>(prefix + 1);
  unit.erase(0, 1);
  if (unit.empty() || unit == "ib") return std::pow(1024, power);
  if (unit == "b") return std::pow(1000, power);
  return std::nullopt;
}

bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

}  // namespace

std::size_t parse_size(std::string_view text, std::string_view what) {
  const auto refusal = [&](std::string_view wanted) {
    return InputError{fmt::format("{} takes {}, not '{}'", what, wanted, text)};
  };
  if (text.find(',') != std::string_view::npos) throw refusal("one number, written without commas");

  const auto typed = trimmed(text);
  const char* const last = std::to_address(typed.end());
  double number = 0;
  const auto [end, error] = std::from_chars(std::to_address(typed.begin()), last, number);
  const auto unit = unit_value(trimmed({end, last}));
  if (error != std::errc{} || !unit || !std::isfinite(number) || std::signbit(number)) {
    throw refusal("a size such as 4096, 1e6, 64k, 256MiB or 1.5MB");
  }
  const double value = number * *unit;
  if (value >= size_limit) throw refusal("a size below 2^53");
  if (*unit == 1 && value != std::round(value)) throw refusal("a whole number");
  return static_cast<std::size_t>(std::round(value));
}

std::vector<std::string> split_list(std::string_view text, std::string_view what) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(',', start), text.size());
    const auto item = trimmed(text.substr(start, end - start));
    if (start > 0 && has_leading_zero(item)) {
      throw InputError{
          fmt::format("{}: '{}' in '{}' has a leading zero. A comma separates the values of a "
                      "list, so write each number without commas",
                      what, item, text)};
    }
    items.emplace_back(item);
    start = end + 1;
  }
  return items;
}

std::vector<std::size_t> parse_sizes(std::string_view text, std::string_view what) {
  std::vector<std::size_t> sizes;
  for (const auto& item : split_list(text, what)) sizes.push_back(parse_size(item, what));
  return sizes;
}

std::string size_label(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", bytes, units.at(unit));
}

}  // namespace crosskern::formats
