#pragma once

#include <cstdint>

namespace crosskern::bench {

/// A value in [-1, 1) that depends on `index` alone, and that a float holds exactly.
constexpr float noise(std::uint64_t index) {
  // Two rounds of multiply and fold leave no trace of the index's regular steps.
  auto bits = (index + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40U)) * 0x1p-23F - 1;
}

}  // namespace crosskern::bench
