#include "formats/text_reader.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <cstdint>
#include <future>
#include <limits>

#include "formats/input_file.hpp"
#include "formats/numbers.hpp"

namespace crosskern::formats {
namespace {

constexpr std::size_t longest_line = 65536;
constexpr std::size_t longest_number = 1024;
constexpr std::size_t piece_bytes = std::size_t{1} << 19U;
constexpr std::size_t threads = 4;

struct Piece {
  std::vector<double> values;
  std::size_t bytes = 0;
  std::size_t line_ends = 0;
  bool whole = false;  ///< No comment or damage has stopped it
};

Piece read_piece(std::string_view text) {
  auto rest = text;
  Piece piece{.values = take_numbers(rest)};
  piece.bytes = text.size() - rest.size();
  for (auto at = text.find('\n'); at < piece.bytes; at = text.find('\n', at + 1)) ++piece.line_ends;
  piece.whole = rest.empty();
  return piece;
}

}  // namespace

TextReader::TextReader(InputStream& input, Comments comments) : input_{input}, comments_{comments} {
  if (input_.peek(3).starts_with(byte_order_mark)) input_.skip(3);
}

void TextReader::limit_header() const {
  if (expected_ == 0 && (line_ > 2'000'000 || input_.offset() > std::size_t{64} << 20U)) {
    refuse(input_.path(), "is too large: it has over 64 MiB or 2,000,000 lines before its values");
  }
}

std::string TextReader::line(std::string_view what) {
  limit_header();
  const auto text = input_.peek(longest_line).substr(0, longest_line);
  if (text.empty()) refuse(input_.path(), "is truncated: line {} should hold {}", line_, what);
  const auto end = text.find('\n');
  if (end == std::string_view::npos && std::ranges::count(text, '\r') > 1) {
    refuse(input_.path(), "ends its lines with a carriage return alone; save it with LF or CR LF");
  }
  last_line_ = line_;
  last_text_ = text.substr(0, end);
  if (last_text_.size() == longest_line) refuse_line(what);
  input_.skip(last_text_.size());
  if (end != std::string_view::npos) {
    input_.skip(1);
    ++line_;
  }
  if (last_text_.ends_with('\r')) last_text_.pop_back();
  return last_text_;
}

std::vector<double> TextReader::numbers(std::size_t least, std::string_view what) {
  auto values = leading_numbers(line(what));
  if (values.size() < least) refuse_line(what);
  return values;
}

Vector3 TextReader::vector(std::string_view what) {
  const auto values = numbers(3, what);
  return {values[0], values[1], values[2]};
}

void TextReader::refuse_line(std::string_view what) const {
  refuse(input_.path(), "line {} should hold {}, but holds {}", last_line_, what,
         excerpt(fmt::to_string(fmt::join(words(last_text_), " "))));
}

std::size_t TextReader::count(double number, std::size_t least, std::string_view what) const {
  constexpr auto most = std::numeric_limits<std::int32_t>::max();
  if (number < static_cast<double>(least) || number > most || number != std::trunc(number)) {
    refuse(input_.path(), "line {} gives {} as {}, which must be a whole number from {} to {}",
           last_line_, number, what, least, most);
  }
  return static_cast<std::size_t>(number);
}

std::string_view TextReader::skip_space() {
  for (bool comment = false;;) {
    limit_header();
    const auto text = input_.peek(2 * longest_number);
    const auto span = std::min(text.size(), longest_number);
    std::size_t at = 0;
    for (; at < span; ++at) {
      if (text[at] == '\n') {
        ++line_;
        comment = false;
      } else if (!is_space(text[at]) && !comment) {
        if (text[at] != '#' || comments_ == Comments::none) break;
        comment = true;
      }
    }
    input_.skip(at);
    if (at < longest_number) return text.substr(at, longest_number);
  }
}

std::string_view TextReader::next_word() {
  const auto text = skip_space();
  return {text.begin(), std::find_if(text.begin(), text.end(), is_space)};
}

std::optional<double> TextReader::number() {
  const auto [value, length] = read_number(skip_space());
  if (length == 0 || length == longest_number) return std::nullopt;
  input_.skip(length);
  last_line_ = line_;
  return value;
}

double TextReader::number(std::string_view what) {
  if (const auto value = number()) return *value;
  refuse(input_.path(), "{} where {} belongs", describe_next(), what);
}

std::string TextReader::describe_next() {
  const auto word = next_word();
  if (word.empty()) return fmt::format("the text ends at line {}", line_);
  return fmt::format("line {} holds {}", line_, excerpt(word));
}

void TextReader::expect_values(double count, std::string content) {
  // Each value but the first takes a digit and a space or a sign at the least.
  input_.require_room(static_cast<double>(input_.offset()) + 2 * count - 1, content);
  expected_ = count;
  values_read_ = 0;
  content_ = std::move(content);
}

void TextReader::read_values(std::span<double> values) {
  while (!values.empty()) {
    if (taken_ == ahead_.size()) read_ahead();
    const auto count = std::min(ahead_.size() - taken_, values.size());
    std::copy_n(&ahead_[taken_], count, values.begin());
    taken_ += count;
    values = values.subspan(count);
  }
}

void TextReader::read_ahead() {
  ahead_.clear();
  taken_ = 0;
  if (input_.offset() >= singly_until_) read_pieces();
  if (ahead_.empty()) {
    const auto value = number();
    if (!value) refuse_value();
    ahead_.push_back(*value);
  }
  values_read_ += ahead_.size();
}

void TextReader::read_pieces() {
  // A value takes two bytes or more, so this stops short of the last one.
  const auto before_last = static_cast<std::size_t>(expected_) - values_read_ - 1;
  const auto bytes = std::min(2 * before_last, threads * piece_bytes);
  auto text = input_.peek(bytes).substr(0, bytes);
  const auto end = input_.offset() + text.size();

  std::vector<std::future<Piece>> pieces;
  while (pieces.size() < threads) {
    const auto space = text.substr(0, piece_bytes).find_last_of(" \t\n");
    if (space == std::string_view::npos) break;
    const auto policy =
        pieces.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
    pieces.push_back(std::async(policy, read_piece, text.substr(0, space + 1)));
    text.remove_prefix(space + 1);
  }
  bool whole = false;
  for (auto& future : pieces) {
    const auto piece = future.get();
    ahead_.insert(ahead_.end(), piece.values.begin(), piece.values.end());
    input_.skip(piece.bytes);
    line_ += piece.line_ends;
    whole = piece.whole;
    if (!whole) break;
  }
  if (!whole) singly_until_ = end;
}

void TextReader::refuse_value() {
  if (next_word().empty()) {
    refuse(input_.path(), "is truncated at line {}: it has {} values, but {} takes {:.15g}", line_,
           values_read_, content_, expected_);
  }
  refuse(input_.path(), "{}, which is not a finite number, as value {} of {:.15g}", describe_next(),
         values_read_ + 1, expected_);
}

void TextReader::require_whole_value() {
  if (!input_.peek(1).empty() || !ends_in_cut_number(input_.behind(), values_read_ - 1)) return;
  refuse(input_.path(),
         "seems truncated at line {}: its last number is shorter than the others; if it is whole, "
         "add a line end",
         line_);
}

void TextReader::end_values() {
  require_whole_value();
  constexpr std::size_t most_zeros = 9;  // The longest lines, those of VASP's CHG, have ten values
  const auto text = input_.peek(longest_number).substr(0, longest_number);
  const auto line = text.substr(0, text.find('\n'));
  auto rest = line;
  const auto padding = take_numbers(rest);
  if (padding.size() > most_zeros || std::ranges::count(padding, 0.0) != std::ssize(padding)) {
    refuse_surplus();
  }
  input_.skip(line.size() - rest.size());
}

bool TextReader::skip_lines_until(const std::function<bool(std::string_view)>& is_wanted) {
  for (bool at_start = true;;) {
    limit_header();
    const auto text = input_.peek(look_ahead_bytes);
    if (text.empty()) return false;
    if (at_start && is_wanted(text.substr(0, look_ahead_bytes))) return true;
    const auto end = text.find('\n');
    at_start = end != std::string_view::npos;
    input_.skip(at_start ? end + 1 : text.size());
    if (at_start) ++line_;
  }
}

void TextReader::require_end() {
  if (!next_word().empty()) refuse_surplus();
}

void TextReader::refuse_surplus() {
  refuse(input_.path(), "is too long: {} after the last value of {}", describe_next(), content_);
}

}  // namespace crosskern::formats
