// Reads the arrays of a turbulence case. Halo columns and levels below ground often hold markers,
// so a value's range is required only where a routine reads it.

#include "formats/input_file.hpp"
#include "formats/mesh_limits.hpp"
#include "formats/turbulence_case.hpp"
#include "formats/turbulence_parameters.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

enum class Sign { positive, not_negative };

enum class Levels {
  active,           ///< lpw to nz - 1
  with_neighbours,  ///< lpw - 1 to nz
  all
};

ColumnRange every_column(const TurbulenceCase& input) { return {1, input.nx, 1, input.ny}; }

class ArrayReader {
 public:
  ArrayReader(fs::path folder, const TurbulenceCase& input)
      : folder_{std::move(folder)}, input_{input} {}

  [[nodiscard]] fs::path file(std::string_view name) const {
    return file_in(folder_, fmt::format("in_{}.npy", name));
  }

  [[nodiscard]] std::vector<float> profile(std::string_view name) const {
    return read_npy<float>(file(name), {input_.nz});
  }

  /// Positive from level `first` to nz - 1.
  [[nodiscard]] std::vector<float> positive_profile(std::string_view name,
                                                    std::size_t first) const {
    auto values = profile(name);
    for (auto level = first - 1; level + 1 < input_.nz; ++level) {
      if (values[level] <= 0) reject(name, {input_.nz}, level, values[level], "be positive");
    }
    return values;
  }

  /// Rising from level 1 to `last`.
  [[nodiscard]] std::vector<float> heights(std::string_view name, std::size_t last) const {
    auto values = profile(name);
    for (std::size_t level = 1; level < last; ++level) {
      if (values[level] > values[level - 1]) continue;
      reject(name, {input_.nz}, level, values[level], "be above the level before it");
    }
    return values;
  }

  [[nodiscard]] std::vector<float> map(std::string_view name) const {
    return read_npy<float>(file(name), map_shape());
  }

  [[nodiscard]] std::vector<float> positive_map(std::string_view name,
                                                std::initializer_list<ColumnRange> ranges) const {
    auto values = map(name);
    for (const auto& range : ranges) {
      for_each_column(range, [&](std::size_t column) {
        if (values[column] <= 0) reject(name, map_shape(), column, values[column], "be positive");
      });
    }
    return values;
  }

  [[nodiscard]] std::vector<std::int32_t> lowest_levels(const ColumnRange& range) const {
    auto values = read_npy<std::int32_t>(file("lpw"), map_shape());
    const auto highest = static_cast<std::int32_t>(input_.nz - 2);
    for_each_column(range, [&](std::size_t column) {
      if (values[column] >= 2 && values[column] <= highest) return;
      reject("lpw", map_shape(), column, values[column],
             fmt::format("be a level from 2 to nz - 2 = {}", highest));
    });
    return values;
  }

  [[nodiscard]] std::vector<float> field(std::string_view name) const {
    return read_npy<float>(file(name), input_.shape());
  }

  /// Needs the case's lowest levels.
  [[nodiscard]] std::vector<float> field(std::string_view name, Sign sign, const ColumnRange& range,
                                         Levels levels = Levels::active) const {
    auto values = field(name);
    const std::size_t margin = levels == Levels::active ? 0 : 1;
    for_each_column(range, [&](std::size_t column) {
      const auto first = levels == Levels::all ? 0 : input_.lowest_level[column] - 1 - margin;
      const auto end = (column + 1) * input_.nz - 1 + margin;
      for (auto cell = column * input_.nz + first; cell < end; ++cell) {
        if (sign == Sign::positive ? values[cell] > 0 : values[cell] >= 0) continue;
        reject(name, input_.shape(), cell, values[cell],
               sign == Sign::positive ? "be positive, not zero or negative, where it is read"
                                      : "not be negative in an active cell");
      }
    });
    return values;
  }

  template <class T>
  [[noreturn]] void reject(std::string_view name, const Shape& shape, std::size_t offset, T value,
                           std::string_view wanted) const {
    refuse(file(name), "element {} is {}, but must {}", numpy_index(shape, offset), value, wanted);
  }

 private:
  [[nodiscard]] Shape map_shape() const { return {input_.ny, input_.nx}; }

  template <class Visit>
  void for_each_column(const ColumnRange& range, Visit visit) const {
    for (auto j = range.first_y - 1; j < range.last_y; ++j) {
      for (auto i = range.first_x - 1; i < range.last_x; ++i) visit(i + input_.nx * j);
    }
  }

  fs::path folder_;
  const TurbulenceCase& input_;
};

void read_strain_inputs(const ArrayReader& read, TurbulenceCase& input) {
  const auto [ia, iz, ja, jz] = input.active;
  const ColumnRange edges{ia - 1, iz, ja - 1, jz};
  input.u = read.field("u");
  input.v = read.field("v");
  input.inverse_thickness = read.positive_profile("dzt", 2);
  input.inverse_spacing_z = read.positive_profile("dzm", 1);
  input.face_tilt = read.profile("hw");
  input.jacobian_u = read.positive_map("rtgu", {{ia - 1, iz, ja - 1, jz + 1}});
  input.jacobian_v = read.positive_map("rtgv", {{ia - 1, iz + 1, ja - 1, jz}});
  input.jacobian_m = read.positive_map("rtgm", {edges});
  input.inverse_spacing_x_m = read.positive_map("dxm", {edges});
  input.inverse_spacing_y = read.positive_map("dyt", {input.active});
  input.inverse_spacing_y_m = read.positive_map("dym", {edges});
  input.slope_x = read.map("f13t");
  input.slope_x_m = read.map("f13m");
  input.slope_y = read.map("f23t");
  input.slope_y_m = read.map("f23m");
  if (input.settings.closure != Closure::isotropic) return;

  input.w = read.field("w");
  input.centre_tilt = read.profile("ht");
  input.jacobian = read.positive_map("rtgt", {{ia - 1, iz + 1, ja, jz}, {ia, iz, ja - 1, jz + 1}});
  input.inverse_spacing_x_u = read.positive_map("dxu", {{ia - 1, iz, ja, jz}});
  input.inverse_spacing_y_v = read.positive_map("dyv", {{ia, iz, ja - 1, jz}});
  input.slope_x_u = read.map("f13u");
  input.slope_y_v = read.map("f23v");
}

void read_bruvais_inputs(const ArrayReader& read, TurbulenceCase& input) {
  const auto positive = [&](std::string_view name) {
    return read.field(name, Sign::positive, input.active, Levels::with_neighbours);
  };
  const int level = input.settings.moisture_level;
  input.potential_temperature = positive("theta");
  if (level >= 1) input.vapour = read.field("rv");
  if (input.settings.buoyancy == Buoyancy::simple) return;
  if (level >= 1) input.total_water = read.field("rtp");
  if (level == 3) input.cloud_water = read.field("rcp");
  if (level >= 2) {
    input.exner_perturbation = read.field("pp");
    input.base_exner = positive("pi0");
  }
}

/// The fields of MXDEFM, its tracer variant and TKEMY, less those that STRAIN and BRUVAIS give.
void read_closure_inputs(const ArrayReader& read, TurbulenceCase& input) {
  if (!input.strain && (input.mxdefm || input.tracer)) {
    input.horizontal_deformation =
        read.field("def_h", Sign::not_negative, input.tracer ? every_column(input) : input.active);
  }
  if (input.vertical() || input.tkemy) {
    if (!input.strain) {
      input.vertical_deformation = read.field("def_v", Sign::not_negative, input.active);
    }
    if (!input.bruvais) input.buoyancy = read.field("n2");
  }
  if (input.tkemy) {
    input.tke = read.field("tke", Sign::positive, input.active);
    input.tke_tendency = read.field("tket");
  }
  if (input.mxdefm && !input.vertical() && input.settings.floor_strength < 0) {
    input.floor_factor = read.map("akmin2d");
  }
}

void read_heights(const ArrayReader& read, TurbulenceCase& input) {
  const bool anisotropic = input.mxdefm && input.settings.closure == Closure::anisotropic;
  if (input.vertical() || input.tkemy) input.face_heights = read.heights("zm", input.nz - 1);
  if (input.bruvais || input.tkemy || anisotropic) {
    input.centre_heights = read.heights("zt", input.bruvais ? input.nz : input.nz - 1);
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
  const auto widest = input.tracer ? every_column(input) : input.active;
  if (input.strain || uses_spacing(input)) {
    input.inverse_spacing_x = read.positive_map("dxt", {widest});
  }
  if (input.jacobian.empty() &&
      (input.strain || input.bruvais || input.vertical() || input.tkemy)) {
    input.jacobian = read.positive_map("rtgt", {input.active});
  }
  read_heights(read, input);
  if (input.klbnd) {
    input.density = read.field("dn0", Sign::positive, every_column(input), Levels::all);
  } else if (input.mxdefm || input.tracer || input.tkemy) {
    input.density = read.field("dn0", Sign::positive, widest);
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
  if (input.klbnd && (!(input.mxdefm || input.tkemy) || fs::exists(read.file("k"), error))) {
    input.coefficient = read.field("k");
  }
  return input;
}

}  // namespace crosskern::formats
