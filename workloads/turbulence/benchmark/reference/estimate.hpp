#pragma once
// Double-precision arithmetic that also follows how far single precision can stray from it.

#include <algorithm>
#include <cmath>
#include <limits>

namespace crosskern::reference {

/// Each operation widens the range by a float's last place: twice what correct rounding can do,
/// which leaves room for another order of evaluation. So the range is wide just where rounding is
/// amplified, as in a small difference or at a cut-off. Every operation on a NaN gives NaN.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  Estimate() = default;
  constexpr Estimate(double exact) : value{exact}, low{exact}, high{exact} {}
  Estimate(double middle, double least, double most) : value{middle}, low{least}, high{most} {}

  /// Whether `found` is in the range, or within a millionth of it. Only NaN agrees with NaN.
  [[nodiscard]] bool admits(float found) const {
    if (std::isnan(value)) return std::isnan(found);
    const double margin = 1e-6 * std::abs(value) + std::numeric_limits<float>::min();
    return found >= low - margin && found <= high + margin;
  }
};

inline constexpr Estimate not_a_number{std::numeric_limits<double>::quiet_NaN()};

inline Estimate rounded(double value, double low, double high, double places = 1) {
  const double step = places * std::numeric_limits<float>::epsilon();
  return {value, low - step * std::abs(low), high + step * std::abs(high)};
}

inline Estimate operator-(const Estimate& a) { return {-a.value, -a.high, -a.low}; }

inline Estimate operator+(const Estimate& a, const Estimate& b) {
  return rounded(a.value + b.value, a.low + b.low, a.high + b.high);
}

inline Estimate operator-(const Estimate& a, const Estimate& b) { return a + -b; }

inline Estimate operator*(const Estimate& a, const Estimate& b) {
  const double p = a.low * b.low;
  const double q = a.low * b.high;
  const double r = a.high * b.low;
  const double s = a.high * b.high;
  return rounded(a.value * b.value, std::min(std::min(p, q), std::min(r, s)),
                 std::max(std::max(p, q), std::max(r, s)));
}

inline Estimate operator/(const Estimate& a, const Estimate& b) {
  constexpr double any = std::numeric_limits<float>::max();
  if (b.low <= 0 && b.high >= 0) return {a.value / b.value, -any, any};
  return a * Estimate{1 / b.value, 1 / b.high, 1 / b.low};
}

inline Estimate square(const Estimate& a) {
  auto result = a * a;
  result.low = std::max(result.low, 0.0);
  return result;
}

inline Estimate sqrt(const Estimate& a) {
  return rounded(std::sqrt(a.value), std::sqrt(std::max(a.low, 0.0)), std::sqrt(a.high));
}

/// For a positive base and exponent. OpenCL allows its `pow` 16 places.
inline Estimate pow(const Estimate& a, double exponent) {
  return rounded(std::pow(a.value, exponent), std::pow(a.low, exponent), std::pow(a.high, exponent),
                 16);
}

inline Estimate min(const Estimate& a, const Estimate& b) {
  if (std::isunordered(a.value, b.value)) return not_a_number;
  return {std::min(a.value, b.value), std::min(a.low, b.low), std::min(a.high, b.high)};
}

inline Estimate max(const Estimate& a, const Estimate& b) { return -min(-a, -b); }

/// `a`, with a range that takes in `b` too.
inline Estimate either(const Estimate& a, const Estimate& b) {
  return {a.value, std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// A jump: `a > b ? above : otherwise`. Within rounding of it, both sides are in range.
inline Estimate if_greater(const Estimate& a, const Estimate& b, const Estimate& above,
                           const Estimate& otherwise) {
  if (std::isunordered(a.value, b.value)) return not_a_number;
  if (a.low > b.high) return above;
  if (a.high <= b.low) return otherwise;
  return a.value > b.value ? either(above, otherwise) : either(otherwise, above);
}

}  // namespace crosskern::reference
