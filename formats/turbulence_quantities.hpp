#pragma once
// What the arrays of a turbulence case may hold, and how a missing value is told from a real one.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace crosskern::formats {

enum class Sign { any, not_negative, positive };

struct ValueRange {
  /// The range that an atmosphere can plausibly have. A value outside it is not refused for that
  /// alone.
  float least;
  float most;
  Sign sign = Sign::any;  ///< Required wherever a routine reads the value
};

namespace quantities {

inline constexpr ValueRange wind{-150, 150};
inline constexpr ValueRange potential_temperature{100, 5000, Sign::positive};
inline constexpr ValueRange mixing_ratio{-0.01F, 0.5F};
inline constexpr ValueRange exner_perturbation{-50, 50};
inline constexpr ValueRange base_exner{10, 1200, Sign::positive};
inline constexpr ValueRange density{0, 10, Sign::positive};
inline constexpr ValueRange tke{0, 200, Sign::not_negative};
inline constexpr ValueRange tke_tendency{-0.5F, 0.5F};
inline constexpr ValueRange deformation{0, 10, Sign::not_negative};
inline constexpr ValueRange buoyancy{-0.1F, 0.1F};
inline constexpr ValueRange coefficient{0, 1e6F};
inline constexpr ValueRange inverse_length{0, 10, Sign::positive};
inline constexpr ValueRange jacobian{0, 2, Sign::positive};
inline constexpr ValueRange slope{-10, 10};
inline constexpr ValueRange tilt{-2, 2};
inline constexpr ValueRange height{-5000, 90000};
inline constexpr ValueRange floor_factor{0, 50};

}  // namespace quantities

/// Whether programs use such a number for a missing value: -9, a row of nines or eights, as -99.9
/// or 8888, a power of ten from 1e6 on, any from -900 down, or the end of a short integer type,
/// where netCDF puts its fills.
inline bool is_customary_mark(float value) {
  if (std::abs(value) < 99) return value == -9;
  constexpr std::array integer_ends{-128.F, -127.F, 255.F, 32767.F, 65535.F};
  if (value <= -900 || std::ranges::find(integer_ends, value) != integer_ends.end()) return true;
  auto digits = fmt::format("{}", std::abs(value));
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits == "1") return value >= 1e6F;
  const auto is_row_of = [&](const char* digit) {
    return digits.size() >= 2 && digits.find_first_not_of(digit) == std::string::npos;
  };
  return is_row_of("9.") || is_row_of("8.");
}

/// Whether `value` marks a missing one, in a case whose unwritten cells hold `fill`.
inline bool is_missing(float value, const ValueRange& quantity, float fill) {
  // No input comes near this size. GrADS' -9.99e8 is the least of the large marks, which include
  // 1e20, -9.99e33 and netCDF's 9.96921e36.
  if (std::abs(value) >= 9e8F) return true;
  const bool is_plausible = value >= quantity.least && value <= quantity.most;
  if (value == fill) return !is_plausible || is_customary_mark(value);
  return !is_plausible && is_customary_mark(value);
}

}  // namespace crosskern::formats
