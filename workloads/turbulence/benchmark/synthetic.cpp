#include "workloads/turbulence/benchmark/synthetic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace crosskern::bench {
namespace {

constexpr double spacing_bohr = 0.25;

/// One axis of the density: a row of atoms whose heights vary over the cell.
std::vector<double> atom_row(std::size_t points) {
  const auto length = static_cast<double>(points);
  const double atoms = std::max(1.0, std::round(length * spacing_bohr / 4));
  std::vector<double> row(points);
  for (std::size_t point = 0; point < points; ++point) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(point) / length;
    row[point] = std::exp(std::cos(atoms * angle + 1) - 1) * (1 + 0.1 * std::sin(angle));
  }
  return row;
}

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

Matrix3 synthetic_cell(const Mesh& mesh) {
  Matrix3 cell{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    cell[axis][axis] = spacing_bohr * static_cast<double>(mesh[axis]);
  }
  return cell;
}

formats::Grid synthetic_density(const Mesh& mesh) {
  formats::Grid grid{synthetic_cell(mesh), mesh, std::vector<double>(mesh[0] * mesh[1] * mesh[2])};
  const auto along_first = atom_row(mesh[0]);
  const auto along_second = atom_row(mesh[1]);
  std::size_t index = 0;
  for (const double third : atom_row(mesh[2])) {
    for (const double second : along_second) {
      for (const double first : along_first) {
        grid.values[index] = 0.6 * first * second * third * (1 + 0.01 * noise(index));
        ++index;
      }
    }
  }
  return grid;
}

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
