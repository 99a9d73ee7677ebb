#include "formats/turbulence_case.hpp"

#include <array>
#include <utility>

namespace crosskern::formats {
namespace {

using Case = TurbulenceCase;

constexpr std::array grid_arrays{
    std::pair{&Case::inverse_spacing_x, &TurbulenceGrid::inverse_spacing_x},
    std::pair{&Case::jacobian, &TurbulenceGrid::jacobian},
    std::pair{&Case::floor_factor, &TurbulenceGrid::floor_factor},
    std::pair{&Case::centre_heights, &TurbulenceGrid::centre_heights},
    std::pair{&Case::face_heights, &TurbulenceGrid::face_heights},
    std::pair{&Case::inverse_thickness, &TurbulenceGrid::inverse_thickness},
    std::pair{&Case::inverse_spacing_z, &TurbulenceGrid::inverse_spacing_z},
    std::pair{&Case::face_tilt, &TurbulenceGrid::face_tilt},
    std::pair{&Case::jacobian_u, &TurbulenceGrid::jacobian_u},
    std::pair{&Case::jacobian_v, &TurbulenceGrid::jacobian_v},
    std::pair{&Case::jacobian_m, &TurbulenceGrid::jacobian_m},
    std::pair{&Case::inverse_spacing_x_m, &TurbulenceGrid::inverse_spacing_x_m},
    std::pair{&Case::inverse_spacing_y, &TurbulenceGrid::inverse_spacing_y},
    std::pair{&Case::inverse_spacing_y_m, &TurbulenceGrid::inverse_spacing_y_m},
    std::pair{&Case::slope_x, &TurbulenceGrid::slope_x},
    std::pair{&Case::slope_x_m, &TurbulenceGrid::slope_x_m},
    std::pair{&Case::slope_y, &TurbulenceGrid::slope_y},
    std::pair{&Case::slope_y_m, &TurbulenceGrid::slope_y_m},
    std::pair{&Case::centre_tilt, &TurbulenceGrid::centre_tilt},
    std::pair{&Case::inverse_spacing_x_u, &TurbulenceGrid::inverse_spacing_x_u},
    std::pair{&Case::inverse_spacing_y_v, &TurbulenceGrid::inverse_spacing_y_v},
    std::pair{&Case::slope_x_u, &TurbulenceGrid::slope_x_u},
    std::pair{&Case::slope_y_v, &TurbulenceGrid::slope_y_v},
};

}  // namespace

std::vector<std::string> TurbulenceCase::outputs() const {
  std::vector<std::string> names;
  if (strain) names.insert(names.end(), {"def_h", "def_v"});
  if (bruvais) names.emplace_back("n2");
  if (mxdefm) names.emplace_back("km_h");
  if (vertical()) names.insert(names.end(), {"km_v", "kh_v", "ri"});
  if (tracer) names.emplace_back("k_tracer");
  if (tkemy) names.insert(names.end(), {"km_v", "kh_v", "ke_v", "tket"});
  if (!coefficient.empty()) names.emplace_back("k");
  return names;
}

std::vector<std::string> TurbulenceCase::possible_outputs() {
  return {"def_h", "def_v", "n2", "km_h", "km_v", "kh_v", "ri", "k_tracer", "ke_v", "tket", "k"};
}

TurbulenceGrid TurbulenceCase::grid() const {
  TurbulenceGrid result{
      .nz = nz, .nx = nx, .ny = ny, .active = active, .lowest_level = lowest_level};
  for (const auto& [array, view] : grid_arrays) result.*view = this->*array;
  return result;
}

StepFields TurbulenceCase::step_inputs() const {
  return {.u = u,
          .v = v,
          .w = w,
          .potential_temperature = potential_temperature,
          .vapour = vapour,
          .total_water = total_water,
          .cloud_water = cloud_water,
          .exner_perturbation = exner_perturbation,
          .tke = tke};
}

void TurbulenceCase::set_grid(const TurbulenceGrid& grid) {
  nz = grid.nz;
  nx = grid.nx;
  ny = grid.ny;
  active = grid.active.value_or(ColumnRange{2, nx - 1, 2, ny - 1});
  lowest_level.assign(grid.lowest_level.begin(), grid.lowest_level.end());
  if (lowest_level.empty()) lowest_level.assign(nx * ny, 2);
  for (const auto& [array, view] : grid_arrays) {
    (this->*array).assign((grid.*view).begin(), (grid.*view).end());
  }
}

}  // namespace crosskern::formats
