// The order of the routines, and KLBND.

#include "workloads/turbulence/benchmark/reference/column.hpp"

namespace crosskern::reference {
namespace {

bool is_active(const TurbulenceGrid& grid, std::size_t column) {
  const auto range = grid.active.value_or(ColumnRange{2, grid.nx - 1, 2, grid.ny - 1});
  const auto i = column % grid.nx + 1;
  const auto j = column / grid.nx + 1;
  return i >= range.first_x && i <= range.last_x && j >= range.first_y && j <= range.last_y;
}

Column before_klbnd(const Problem& problem, std::size_t index) {
  Column column{problem, index};
  const auto& routines = problem.routines;
  const bool active = is_active(problem.grid, index);
  if (active && routines.strain) strain(column);
  if (active && routines.bruvais) bruvais(column);
  if (routines.tracer) {
    mxdefm_tracer(column, *routines.tracer);
  } else if (active && routines.mxdefm) {
    mxdefm(column);
  }
  if (active && routines.tkemy) tkemy(column, problem.before[tke_tendency]);
  return column;
}

/// The column whose values the copies along the edges bring to `column`.
std::size_t edge_source(const Problem& problem, std::size_t column) {
  const auto edges = problem.settings.boundaries.value_or(DomainEdges{});
  const auto inward = [](std::size_t index, std::size_t size, bool first, bool last) {
    if (last && index == size - 1) --index;
    return first && index == 0 ? 1 : index;
  };
  const auto nx = problem.grid.nx;
  return inward(column % nx, nx, edges.west, edges.east) +
         nx * inward(column / nx, problem.grid.ny, edges.south, edges.north);
}

Profile klbnd(const Problem& problem, const Column& source, Output output, bool copied) {
  auto profile = source.outputs.at(output);
  const auto held = [&](std::size_t k) {
    return profile[k].value_or(problem.unwritten(output, source.index * source.grid.nz + k));
  };
  const auto extend = [&](std::size_t k, std::size_t from) {
    const auto density = problem.inputs.density;
    const bool is_fill = !source.outputs.at(output)[from] && problem.settings.fill &&
                         held(from).value == *problem.settings.fill;
    profile[k] =
        is_fill ? held(from) : held(from) * source.at(density, k) / source.at(density, from);
  };
  for (std::size_t k = 0; k < source.lowest; ++k) extend(k, source.lowest);
  extend(source.top, source.top - 1);
  for (std::size_t k = source.lowest; copied && k < source.top; ++k) profile[k] = held(k);
  return profile;
}

}  // namespace

Column::Column(const Problem& problem, std::size_t column)
    : grid{problem.grid},
      settings{problem.settings},
      inputs{problem.inputs},
      index{column},
      lowest{grid.lowest_level.empty() ? 1
                                       : static_cast<std::size_t>(grid.lowest_level[column] - 1)},
      top{grid.nz - 1} {
  for (auto& profile : outputs) profile.resize(grid.nz);
}

float Problem::unwritten(Output output, std::size_t cell) const {
  const bool klbnd_alone = routines.klbnd && !routines.mxdefm && !routines.tkemy;
  if (settings.fill && output != tke_tendency && !klbnd_alone) return *settings.fill;
  return before.at(output).empty() ? 0 : before.at(output)[cell];
}

Profiles evaluate(const Problem& problem, std::size_t column) {
  auto own = before_klbnd(problem, column);
  if (problem.routines.klbnd) {
    const auto index = edge_source(problem, column);
    const auto source = index == column ? own : before_klbnd(problem, index);
    for (const auto output : {horizontal_momentum, vertical_momentum, vertical_scalar}) {
      own.outputs.at(output) = klbnd(problem, source, output, index != column);
    }
  }
  return std::move(own.outputs);
}

}  // namespace crosskern::reference
