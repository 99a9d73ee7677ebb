#pragma once
// A turbulence case: a folder with params.json and one in_<name>.npy for each input.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "crosskern/turbulence_step.hpp"
#include "formats/npy.hpp"

namespace crosskern::formats {

/// Arrays have the names that the API gives them. Those that the case's routines do not read, or
/// that one routine gives to the next, are empty.
struct TurbulenceCase {
  std::size_t nz = 0;
  std::size_t nx = 0;
  std::size_t ny = 0;
  ColumnRange active;

  // The routines that run, in this order.
  bool strain = false;
  bool bruvais = false;
  bool mxdefm = false;
  std::optional<TracerAdvection> tracer;  ///< Set if mxdefm_tracer runs
  bool tkemy = false;
  bool klbnd = false;  ///< On `coefficient`, or without one on km_h, km_v and kh_v

  /// With `fill` set, and `boundaries` for KLBND. Options 4 to 6 are Closure::isotropic, whose
  /// STRAIN they share.
  MixingSettings settings;

  std::vector<std::int32_t> lowest_level;
  std::vector<float> inverse_spacing_x;
  std::vector<float> jacobian;
  std::vector<float> floor_factor;
  std::vector<float> centre_heights;
  std::vector<float> face_heights;
  std::vector<float> inverse_thickness;
  std::vector<float> inverse_spacing_z;
  std::vector<float> face_tilt;
  std::vector<float> jacobian_u;
  std::vector<float> jacobian_v;
  std::vector<float> jacobian_m;
  std::vector<float> inverse_spacing_x_m;
  std::vector<float> inverse_spacing_y;
  std::vector<float> inverse_spacing_y_m;
  std::vector<float> slope_x;
  std::vector<float> slope_x_m;
  std::vector<float> slope_y;
  std::vector<float> slope_y_m;
  std::vector<float> centre_tilt;
  std::vector<float> inverse_spacing_x_u;
  std::vector<float> inverse_spacing_y_v;
  std::vector<float> slope_x_u;
  std::vector<float> slope_y_v;

  std::vector<float> density;
  std::vector<float> base_exner;

  std::vector<float> u;
  std::vector<float> v;
  std::vector<float> w;
  std::vector<float> potential_temperature;
  std::vector<float> vapour;
  std::vector<float> total_water;
  std::vector<float> cloud_water;
  std::vector<float> exner_perturbation;
  std::vector<float> tke;
  std::vector<float> tke_tendency;  ///< Before TKEMY adds to it

  std::vector<float> horizontal_deformation;
  std::vector<float> vertical_deformation;
  std::vector<float> buoyancy;
  std::vector<float> coefficient;  ///< k, before KLBND

  /// The shape of a 3-D field's file.
  [[nodiscard]] Shape shape() const { return {ny, nx, nz}; }
  [[nodiscard]] std::size_t cells() const { return nz * nx * ny; }

  /// Whether MXDEFM runs and gives more than the horizontal coefficient.
  [[nodiscard]] bool vertical() const {
    return mxdefm &&
           (settings.closure == Closure::anisotropic || settings.closure == Closure::isotropic);
  }

  /// Whether the routines include all that TurbulenceStep runs under the case's closure.
  [[nodiscard]] bool whole_step() const {
    return strain && bruvais && mxdefm &&
           (settings.closure == Closure::mellor_yamada ? tkemy : vertical());
  }

  /// The names of the fields that the routines write, as in out_<name>.npy.
  [[nodiscard]] std::vector<std::string> outputs() const;

  /// Every name that outputs() gives for some case.
  static std::vector<std::string> possible_outputs();

  /// For TurbulenceStep, which must leave out a KLBND that is meant for `coefficient`.
  [[nodiscard]] MixingSettings step_settings() const {
    auto result = settings;
    if (!coefficient.empty()) result.boundaries.reset();
    return result;
  }

  // Views of the case's arrays.
  [[nodiscard]] TurbulenceGrid grid() const;
  [[nodiscard]] BaseState base() const { return {.density = density, .exner = base_exner}; }
  [[nodiscard]] StepFields step_inputs() const;  ///< With every output empty

  /// Takes the sizes and the active columns of `grid`, and copies its arrays.
  void set_grid(const TurbulenceGrid& grid);
};

/// Throws InputError, naming the file and the cause.
TurbulenceCase read_turbulence_case(const std::filesystem::path& folder);

}  // namespace crosskern::formats
