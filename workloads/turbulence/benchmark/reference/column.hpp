#pragma once
// What the routines share. Unlike in BRAMS, every index counts from 0.

#include "workloads/turbulence/benchmark/reference/turbulence.hpp"

namespace crosskern::reference {

inline constexpr float von_karman = 0.4F;

struct Column {
  Column(const Problem& problem, std::size_t column);

  [[nodiscard]] Estimate at(std::span<const float> field, std::size_t k) const {
    return field[index * grid.nz + k];
  }

  /// What an earlier routine gave, or else the input.
  [[nodiscard]] Estimate fed(Output output, std::span<const float> input, std::size_t k) const {
    const auto& computed = outputs.at(output)[k];
    return computed ? *computed : at(input, k);
  }

  [[nodiscard]] Estimate depth(std::size_t k) const {
    return Estimate{grid.face_heights[k]} - grid.face_heights[k - 1];
  }

  const TurbulenceGrid& grid;
  const MixingSettings& settings;
  const Inputs& inputs;
  std::size_t index;
  std::size_t lowest;  ///< The first active level
  std::size_t top;     ///< The level above the lid
  Profiles outputs;
};

void strain(Column& column);
void bruvais(Column& column);
void mxdefm(Column& column);
void mxdefm_tracer(Column& column, TracerAdvection advection);

/// `tendency` is the whole field, or empty for zeros.
void tkemy(Column& column, std::span<const float> tendency);

}  // namespace crosskern::reference
