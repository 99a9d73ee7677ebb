// Which arrays a turbulence case needs, and which of their cells its routines read.

#include "formats/mesh_limits.hpp"
#include "formats/turbulence_arrays.hpp"
#include "formats/turbulence_parameters.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;
using namespace quantities;

ColumnRange every_column(const TurbulenceCase& input) { return {1, input.nx, 1, input.ny}; }

/// The columns of the widest routine, KLBND aside.
ColumnRange computed_columns(const TurbulenceCase& input) {
  return input.tracer ? every_column(input) : input.active;
}

void read_strain_inputs(const ArrayReader& read, TurbulenceCase& input) {
  const auto [ia, iz, ja, jz] = input.active;
  const ColumnRange edges{ia - 1, iz, ja - 1, jz};
  const ColumnRange east_faces{ia - 1, iz, ja - 1, jz + 1};
  const ColumnRange north_faces{ia - 1, iz + 1, ja - 1, jz};
  const auto lid = input.nz - 1;
  input.u = read.field("u", wind, {east_faces}, Levels::all);
  input.v = read.field("v", wind, {north_faces}, Levels::all);
  input.inverse_thickness = read.profile("dzt", inverse_length, 2, lid);
  input.inverse_spacing_z = read.profile("dzm", inverse_length, 1, lid);
  input.face_tilt = read.profile("hw", tilt, 1, lid);
  input.jacobian_u = read.map("rtgu", jacobian, {east_faces});
  input.jacobian_v = read.map("rtgv", jacobian, {north_faces});
  input.jacobian_m = read.map("rtgm", jacobian, {edges});
  input.inverse_spacing_x_m = read.map("dxm", inverse_length, {edges});
  input.inverse_spacing_y = read.map("dyt", inverse_length, {input.active});
  input.inverse_spacing_y_m = read.map("dym", inverse_length, {edges});
  input.slope_x = read.map("f13t", slope, {input.active});
  input.slope_x_m = read.map("f13m", slope, {edges});
  input.slope_y = read.map("f23t", slope, {input.active});
  input.slope_y_m = read.map("f23m", slope, {edges});
  if (input.settings.closure != Closure::isotropic) return;

  const ColumnRange wider{ia - 1, iz + 1, ja, jz};
  const ColumnRange longer{ia, iz, ja - 1, jz + 1};
  const ColumnRange with_west{ia - 1, iz, ja, jz};
  const ColumnRange with_south{ia, iz, ja - 1, jz};
  input.w = read.field("w", wind, {wider, longer}, Levels::below_lid);
  input.centre_tilt = read.profile("ht", tilt, 2, lid);
  input.jacobian = read.map("rtgt", jacobian, {wider, longer});
  input.inverse_spacing_x_u = read.map("dxu", inverse_length, {with_west});
  input.inverse_spacing_y_v = read.map("dyv", inverse_length, {with_south});
  input.slope_x_u = read.map("f13u", slope, {with_west});
  input.slope_y_v = read.map("f23v", slope, {with_south});
}

void read_bruvais_inputs(const ArrayReader& read, TurbulenceCase& input) {
  const auto field = [&](std::string_view name, const ValueRange& quantity) {
    return read.field(name, quantity, {input.active}, Levels::with_neighbours);
  };
  const int level = input.settings.moisture_level;
  input.potential_temperature = field("theta", potential_temperature);
  if (level >= 1) input.vapour = field("rv", mixing_ratio);
  if (input.settings.buoyancy == Buoyancy::simple) return;
  if (level >= 1) input.total_water = field("rtp", mixing_ratio);
  if (level == 3) input.cloud_water = read.field("rcp", mixing_ratio, {input.active});
  if (level >= 2) {
    input.exner_perturbation = field("pp", exner_perturbation);
    input.base_exner = field("pi0", base_exner);
  }
}

/// The fields of MXDEFM, its tracer variant and TKEMY, less those that STRAIN and BRUVAIS give.
void read_closure_inputs(const ArrayReader& read, TurbulenceCase& input) {
  if (!input.strain && (input.mxdefm || input.tracer)) {
    input.horizontal_deformation = read.field("def_h", deformation, {computed_columns(input)});
  }
  if (input.vertical() || input.tkemy) {
    if (!input.strain)
      input.vertical_deformation = read.field("def_v", deformation, {input.active});
    if (!input.bruvais) input.buoyancy = read.field("n2", buoyancy, {input.active});
  }
  if (input.tkemy) {
    input.tke = read.field("tke", tke, {input.active});
    input.tke_tendency = read.field("tket", tke_tendency, {input.active});
  }
  if (input.mxdefm && !input.vertical() && input.settings.floor_strength < 0) {
    input.floor_factor = read.map("akmin2d", floor_factor, {input.active});
  }
}

void read_heights(const ArrayReader& read, TurbulenceCase& input) {
  const bool has_faces = input.vertical() || input.tkemy;
  if (!has_faces && !input.bruvais) return;
  auto lowest = input.nz;
  read.for_each_column({input.active}, [&](std::size_t column) {
    lowest = std::min<std::size_t>(lowest, input.lowest_level[column]);
  });
  const auto rising = [&](std::string_view name, std::size_t first, std::size_t last) {
    auto values = read.profile(name, height, first, last);
    for (std::size_t level = 1; level < last; ++level) {
      if (values[level] > values[level - 1]) continue;
      read.reject(name, {input.nz}, level, values[level], "be above the level before it");
    }
    return values;
  };
  if (has_faces) input.face_heights = rising("zm", lowest - 1, input.nz - 1);
  if (input.bruvais) {
    input.centre_heights = rising("zt", lowest - 1, input.nz);
  } else if (input.tkemy || input.settings.closure == Closure::anisotropic) {
    input.centre_heights = rising("zt", lowest, input.nz - 1);
  }
  if (!input.tkemy) return;
  for (std::size_t level = 1; level + 1 < input.nz; ++level) {
    const float centre = input.centre_heights[level];
    if (centre > input.face_heights[level - 1]) continue;
    read.reject("zt", {input.nz}, level, centre, "be above zm of the level below");
  }
}

/// What more than one routine reads.
void read_shared_inputs(const ArrayReader& read, TurbulenceCase& input) {
  if (input.strain || uses_spacing(input)) {
    input.inverse_spacing_x = read.map("dxt", inverse_length, {computed_columns(input)});
  }
  if (input.jacobian.empty() &&
      (input.strain || input.bruvais || input.vertical() || input.tkemy)) {
    input.jacobian = read.map("rtgt", jacobian, {input.active});
  }
  read_heights(read, input);
  if (input.mxdefm || input.tracer || input.tkemy) {
    input.density = read.field("dn0", density, {computed_columns(input)});
  } else if (input.klbnd) {
    input.density = read.field("dn0", density, {});
  }
}

/// The columns that KLBND extends and does not then replace with a neighbour.
ColumnRange extended_columns(const TurbulenceCase& input) {
  const auto edges = *input.settings.boundaries;
  ColumnRange range{edges.west ? 2U : 1U, input.nx - (edges.east ? 1 : 0), edges.south ? 2U : 1U,
                    input.ny - (edges.north ? 1 : 0)};
  // Between two edges with nothing inside, the second column stays.
  range.last_x = std::min(std::max(range.last_x, range.first_x), input.nx);
  range.last_y = std::min(std::max(range.last_y, range.first_y), input.ny);
  return range;
}

/// KLBND reads the outermost active cells of the coefficient, and the density from there outward.
void read_klbnd_inputs(const ArrayReader& read, TurbulenceCase& input) {
  const auto shape = input.shape();
  std::error_code absent;
  if (!(input.mxdefm || input.tkemy) || fs::exists(read.file("k"), absent)) {
    input.coefficient = read.field("k", coefficient, {});
  }
  const auto& k = input.coefficient;
  const auto columns = k.empty() ? input.active : every_column(input);
  const auto extended = extended_columns(input);
  const ColumnRange both{
      std::max(columns.first_x, extended.first_x), std::min(columns.last_x, extended.last_x),
      std::max(columns.first_y, extended.first_y), std::min(columns.last_y, extended.last_y)};
  read.for_each_column({both}, [&](std::size_t column) {
    const auto bottom = column * input.nz;
    const auto lowest = bottom + input.lowest_level[column] - 1;
    const auto highest = bottom + input.nz - 2;
    if (!k.empty()) {
      // A column that no routine has written stays as it is.
      if (k[lowest] == input.settings.fill && k[highest] == input.settings.fill) return;
      for (const auto cell : {lowest, highest}) read.check("k", shape, cell, k[cell], coefficient);
    }
    for (auto cell = bottom; cell <= highest + 1; ++cell) {
      if (cell > lowest && cell < highest) continue;
      read.check("dn0", shape, cell, input.density[cell], density);
    }
  });
  for (std::size_t cell = 0; cell < input.cells(); ++cell) {
    if (input.density[cell] > 0) continue;
    read.reject("dn0", shape, cell, input.density[cell], "be positive everywhere under klbnd");
  }
}

/// Sizes that no file bears out are left to the first array, whose message says more.
void require_room(const fs::path& folder, const TurbulenceCase& input) {
  const double field_bytes = product(input.shape()) * sizeof(float);
  std::size_t fields = 0;
  std::error_code unlisted;
  for (const auto& file : fs::directory_iterator{folder, unlisted}) {
    std::error_code error;
    const auto bytes = static_cast<double>(file.file_size(error));
    if (!error && bytes > field_bytes && file.path().filename().string().starts_with("in_"))
      ++fields;
  }
  if (fields == 0) return;
  require_host_memory(folder, static_cast<double>(fields + input.outputs().size()) * field_bytes);
}

}  // namespace

TurbulenceCase read_turbulence_case(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    refuse(folder, "{}; a turbulence case is a folder with params.json and in_<name>.npy",
           error ? error.message() : "is not a folder");
  }
  auto input = read_turbulence_parameters(file_in(folder, "params.json"));
  require_room(folder, input);
  const ArrayReader read{folder, input};

  if (input.tracer || input.klbnd) {
    input.lowest_level = read.lowest_levels(every_column(input));
  } else if (input.bruvais || input.mxdefm || input.tkemy) {
    input.lowest_level = read.lowest_levels(input.active);
  }
  if (input.strain) read_strain_inputs(read, input);
  if (input.bruvais) read_bruvais_inputs(read, input);
  read_closure_inputs(read, input);
  read_shared_inputs(read, input);
  if (input.klbnd) read_klbnd_inputs(read, input);
  return input;
}

}  // namespace crosskern::formats
