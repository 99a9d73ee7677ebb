#pragma once

#include <cstddef>
#include <vector>

#include "workloads/benchmark/noise.hpp"

namespace crosskern::native {

/// Calls `write(offset, data, bytes)` until `bytes` are filled with values that are ordinary
/// numbers whether they are read as floats or as doubles.
template <class Write>
void write_noise(std::size_t bytes, Write write) {
  std::vector<float> piece(std::min(bytes / sizeof(float) + 1, std::size_t{1} << 22U));
  for (std::size_t at = 0; at < piece.size(); ++at) piece[at] = 1.5F + bench::noise(at) / 2;
  const std::size_t piece_bytes = piece.size() * sizeof(float);
  for (std::size_t offset = 0; offset < bytes; offset += piece_bytes) {
    write(offset, piece.data(), std::min(piece_bytes, bytes - offset));
  }
}

}  // namespace crosskern::native
