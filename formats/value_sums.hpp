#pragma once
// One pass over a grid's values, and the kinds of field that it reveals.

#include <algorithm>
#include <cmath>
#include <limits>

namespace crosskern::formats {

struct ValueSums {
  double total = 0;
  double squares = 0;
  double signed_squares = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  [[nodiscard]] double largest_magnitude() const { return std::max(most, -least); }

  /// Whether the values have lobes of both signs, and their square integrates to 1.
  [[nodiscard]] bool is_normalised_orbital(double voxel) const {
    return std::abs(squares * voxel - 1) < 0.02 && std::abs(signed_squares) < 0.99 * squares;
  }

  /// Whether the values lie from 0 to 1 and pass the electron gas's 1/2, as an ELF's do.
  [[nodiscard]] bool has_elf_range() const { return least >= 0 && most > 0.5 && most <= 1; }
};

template <class Values>
ValueSums sums_of(const Values& values) {
  ValueSums sums;
  for (const double value : values) {
    sums.total += value;
    sums.squares += value * value;
    sums.signed_squares += value * std::abs(value);
    sums.least = std::min(sums.least, value);
    sums.most = std::max(sums.most, value);
  }
  return sums;
}

inline constexpr const char* elf_range_warning =
    "its values lie from 0 to 1 and do not fit its atoms, like a localisation function's (ELF); "
    "solving it as a density";

}  // namespace crosskern::formats
