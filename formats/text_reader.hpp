#pragma once
// A text grid, by lines and by numbers. Every failure is an InputError that gives the line.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/grid.hpp"
#include "formats/input_stream.hpp"

namespace crosskern::formats {

class TextReader {
 public:
  enum class Comments { none, hash };
  static constexpr std::size_t look_ahead_bytes = 8192;

  /// Skips a byte-order mark.
  explicit TextReader(InputStream& input, Comments comments = Comments::none);

  /// The rest of the line, without its end. `what` is what belongs there.
  std::string line(std::string_view what);

  /// The numbers that start the next line: `least` or more.
  std::vector<double> numbers(std::size_t least, std::string_view what);
  Vector3 vector(std::string_view what);

  /// Refuses the line last read.
  [[noreturn]] void refuse_line(std::string_view what) const;

  /// A number of that line, which must be whole and from `least` to 2^31 - 1.
  [[nodiscard]] std::size_t count(double number, std::size_t least, std::string_view what) const;

  /// The next word, on any line, which is not passed. It is empty at the end of the text.
  std::string_view next_word();

  /// Passes the next number, on any line, if a finite one stands there.
  std::optional<double> number();

  /// Passes the next number, and throws if there is none. `what` is what belongs there.
  double number(std::string_view what);

  /// What stands next, and where: "line 7 holds '****'".
  std::string describe_next();

  /// Announces that `count` values follow, which make up `content`. Throws if the file is too
  /// small.
  void expect_values(double count, std::string content);

  /// Reads the next of them.
  void read_values(std::span<double> values);

  /// Passes the zeros with which some writers fill the last line. Throws if another number is on
  /// that line, or if the text stops inside the last value.
  void end_values();

  /// Passes lines, unparsed, until `is_wanted` accepts the text from one's start, of which it sees
  /// `look_ahead_bytes`. Returns false at the end of the text.
  bool skip_lines_until(const std::function<bool(std::string_view)>& is_wanted);

  /// Throws if anything is left.
  void require_end();
  [[noreturn]] void refuse_surplus();

 private:
  void limit_header() const;
  void require_whole_value();

  /// Passes spaces and comments, and shows what follows.
  std::string_view skip_space();

  /// Fills `ahead_` with one value or more.
  void read_ahead();

  /// Parses the next stretch of values on several threads, up to anything that is no number.
  void read_pieces();
  [[noreturn]] void refuse_value();

  InputStream& input_;
  Comments comments_;
  std::size_t line_ = 1;
  std::size_t last_line_ = 0;
  std::string last_text_;
  std::string content_;
  double expected_ = 0;
  std::size_t values_read_ = 0;  ///< Those of `ahead_` included
  std::vector<double> ahead_;
  std::size_t taken_ = 0;
  std::size_t singly_until_ = 0;  ///< The end of a stretch that read_pieces() could not finish
};

}  // namespace crosskern::formats
