#include <algorithm>
#include <cmath>

#include "crosskern/terrain.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::bench {
namespace {

using formats::TurbulenceCase;

/// A map of values within [-1, 1], with so many radians from one column to the next.
std::vector<float> waves(std::size_t nx, std::size_t ny, float along_x, float along_y) {
  std::vector<float> row(nx);
  for (std::size_t i = 0; i < nx; ++i) row[i] = std::sin(along_x * (static_cast<float>(i) - 2.5F));
  std::vector<float> map(nx * ny);
  for (std::size_t j = 0; j < ny; ++j) {
    const float ridge = std::cos(along_y * static_cast<float>(j));
    for (std::size_t i = 0; i < nx; ++i) map[i + nx * j] = ridge * row[i];
  }
  return map;
}

void add_grid(TurbulenceCase& result, std::size_t nz, std::size_t nx, std::size_t ny) {
  std::vector<float> centres(nz);
  std::vector<float> faces(nz);
  for (std::size_t k = 0; k < nz; ++k) {
    faces[k] = synthetic_height(static_cast<float>(k), nz);
    centres[k] = synthetic_height(static_cast<float>(k) - 0.5F, nz);
  }
  auto elevation = waves(nx, ny, 0.11F, 0.07F);
  for (auto& hill : elevation) hill *= 1500 * hill;
  auto map_factor = waves(nx, ny, 0.002F, 0.003F);
  for (auto& factor : map_factor) factor = 1 + 0.02F * factor;
  const TerrainMetrics metrics{{.nx = nx,
                                .ny = ny,
                                .spacing_x = 5000,
                                .spacing_y = 5000,
                                .centre_heights = centres,
                                .face_heights = faces,
                                .elevation = elevation,
                                .map_factor = map_factor}};
  result.set_grid(metrics.grid());
}

/// A field at one height.
struct Level {
  float mean = 0;
  float wave = 0;   ///< The amplitude of its change from column to column
  float noise = 0;  ///< And from cell to cell
};

/// `profile(height, thickness)` gives each Level, so that a cell costs no more than its noise.
template <class Profile>
std::vector<float> step_field(const TurbulenceCase& grid, std::uint64_t stream, Profile profile) {
  const auto nz = grid.nz;
  std::vector<Level> levels(nz);
  for (std::size_t k = 0; k < nz; ++k) {
    const auto above = std::max<std::size_t>(k, 1);
    levels[k] =
        profile(grid.centre_heights[k], grid.face_heights[above] - grid.face_heights[above - 1]);
  }
  const float shift = 0.03F * static_cast<float>(stream);
  const auto map = waves(grid.nx, grid.ny, 0.5F + shift, 0.7F - shift);
  std::vector<float> values(grid.cells());
  for (std::size_t column = 0; column < map.size(); ++column) {
    for (std::size_t k = 0, cell = column * nz; k < nz; ++k, ++cell) {
      const auto& level = levels[k];
      values[cell] =
          level.mean + level.wave * map[column] + level.noise * noise((stream << 48U) + cell);
    }
  }
  return values;
}

// Noise grows with a layer's thickness, which gives every nz the same gradients.

void add_wind(TurbulenceCase& result) {
  result.u = step_field(result, 1, [](float z, float thickness) {
    const float core = (z - 11000) / 4000;
    const float mean = 10 * std::tanh(z / 600) + 35 * std::exp(-core * core);
    return Level{mean, 24 * std::sin(z / 900), 0.005F * thickness};
  });
  result.v = step_field(result, 2, [](float z, float thickness) {
    return Level{6 * std::sin(z / 2500), 24 * std::sin(z / 1300), 0.005F * thickness};
  });
  if (result.settings.closure != Closure::isotropic) return;
  result.w = step_field(result, 3, [](float z, float thickness) {
    return Level{0, 0.5F * std::sin(z / 6000), 2e-4F * thickness};
  });
}

void add_air(TurbulenceCase& result) {
  result.potential_temperature = step_field(result, 4, [](float z, float thickness) {
    const float mixed = 1500 * std::tanh(z / 1500);
    const float mean = 298 + 0.003F * (z - mixed) + 0.012F * std::max(0.0F, z - 14000);
    return Level{mean, 0.004F * mixed, 0.002F * thickness};
  });
  result.vapour = step_field(result, 5, [](float z, float) {
    const float mean = 0.012F * std::exp(-z / 2500);
    return Level{mean, 0.2F * mean, 0.002F * mean};
  });
  result.density = step_field(result, 6, [](float z, float) {
    const float mean = 1.2F * std::exp(-z / 8500);
    return Level{mean, 0.01F * mean, 0};
  });
}

void add_tke(TurbulenceCase& result) {
  result.tke = step_field(result, 7, [](float z, float) {
    const float mean = 0.05F + std::exp(-z / 2000);
    return Level{mean, 0.5F * mean, 0.45F * mean};
  });
  result.tke_tendency = step_field(result, 8, [](float z, float) {
    const float size = 1e-3F * std::exp(-z / 4000);
    return Level{0, size, size};
  });
}

}  // namespace

TurbulenceCase synthetic_step(std::size_t nz, std::size_t nx, std::size_t ny, Closure closure) {
  TurbulenceCase result;
  result.strain = result.bruvais = result.mxdefm = true;
  result.tkemy = closure == Closure::mellor_yamada;
  result.settings = {.closure = closure, .horizontal_constant = 0.32F, .fill = -9999};
  add_grid(result, nz, nx, ny);
  add_wind(result);
  add_air(result);
  if (result.tkemy) add_tke(result);
  return result;
}

}  // namespace crosskern::bench
