#include "workloads/turbulence/benchmark/synthetic.hpp"

#include <algorithm>
#include <cmath>

namespace crosskern::bench {
namespace {

/// A field that follows `profile(height)`, with each cell off it by up to `spread` of its value.
template <class Profile>
std::vector<float> field(const formats::TurbulenceCase& grid, std::uint64_t stream, float spread,
                         Profile profile) {
  std::vector<float> levels(grid.nz);
  std::transform(grid.centre_heights.begin(), grid.centre_heights.end(), levels.begin(), profile);
  std::vector<float> values(grid.nz * grid.nx * grid.ny);
  for (std::size_t first = 0; first < values.size(); first += grid.nz) {
    for (std::size_t k = 0; k < grid.nz; ++k) {
      values[first + k] = levels[k] * (1 + spread * noise((stream << 48U) + first + k));
    }
  }
  return values;
}

void add_geometry(formats::TurbulenceCase& result) {
  for (std::size_t k = 0; k < result.nz; ++k) {
    result.face_heights.push_back(synthetic_height(static_cast<float>(k), result.nz));
    result.centre_heights.push_back(synthetic_height(static_cast<float>(k) - 0.5F, result.nz));
  }
  for (std::size_t j = 0; j < result.ny; ++j) {
    const float ridge = std::sin(0.07F * static_cast<float>(j));
    for (std::size_t i = 0; i < result.nx; ++i) {
      const float hill = ridge * std::sin(0.05F * static_cast<float>(i));
      result.inverse_spacing_x.push_back((1 + 0.02F * ridge) / 5000);
      result.jacobian.push_back(1 - 0.1F * hill * hill);
    }
  }
  result.lowest_level.assign(result.nx * result.ny, 2);
}

}  // namespace

float synthetic_height(float level, std::size_t nz) {
  const float share = level / static_cast<float>(nz - 1);
  return 20000 * share * (0.15F + 0.85F * std::abs(share));
}

formats::TurbulenceCase synthetic_turbulence(std::size_t nz, std::size_t nx, std::size_t ny,
                                             Closure closure) {
  formats::TurbulenceCase result;
  result.nz = nz;
  result.nx = nx;
  result.ny = ny;
  result.active = {.first_x = 2, .last_x = nx - 1, .first_y = 2, .last_y = ny - 1};
  result.mxdefm = true;
  result.settings = {.closure = closure, .fill = -9999};
  add_geometry(result);

  // The floor decides where the deformation is under 4e-5 / s^2, which is about half of the cells.
  result.horizontal_deformation = field(result, 1, 1, [](float) { return 4e-5F; });
  result.density = field(result, 2, 0.01F, [](float z) { return 1.2F * std::exp(-z / 8500); });
  if (closure == Closure::anisotropic || closure == Closure::isotropic) {
    result.vertical_deformation =
        field(result, 3, 1, [](float z) { return 1e-4F + 8e-4F * std::exp(-z / 3000); });
    result.buoyancy = field(result, 4, 1.5F, [](float z) { return 5e-5F + 5e-9F * z; });
  }
  return result;
}

}  // namespace crosskern::bench
