#pragma once

#include "formats/turbulence_case.hpp"
#include "workloads/turbulence/benchmark/reference/turbulence.hpp"

namespace crosskern::reference {

/// Views the arrays of `c`. KLBND's `coefficient` takes the place of the first output.
inline Problem problem_of(const formats::TurbulenceCase& c) {
  Problem problem{.grid = c.grid(),
                  .settings = c.settings,
                  .routines = {c.strain, c.bruvais, c.mxdefm, c.tracer, c.tkemy, c.klbnd},
                  .inputs = {c.u, c.v, c.w, c.potential_temperature, c.vapour, c.total_water,
                             c.cloud_water, c.exner_perturbation, c.base_exner, c.density, c.tke,
                             c.horizontal_deformation, c.vertical_deformation, c.buoyancy}};
  problem.before[horizontal_momentum] = c.coefficient;
  problem.before[tke_tendency] = c.tke_tendency;
  return problem;
}

}  // namespace crosskern::reference
