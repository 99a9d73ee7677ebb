#pragma once
// A turbulence case: a folder with params.json and one in_<name>.npy for each input.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "crosskern/turbulence.hpp"
#include "formats/npy.hpp"

namespace crosskern::formats {

/// Arrays that the case's routines do not read are empty.
struct TurbulenceCase {
  std::size_t nz = 0;
  std::size_t nx = 0;
  std::size_t ny = 0;
  ColumnRange active;
  bool mxdefm = false;                    ///< Whether the case runs MXDEFM
  std::optional<TracerAdvection> tracer;  ///< Set if it runs mxdefm_tracer
  MixingSettings settings;                ///< With `fill` set

  std::vector<std::int32_t> lowest_level;
  std::vector<float> inverse_spacing_x;
  std::vector<float> jacobian;
  std::vector<float> floor_factor;
  std::vector<float> centre_heights;
  std::vector<float> face_heights;

  std::vector<float> horizontal_deformation;
  std::vector<float> density;
  std::vector<float> vertical_deformation;
  std::vector<float> buoyancy;

  /// That of a 3-D field's file.
  [[nodiscard]] Shape shape() const { return {ny, nx, nz}; }

  /// Whether MXDEFM runs and gives more than the horizontal coefficient.
  [[nodiscard]] bool vertical() const {
    return mxdefm &&
           (settings.closure == Closure::anisotropic || settings.closure == Closure::isotropic);
  }

  /// The names of the fields that the routines write, as in out_<name>.npy.
  [[nodiscard]] std::vector<std::string> outputs() const;

  [[nodiscard]] TurbulenceGrid grid() const {
    return {.nz = nz,
            .nx = nx,
            .ny = ny,
            .active = active,
            .lowest_level = lowest_level,
            .inverse_spacing_x = inverse_spacing_x,
            .jacobian = jacobian,
            .floor_factor = floor_factor,
            .centre_heights = centre_heights,
            .face_heights = face_heights};
  }
};

/// Throws InputError, naming the file and the cause.
TurbulenceCase read_turbulence_case(const std::filesystem::path& folder);

}  // namespace crosskern::formats
