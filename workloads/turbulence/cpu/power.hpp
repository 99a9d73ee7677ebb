#pragma once
// The formulas' POWER on the host. The C library's would keep their loops from vectorising.

#include <bit>
#include <cstdint>

#include "workloads/dialect.h"

#define POWER(x, y) power_near_seven_halves(x, y)

namespace crosskern::cpu_kernels {

/// x to the power y, for a y within 0.002 of 3.5, as c_p / R_d is. It is within three places for
/// any normal result. What is left beside x^3.5 is so near 1 that a rough logarithm serves.
FORMULA float power_near_seven_halves(float x, float y) {
  // x is 2^exponent (1 + t), with t from -1/3 to 1/3.
  constexpr std::uint32_t two_thirds = 0x3f2aaaabU;
  constexpr std::uint32_t fraction = 0x7fffffU;
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(x) - two_thirds;
  const auto exponent = static_cast<float>(static_cast<std::int32_t>(bits) >> 23);
  const float t = std::bit_cast<float>((bits & fraction) + two_thirds) - 1.0F;
  const float series =
      t * (1 + t * (-1.0F / 2 +
                    t * (1.0F / 3 +
                         t * (-1.0F / 4 + t * (1.0F / 5 + t * (-1.0F / 6 + t * (1.0F / 7)))))));
  const float small = (y - 3.5F) * (0.6931472F * exponent + series);
  return x * x * x * ROOT(x) *
         (1 + small * (1 + small * (0.5F + small * (1.0F / 6 + small * (1.0F / 24)))));
}

}  // namespace crosskern::cpu_kernels
