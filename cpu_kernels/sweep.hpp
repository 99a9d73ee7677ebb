#pragma once

#include <cstdint>

#include "crosskern/kernel_arguments.hpp"

namespace crosskern::cpu_kernels {

/// Reads one word of each cache line, to push other data out of the caches.
inline void sweep(const WorkGroup& group, const volatile std::uint32_t* data) {
  const std::size_t words = 4 * group.shape.group_size.x;
  for (std::size_t at = 0; at < words; at += 16) {
    [[maybe_unused]] const std::uint32_t value = data[group.index.x * words + at];
  }
}

}  // namespace crosskern::cpu_kernels
