#pragma once
// Numbers as Fortran programs print them.

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace crosskern::formats {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

struct Number {
  double value = 0;
  std::size_t length = 0;  ///< 0 where no finite number stands
};

/// Reads `1.2E-05`, `-.8e-03`, `0.1D-05` or `0.33004-101` from the start of `text`. A sign that is
/// no part of an exponent starts the next number. A value too small for a double is zero.
Number read_number(std::string_view text);

/// Takes numbers and spaces off the start of `text`, up to the first thing that is neither.
std::vector<double> take_numbers(std::string_view& text);

inline std::vector<double> leading_numbers(std::string_view text) { return take_numbers(text); }

/// Takes a line off the start of `text`, and gives it without its line feed.
inline std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::vector<std::string_view> words(std::string_view text);

/// Whether the text seems to stop inside its last number: no space follows it, and it has fewer
/// characters after the point than the numbers before it, which all have equally many.
bool ends_in_cut_number(std::string_view text, std::size_t numbers_before);

}  // namespace crosskern::formats
