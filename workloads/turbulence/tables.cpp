#include "workloads/turbulence/tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "crosskern/error.hpp"
#include "runtime/memory.hpp"

namespace crosskern::turbulence {
namespace {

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

std::size_t checked_size(const Context& context, const TurbulenceGrid& grid, Routine routine) {
  const auto name = fmt::format("the grid {} x {} x {}", grid.nz, grid.nx, grid.ny);
  if (grid.nz < 4 || grid.nx == 0 || grid.ny == 0) {
    throw InputError{name + " is too small: nz must be at least 4, and nx and ny at least 1"};
  }
  const double bytes = static_cast<double>(grid.nz) * static_cast<double>(grid.nx) *
                       static_cast<double>(grid.ny) * sizeof(float);
  detail::check_capacity(context, bytes, bytes * (routine == Routine::horizontal ? 2 : 4), name);
  if (grid.nz > 65536) throw Unsupported{name + " has more than 65536 levels"};
  return grid.nz * grid.nx * grid.ny;
}

ColumnRange active_range(const TurbulenceGrid& grid) {
  const auto range = grid.active.value_or(ColumnRange{2, grid.nx - 1, 2, grid.ny - 1});
  if (range.first_x < 1 || range.first_x > range.last_x || range.last_x > grid.nx ||
      range.first_y < 1 || range.first_y > range.last_y || range.last_y > grid.ny) {
    throw InputError{fmt::format(
        "the active columns {}..{} x {}..{} (ia, iz, ja, jz) are no range within {} x {}",
        range.first_x, range.last_x, range.first_y, range.last_y, grid.nx, grid.ny)};
  }
  return range;
}

float finite(float value, const char* name) {
  if (!std::isfinite(value)) throw InputError{fmt::format("{} is not finite", name)};
  return value;
}

/// One of the grid's arrays, whose size and values are checked where they are read.
template <class T>
struct Input {
  const char* name;
  std::span<const T> values;
  std::size_t size;

  T operator[](std::size_t index) const {
    if (values.size() != size) {
      throw InputError{
          fmt::format("{} has {} values, and the grid needs {}", name, values.size(), size)};
    }
    if (!std::isfinite(values[index])) {
      throw InputError{fmt::format("{} is not finite at element {}", name, index + 1)};
    }
    return values[index];
  }
};

std::vector<Level> make_levels(const TurbulenceGrid& grid, const MixingSettings& settings,
                               Routine routine) {
  if (routine == Routine::horizontal) return {};
  const Input<float> faces{"face_heights (zm)", grid.face_heights, grid.nz};
  const Input<float> centres{"centre_heights (zt)", grid.centre_heights, grid.nz};
  const float constant = finite(settings.vertical_constant, "vertical_constant (csz)");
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
        nz_{grid.nz},
        lowest_{"lowest_level (lpw)", grid.lowest_level, grid.nx * grid.ny},
        spacing_{"inverse_spacing_x (dxt)", grid.inverse_spacing_x, lowest_.size},
        jacobian_{"jacobian (rtgt)", grid.jacobian, lowest_.size},
        factor_{"floor_factor (akmin2d)", grid.floor_factor, lowest_.size},
        uses_factor_{!tracer && routine == Routine::horizontal && settings.floor_strength < 0} {
    if (routine == Routine::isotropic) return;
    constant_ = finite(settings.horizontal_constant, "horizontal_constant (csx)");
    float strength = std::abs(finite(settings.floor_strength, "floor_strength (akmin)"));
    if (tracer) strength *= *tracer == TracerAdvection::monotonic ? 0.01F : 0.1F;
    floor_ = strength * 0.075F;
  }

  Column operator()(std::size_t index) {
    const int lowest = lowest_.values.empty() ? 2 : lowest_[index];
    if (lowest < 2 || static_cast<std::size_t>(lowest) > nz_ - 2) {
      throw InputError{fmt::format("{} is {} at element {}, and must be from 2 to nz - 2 = {}",
                                   lowest_.name, lowest, index + 1, nz_ - 2)};
    }
    Column column{0, 0, 0, lowest - 1};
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
  std::size_t nz_;
  Input<std::int32_t> lowest_;
  Input<float> spacing_;
  Input<float> jacobian_;
  Input<float> factor_;
  bool uses_factor_;
  float constant_ = 0;
  float floor_ = 0;
};

}  // namespace

Tables::Tables(const Context& context, const TurbulenceGrid& grid, const MixingSettings& settings,
               std::optional<TracerAdvection> tracer)
    : routine{tracer ? Routine::horizontal : routine_for(settings.closure)},
      size{checked_size(context, grid, routine)},
      levels{make_levels(grid, settings, routine)} {
  const auto range = tracer ? ColumnRange{1, grid.nx, 1, grid.ny} : active_range(grid);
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
    briefs.reserve(columns.size());
    for (const auto& column : columns) {
      briefs.push_back({column.floor, column.first_level == 1 ? column.length2 : -1});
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
           .scalar_ratio = ratio,
           .critical_richardson = 1 / ratio};
}

}  // namespace crosskern::turbulence
