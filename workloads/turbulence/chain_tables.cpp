#include "workloads/turbulence/chain_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "crosskern/error.hpp"
#include "workloads/turbulence/checks.hpp"
#include "workloads/turbulence/tables.hpp"

namespace crosskern::turbulence {
namespace {

using namespace cpu_kernels;

/// How far a stencil reads beyond the active columns.
struct Reach {
  int west = 0, east = 0, south = 0, north = 0;
};

template <class Visit>
void for_columns(const ChainPlan& plan, Reach reach, Visit visit) {
  for (int y = plan.begin_y - reach.south; y < plan.end_y + reach.north; ++y) {
    for (int x = plan.begin_x - reach.west; x < plan.end_x + reach.east; ++x) {
      visit(static_cast<std::size_t>(y) * plan.nx + x);
    }
  }
}

/// The grid's arrays, under their names in BRAMS.
struct Inputs {
  const TurbulenceGrid& grid;
  std::size_t columns = grid.nx * grid.ny;

  Input<float> zt{"centre_heights (zt)", grid.centre_heights, grid.nz};
  Input<float> zm{"face_heights (zm)", grid.face_heights, grid.nz};
  Input<float> dzt{"inverse_thickness (dzt)", grid.inverse_thickness, grid.nz};
  Input<float> dzm{"inverse_spacing_z (dzm)", grid.inverse_spacing_z, grid.nz};
  Input<float> ht{"centre_tilt (ht)", grid.centre_tilt, grid.nz};
  Input<float> hw{"face_tilt (hw)", grid.face_tilt, grid.nz};
  Input<float> rtgt{"jacobian (rtgt)", grid.jacobian, columns};
  Input<float> rtgu{"jacobian_u (rtgu)", grid.jacobian_u, columns};
  Input<float> rtgv{"jacobian_v (rtgv)", grid.jacobian_v, columns};
  Input<float> rtgm{"jacobian_m (rtgm)", grid.jacobian_m, columns};
  Input<float> dxt{"inverse_spacing_x (dxt)", grid.inverse_spacing_x, columns};
  Input<float> dxu{"inverse_spacing_x_u (dxu)", grid.inverse_spacing_x_u, columns};
  Input<float> dxm{"inverse_spacing_x_m (dxm)", grid.inverse_spacing_x_m, columns};
  Input<float> dyt{"inverse_spacing_y (dyt)", grid.inverse_spacing_y, columns};
  Input<float> dyv{"inverse_spacing_y_v (dyv)", grid.inverse_spacing_y_v, columns};
  Input<float> dym{"inverse_spacing_y_m (dym)", grid.inverse_spacing_y_m, columns};
  Input<float> f13t{"slope_x (f13t)", grid.slope_x, columns};
  Input<float> f13u{"slope_x_u (f13u)", grid.slope_x_u, columns};
  Input<float> f13m{"slope_x_m (f13m)", grid.slope_x_m, columns};
  Input<float> f23t{"slope_y (f23t)", grid.slope_y, columns};
  Input<float> f23v{"slope_y_v (f23v)", grid.slope_y_v, columns};
  Input<float> f23m{"slope_y_m (f23m)", grid.slope_y_m, columns};
};

float rise(const Input<float>& heights, std::size_t low, std::size_t high) {
  const float difference = heights[high] - heights[low];
  if (difference <= 0) refuse_element(heights.name, high, "does not rise");
  return difference;
}

/// A slope multiplies this sum of a level's value, its step up and its step down.
std::array<double, 3> tilt_weights(double inverse_thickness, double above, double below) {
  const double quarter = inverse_thickness / 4;
  return {2 * quarter * (above - below), quarter * above, quarter * below};
}

/// In the order of WindWeights.
std::array<double, 5> wind_row(const Inputs& in, std::size_t level) {
  const auto [own, up, down] = tilt_weights(in.dzt.positive(level), in.hw[level], in.hw[level - 1]);
  return {own, up, down, in.dzm.positive(level), in.dzm.positive(level - 1)};
}

/// In the order of LiftWeights. The ground has no term in w, and the lid repeats the face below.
std::array<double, 7> lift_row(const Inputs& in, std::size_t level) {
  const bool under_lid = level == in.grid.nz - 2;
  const double upper = under_lid ? 0 : 1;
  const double lower = (level == 1 ? 0 : 1) + (under_lid ? 1 : 0);
  const auto face = [&](std::size_t at, double count) {
    if (count == 0) return std::array<double, 3>{};
    return tilt_weights(count * in.dzm.positive(at), in.ht[at + 1], in.ht[at]);
  };
  const auto high = face(level, upper);
  const auto low = face(level - 1, lower);
  return {upper,  lower,        high[0] + low[0], high[1], high[2] + low[1] - low[0],
          low[2], in.dzt[level]};
}

std::vector<float> make_chain_levels(const Inputs& in, int stages) {
  const std::size_t nz = in.grid.nz;
  std::vector<float> levels(LEVEL_QUANTITIES * nz + 16);  // A vector may read past the end.
  for (std::size_t level = 1; level + 1 < nz; ++level) {
    const auto put = [&](std::size_t quantity, const auto& values) {
      for (const auto value : values) levels[quantity++ * nz + level] = static_cast<float>(value);
    };
    if (stages & STAGE_STRAIN) put(LEVEL_WIND, wind_row(in, level));
    if (stages & STAGE_FULL) put(LEVEL_LIFT, lift_row(in, level));
    if (stages & STAGE_BRUVAIS) {
      levels[LEVEL_GRAVITY * nz + level] = 9.80F / rise(in.zt, level - 1, level + 1);
    }
    if (stages & STAGE_TKEMY) {
      if (in.zt[level] <= in.zm[level - 1]) {
        refuse_element(in.zt.name, level, "is not above the face below");
      }
      levels[LEVEL_CENTRE * nz + level] = in.zt[level];
      levels[LEVEL_FACE * nz + level - 1] = in.zm[level - 1];
      levels[LEVEL_THICKNESS * nz + level] = rise(in.zm, level - 1, level);
    }
  }
  return levels;
}

Face face_at(const Input<float>& jacobian, std::size_t at) {
  return {jacobian.positive(at), 1 / jacobian[at]};
}

float scale_at(const Input<float>& inverse_spacing, const Input<float>& jacobian, std::size_t at) {
  return inverse_spacing.positive(at) / jacobian.positive(at);
}

std::vector<Metrics> make_metrics(const Inputs& in, const ChainPlan& plan) {
  check_count(in.rtgu.name, in.rtgu.values.size(), in.columns);
  std::vector<Metrics> table(in.columns);
  for_columns(plan, {1, 0, 1, 1}, [&](auto at) { table[at].east = face_at(in.rtgu, at); });
  for_columns(plan, {1, 1, 1, 0}, [&](auto at) { table[at].north = face_at(in.rtgv, at); });
  for_columns(plan, {1, 0, 1, 0}, [&](auto at) {
    table[at].edge = {scale_at(in.dxm, in.rtgm, at), in.f13m[at], scale_at(in.dym, in.rtgm, at),
                      in.f23m[at]};
  });
  for_columns(plan, {}, [&](auto at) {
    table[at].centre = {scale_at(in.dxt, in.rtgt, at), in.f13t[at], scale_at(in.dyt, in.rtgt, at),
                        in.f23t[at]};
  });
  return table;
}

std::vector<Lift> make_lifts(const Inputs& in, const ChainPlan& plan) {
  std::vector<Lift> table(in.columns);
  for (const auto reach : {Reach{1, 1, 0, 0}, Reach{0, 0, 1, 1}}) {
    for_columns(plan, reach, [&](auto at) { table[at].centre = face_at(in.rtgt, at); });
  }
  for_columns(plan, {.west = 1}, [&](auto at) {
    table[at].faces.scale_x = scale_at(in.dxu, in.rtgu, at);
    table[at].faces.slope_x = in.f13u[at];
  });
  for_columns(plan, {.south = 1}, [&](auto at) {
    table[at].faces.scale_y = scale_at(in.dyv, in.rtgv, at);
    table[at].faces.slope_y = in.f23v[at];
  });
  return table;
}

void add_horizontal_mixing(const ChainPlan& plan, const Tables& mixing, std::vector<Site>& sites) {
  for_columns(plan, {}, [&](auto at) {
    sites[at].floor = mixing.columns[at].floor;
    sites[at].length2 = mixing.columns[at].length2;
  });
}

ChainPlan make_plan(const TurbulenceGrid& grid, const MixingSettings& settings, int stages,
                    bool bounds) {
  const auto range = stages == 0 ? ColumnRange{1, grid.nx, 1, grid.ny} : active_range(grid);
  if ((stages & STAGE_STRAIN) && (range.first_x < 2 || range.last_x >= grid.nx ||
                                  range.first_y < 2 || range.last_y >= grid.ny)) {
    throw InputError{fmt::format(
        "STRAIN needs one inactive column on every side, but the active columns {}..{} x {}..{} "
        "(ia, iz, ja, jz) reach the edge of {} x {}",
        range.first_x, range.last_x, range.first_y, range.last_y, grid.nx, grid.ny)};
  }
  const auto edges = settings.boundaries.value_or(DomainEdges{});
  if (bounds && (((edges.west || edges.east) && grid.nx < 2) ||
                 ((edges.south || edges.north) && grid.ny < 2))) {
    throw InputError{describe(grid) + " has no column to copy to its boundaries (ibcon)"};
  }
  ChainPlan plan{};
  plan.nz = static_cast<int>(grid.nz);
  plan.nx = static_cast<int>(grid.nx);
  plan.ny = static_cast<int>(grid.ny);
  plan.begin_x = static_cast<int>(range.first_x) - 1;
  plan.end_x = static_cast<int>(range.last_x);
  plan.begin_y = static_cast<int>(range.first_y) - 1;
  plan.end_y = static_cast<int>(range.last_y);
  plan.stages = stages;
  plan.fills = settings.fill.has_value();
  plan.fill = settings.fill.value_or(0);
  plan.begin_row = plan.fills || bounds ? 0 : plan.begin_y;
  plan.end_row = plan.fills || bounds ? plan.ny : plan.end_y;
  plan.moisture = settings.moisture_level;
  plan.seeks_ice = settings.moisture_level == 3 && settings.ice;
  plan.grounded = settings.grounded;
  plan.west = edges.west;
  plan.east = edges.east;
  plan.south = edges.south;
  plan.north = edges.north;
  return plan;
}

}  // namespace

ChainTables::ChainTables(const TurbulenceGrid& grid, const MixingSettings& settings, int stages,
                         bool bounds)
    : plan{make_plan(grid, settings, stages, bounds)} {
  const Inputs in{grid};
  levels = make_chain_levels(in, stages);
  if (stages & STAGE_STRAIN) metrics = make_metrics(in, plan);
  if (stages & STAGE_FULL) lifts = make_lifts(in, plan);
  if (!bounds && (stages & ~(STAGE_STRAIN | STAGE_FULL)) == 0) return;

  if (stages != 0) check_count(in.rtgt.name, grid.jacobian.size(), in.columns);
  sites.resize(in.columns);
  for (std::size_t at = 0; bounds && at < sites.size(); ++at) {
    sites[at].first_level = first_level(grid, at);
  }
  if (stages == 0) return;
  for_columns(plan, {}, [&](auto at) {
    sites[at] = {0, 0, in.rtgt.positive(at), first_level(grid, at)};
  });

  if ((stages & (STAGE_HORIZONTAL | STAGE_MIXING)) == 0) return;
  const Tables mixing{grid, settings, std::nullopt};
  plan.ratio = mixing.cells.ratio;
  add_horizontal_mixing(plan, mixing, sites);
  for (std::size_t level = 0; level < mixing.levels.size(); ++level) {
    levels[LEVEL_LENGTH2 * grid.nz + level] = mixing.levels[level].length2;
    levels[LEVEL_CENTRE * grid.nz + level] = mixing.levels[level].height;
  }

  if ((stages & STAGE_TRACER) == 0) return;
  const auto advection =
      (stages & STAGE_MONOTONIC) ? TracerAdvection::monotonic : TracerAdvection::standard;
  tracer_sites = sites;
  add_horizontal_mixing(plan, {grid, settings, advection}, tracer_sites);
}

}  // namespace crosskern::turbulence
