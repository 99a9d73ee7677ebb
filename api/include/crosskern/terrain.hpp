#pragma once
/// @file
/// The metric terms of a terrain-following grid.

#include <cstddef>
#include <memory>
#include <span>

#include "crosskern/turbulence.hpp"

namespace crosskern {

/// An evenly spaced grid over terrain. A map has nx * ny values, with x fastest.
///
/// The names in brackets are those of BRAMS, and indices count from 1. The arrays are read only
/// while a TerrainMetrics is constructed.
struct Terrain {
  std::size_t nx = 0;  ///< The number of columns along x, at least 2.
  std::size_t ny = 0;  ///< The number of columns along y, at least 2.

  /// The distance between columns along x (deltax), in m. It must be positive.
  float spacing_x = 0;

  /// The distance between columns along y (deltay), in m. It must be positive.
  float spacing_y = 0;

  /// The height of each level's centre (zt), in m. Each lies between its level's faces.
  std::span<const float> centre_heights{};

  /// The height of each level's upper face (zm), in m. Its length is nz, which is at least 4. The
  /// heights rise from 0, and the last but one is the model's top.
  std::span<const float> face_heights{};

  /// A map of the ground's height (topt), in m, below the model's top. Empty means flat ground.
  std::span<const float> elevation{};

  /// The projection's map factor at the centres. It must be positive, and empty means 1.
  std::span<const float> map_factor{};

  /// The map factor on the east faces. If empty, it is interpolated, as the elevation is.
  std::span<const float> map_factor_u{};

  /// The map factor on the north faces. If empty, it is interpolated.
  std::span<const float> map_factor_v{};

  /// The map factor on the north-east edges. If empty, it is interpolated.
  std::span<const float> map_factor_m{};
};

/// Computes and owns the arrays of a TurbulenceGrid. Copies share them.
class CROSSKERN_API TerrainMetrics {
 public:
  /// Computes the arrays. Throws InputError with the name of a wrong member of `terrain`.
  explicit TerrainMetrics(const Terrain& terrain);

  /// Returns a grid whose arrays are valid while this object or a copy lives. Every member is set
  /// except `active`, `lowest_level` and `floor_factor`.
  [[nodiscard]] TurbulenceGrid grid() const& { return grid_; }

  /// A temporary gives no grid, since the grid would outlive its arrays.
  [[nodiscard]] TurbulenceGrid grid() const&& = delete;

 private:
  std::shared_ptr<void> arrays_;
  TurbulenceGrid grid_;
};

}  // namespace crosskern
