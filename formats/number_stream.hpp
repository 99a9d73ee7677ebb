#pragma once
// Numbers as Fortran programs print them.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace crosskern::formats {

/// Reads `1.2E-05`, `-.8e-03`, `0.1D-05` and `0.33004-101`, any number to a line. A sign that is no
/// part of an exponent starts the next number. A byte-order mark is skipped.
class NumberStream {
 public:
  explicit NumberStream(std::string_view text);

  /// Nothing at the end of the text, or where no finite number stands; the stream then stays put.
  /// A value too small for a double is zero.
  std::optional<double> next();

  /// The bytes left, from the next number on.
  [[nodiscard]] std::size_t remaining() const { return rest_.size(); }

  /// What stands next, and where: "line 7 holds '****'".
  [[nodiscard]] std::string describe_next() const;

  /// Whether the text seems to stop inside its last number: no space follows it, and it has fewer
  /// characters after the point than the numbers before it, which all have equally many.
  [[nodiscard]] bool ends_in_cut_number(std::size_t numbers_before) const;

 private:
  void advance(std::size_t count);

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace crosskern::formats
