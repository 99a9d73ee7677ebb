#include "formats/number_stream.hpp"

#include <algorithm>
#include <charconv>

#include "formats/input_file.hpp"

namespace crosskern::formats {
namespace {

bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
bool is_sign(char letter) { return letter == '+' || letter == '-'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Past the end of the text lie spaces.
char at(std::string_view text, std::size_t index) {
  return index < text.size() ? text[index] : ' ';
}

std::size_t skip_digits(std::string_view text, std::size_t index) {
  while (is_digit(at(text, index))) ++index;
  return index;
}

struct Spelling {
  std::string_view mantissa;
  std::string_view exponent;  ///< With its sign, without its letter; may be empty
  std::size_t length = 0;
};

Spelling split(std::string_view text) {
  auto end = skip_digits(text, is_sign(at(text, 0)) ? 1 : 0);
  if (at(text, end) == '.') end = skip_digits(text, end + 1);
  const auto mantissa = text.substr(0, end);

  const char mark = at(text, end);
  if (mark == 'E' || mark == 'e' || mark == 'D' || mark == 'd') {
    const auto digits = end + (is_sign(at(text, end + 1)) ? 2 : 1);
    const auto last = skip_digits(text, digits);
    if (last > digits) return {mantissa, text.substr(end + 1, last - end - 1), last};
  } else if (is_sign(mark) && skip_digits(text, end + 1) == end + 4 && at(text, end + 4) != '.') {
    // Fortran drops the letter to make room for a third digit.
    return {mantissa, text.substr(end, 4), end + 4};
  }
  return {mantissa, {}, end};
}

std::optional<double> value_of(const Spelling& spelling) {
  std::string text{spelling.mantissa.substr(spelling.mantissa.starts_with('+') ? 1 : 0)};
  if (!spelling.exponent.empty()) text.append("e").append(spelling.exponent);
  double value = 0;
  const auto error = std::from_chars(text.data(), text.data() + text.size(), value).ec;
  if (error == std::errc{}) return value;
  if (error == std::errc::result_out_of_range && spelling.exponent.starts_with('-')) return 0.0;
  return std::nullopt;
}

}  // namespace

NumberStream::NumberStream(std::string_view text) : text_{text}, rest_{text} {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  advance(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::optional<double> NumberStream::next() {
  const auto spelling = split(rest_);
  const char after = at(rest_, spelling.length);
  if (!is_space(after) && !is_sign(after)) return std::nullopt;
  const auto value = value_of(spelling);
  if (value) advance(spelling.length);
  return value;
}

std::string NumberStream::describe_next() const {
  if (rest_.empty()) return "the text ends";
  const auto line = 1 + std::count(text_.begin(), rest_.begin(), '\n');
  const auto start = rest_.substr(0, 80);
  return fmt::format("line {} holds {}", line,
                     excerpt(start.substr(0, start.find_first_of(" \t\r\n"))));
}

bool NumberStream::ends_in_cut_number(std::size_t numbers_before) const {
  if (text_.empty() || is_space(text_.back())) return false;
  auto text = text_;
  const auto pop_tail = [&] {
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    const auto word = text.substr(text.find_last_of(" \t\r\n") + 1);
    text.remove_suffix(word.size());
    const auto point = word.rfind('.');
    return point == std::string_view::npos ? 0 : word.size() - point;
  };
  const auto last = pop_tail();
  const auto usual = pop_tail();
  for (std::size_t seen = 1; seen < std::min<std::size_t>(numbers_before, 100); ++seen) {
    if (pop_tail() != usual) return false;
  }
  return numbers_before > 0 && last < usual;
}

void NumberStream::advance(std::size_t count) {
  while (count < rest_.size() && is_space(rest_[count])) ++count;
  rest_.remove_prefix(count);
}

}  // namespace crosskern::formats
