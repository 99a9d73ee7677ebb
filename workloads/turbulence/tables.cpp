#include "workloads/turbulence/tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "crosskern/error.hpp"
#include "workloads/turbulence/checks.hpp"

namespace crosskern::turbulence {
namespace {

float not_negative(float value, const char* name) {
  if (finite(value, name) < 0)
    throw InputError{fmt::format("{} must not be negative, but is {}", name, value)};
  return value;
}

std::vector<Level> make_levels(const TurbulenceGrid& grid, const MixingSettings& settings,
                               Routine routine) {
  if (routine == Routine::horizontal) return {};
  const Input<float> faces{"face_heights (zm)", grid.face_heights, grid.nz};
  const Input<float> centres{"centre_heights (zt)", grid.centre_heights, grid.nz};
  const float constant = not_negative(settings.vertical_constant, "vertical_constant (csz)");
  std::vector<Level> levels(grid.nz, Level{1, 1});
  for (std::size_t level = 1; level + 1 < grid.nz; ++level) {
    const float length = constant * (faces[level] - faces[level - 1]);
    levels[level] = {length * length, routine == Routine::anisotropic ? centres[level] : 1};
  }
  return levels;
}

class ColumnMaker {
 public:
  ColumnMaker(const TurbulenceGrid& grid, const MixingSettings& settings, Routine routine,
              std::optional<TracerAdvection> tracer)
      : routine_{routine},
        grid_{grid},
        spacing_{"inverse_spacing_x (dxt)", grid.inverse_spacing_x, grid.nx * grid.ny},
        jacobian_{"jacobian (rtgt)", grid.jacobian, grid.nx * grid.ny},
        factor_{"floor_factor (akmin2d)", grid.floor_factor, grid.nx * grid.ny},
        uses_factor_{!tracer && routine == Routine::horizontal && settings.floor_strength < 0} {
    if (routine == Routine::isotropic) return;
    constant_ = not_negative(settings.horizontal_constant, "horizontal_constant (csx)");
    float strength = std::abs(finite(settings.floor_strength, "floor_strength (akmin)"));
    if (tracer) strength *= *tracer == TracerAdvection::monotonic ? 0.01F : 0.1F;
    floor_ = strength * 0.075F;
  }

  Column operator()(std::size_t index) {
    Column column{0, 0, 0, first_level(grid_, index)};
    if (routine_ != Routine::horizontal) column.jacobian2 = jacobian_[index] * jacobian_[index];
    if (routine_ == Routine::isotropic) return column;

    const float area = 1 / (spacing_[index] * spacing_[index]);
    if (!std::isfinite(area)) {
      throw InputError{fmt::format("{} is zero at element {}", spacing_.name, index + 1)};
    }
    column.length2 = constant_ * constant_ * area;
    column.floor = floor_ * std::pow(area, 0.666667F);
    if (uses_factor_) column.floor *= factor_[index];
    return column;
  }

 private:
  Routine routine_;
  const TurbulenceGrid& grid_;
  Input<float> spacing_;
  Input<float> jacobian_;
  Input<float> factor_;
  bool uses_factor_;
  float constant_ = 0;
  float floor_ = 0;
};

}  // namespace

Routine routine_for(Closure closure) {
  switch (closure) {
    case Closure::mellor_yamada:
    case Closure::nakanishi_niino:
      return Routine::horizontal;
    case Closure::anisotropic:
      return Routine::anisotropic;
    case Closure::isotropic:
      return Routine::isotropic;
  }
  throw InputError{
      fmt::format("the closure (idiffk) must be 1, 2, 3 or 7, not {}", static_cast<int>(closure))};
}

Tables::Tables(const TurbulenceGrid& grid, const MixingSettings& settings,
               std::optional<TracerAdvection> tracer)
    : routine{tracer ? Routine::horizontal : routine_for(settings.closure)},
      size{grid.nz * grid.nx * grid.ny},
      levels{make_levels(grid, settings, routine)} {
  const auto range = active_range(grid);
  const float ratio = settings.scalar_ratio;
  if (routine != Routine::horizontal && finite(ratio, "scalar_ratio (zkhkm)") <= 0) {
    throw InputError{fmt::format("scalar_ratio (zkhkm) must be positive, not {}", ratio)};
  }

  ColumnMaker make_column{grid, settings, routine, tracer};
  make_column((range.first_y - 1) * grid.nx + range.first_x - 1);  // Checks the sizes first.
  columns.assign(grid.nx * grid.ny, Column{1, 1, 1, static_cast<int>(grid.nz)});
  for (std::size_t y = range.first_y - 1; y < range.last_y; ++y) {
    for (std::size_t x = range.first_x - 1; x < range.last_x; ++x) {
      columns[y * grid.nx + x] = make_column(y * grid.nx + x);
    }
  }

  if (routine == Routine::horizontal) {
    compact_columns.reserve(columns.size());
    for (const auto& column : columns) {
      compact_columns.push_back({column.floor, column.first_level == 1 ? column.length2 : -1});
    }
  }

  first_cell = (range.first_y - 1) * grid.nx * grid.nz;
  cell_count = range.last_y * grid.nx * grid.nz - first_cell;
  // A start on a multiple of 128 bytes keeps each warp within whole cache lines.
  const std::size_t begin = settings.fill ? 0 : first_cell / 32 * 32;
  const std::size_t end = settings.fill ? size : first_cell + cell_count;
  cells = {.begin = begin,
           .end = end,
           .vectors_end = end / 4 * 4,
           .nz_reciprocal = ~Unsigned64{0} / grid.nz,
           .nz = static_cast<int>(grid.nz),
           .fills = settings.fill ? 1 : 0,
           .fill = settings.fill.value_or(0),
           .ratio = {ratio, 1 / ratio},
           .unused = 0};
}

}  // namespace crosskern::turbulence
