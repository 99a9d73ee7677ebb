#pragma once
// Seeded times that vary between processes, in the ways that real ones do.

#include <array>
#include <cmath>
#include <numbers>
#include <ostream>
#include <vector>

#include "crosskern/results.hpp"
#include "tests/support/random.hpp"

namespace crosskern::test {

enum class Shape { normal, skewed, bimodal, outliers };
inline constexpr std::array shapes{Shape::normal, Shape::skewed, Shape::bimodal, Shape::outliers};

inline void PrintTo(Shape shape, std::ostream* out) {
  constexpr std::array names{"normal", "skewed", "bimodal", "outliers"};
  *out << names.at(static_cast<std::size_t>(shape));
}

class Noise : public Random {
 public:
  using Random::Random;

  double exponential() { return -std::log(1 - real(0, 1)); }

  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(real(0, 2 * std::numbers::pi));
  }

  /// The logarithm of a factor, with a standard deviation of about `spread`. Outliers come on top:
  /// one value in 50 is three times as large.
  double offset(Shape shape, double spread) {
    if (shape == Shape::skewed) return spread * (exponential() - std::numbers::ln2);
    const double usual = spread * normal();
    if (shape == Shape::bimodal) return 0.4 * usual + (real(0, 1) < 0.3 ? 2 * spread : 0);
    return usual + (shape == Shape::outliers && real(0, 1) < 0.02 ? std::log(3) : 0);
  }

  std::vector<double> offsets(Shape shape, double spread, std::size_t count) {
    std::vector<double> all(count);
    for (auto& value : all) value = offset(shape, spread);
    return all;
  }

  /// One process for each offset, whose samples lie round `ms` by `jitter`.
  Samples samples(double ms, const std::vector<double>& process_offsets, double jitter) {
    Samples all;
    for (const double process_offset : process_offsets) {
      auto& turn = all.emplace_back(Turn{all.size(), std::vector<double>(3)});
      for (auto& time : turn.ms) time = ms * std::exp(process_offset + jitter * normal());
    }
    return all;
  }
};

/// One process for each time.
inline Samples processes(const std::vector<double>& times) {
  Samples all;
  for (const double ms : times) all.push_back({all.size(), {ms}});
  return all;
}

inline Samples scaled(Samples samples, double factor) {
  for (auto& turn : samples) {
    for (auto& ms : turn.ms) ms *= factor;
  }
  return samples;
}

}  // namespace crosskern::test
