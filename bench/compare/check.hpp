#pragma once
// How far a result is from its reference.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace crosskern::bench {

struct Check {
  double error = 0;  ///< Relative to the largest expected value; infinite for a NaN
  bool right = true;

  void merge(const Check& other) {
    error = std::max(error, other.error);
    right = right && other.right;
  }
};

/// Infinite for a NaN, which a maximum would otherwise lose.
inline double deviation(double found, double expected) {
  const double difference = std::abs(found - expected);
  return std::isnan(difference) ? std::numeric_limits<double>::infinity() : difference;
}

inline double relative(double difference, double scale) {
  return difference == 0 ? 0 : difference / scale;
}

/// Relative to the largest expected magnitude, or to `least_scale` if that is larger.
template <class Real>
double relative_error(std::span<const Real> found, std::span<const double> expected,
                      double least_scale = 0) {
  double difference = 0;
  double scale = least_scale;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    difference = std::max(difference, deviation(found[index], expected[index]));
    scale = std::max(scale, std::abs(expected[index]));
  }
  return relative(difference, scale);
}

}  // namespace crosskern::bench
