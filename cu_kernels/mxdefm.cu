// MXDEFM. A thread reads all its cells before it writes, so an output may be an input too.
#include "workloads/dialect.h"
#include "workloads/turbulence/formulas/mxdefm.h"
// After the formulas, whose types it uses.
#include "cu_kernels/quads.cuh"

#ifdef HORIZONTAL

FIXED_GROUP_KERNEL mxdefm_horizontal(const Cells cells, const Column* __restrict__ columns,
                                     const CompactColumn* __restrict__ compact_columns,
                                     const float* horizontal_deformation, const float* density,
                                     float* horizontal_momentum) {
  const Unsigned64 first = first_cell(cells);
  if (first >= cells.end) return;
  const Quad dh = load(cells, horizontal_deformation, first);
  const Quad rho = load(cells, density, first);
  const Place place = locate(cells, columns, compact_columns, first);
  const InactiveValues inactive = inactive_values(cells, horizontal_momentum, place,
                                                  blockIdx.x % 2 == 0 ? BY_MERGING : BY_TOUCHING);
  Quad kmh;
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    kmh.cell[at] = horizontal_coefficient(place.column[at], dh.cell[at], rho.cell[at]);
  }
  store(cells, horizontal_momentum, place, kmh, inactive);
}

#else

#ifdef ISOTROPIC
#define IS_ISOTROPIC true
#else
#define IS_ISOTROPIC false
#endif

FIXED_GROUP_KERNEL mxdefm_full(const Cells cells, const Column* __restrict__ columns,
                               const Level* __restrict__ levels,
                               const float* horizontal_deformation, const float* density,
                               const float* vertical_deformation, const float* buoyancy,
                               float* horizontal_momentum, float* vertical_momentum,
                               float* vertical_scalar, float* richardson) {
  const Unsigned64 first = first_cell(cells);
  if (first >= cells.end) return;
  const Quad dh = load(cells, horizontal_deformation, first);
  const Quad rho = load(cells, density, first);
  const Quad dv = load(cells, vertical_deformation, first);
  const Quad n2 = load(cells, buoyancy, first);
  const Place place = locate(cells, columns, nullptr, first);
  const InactiveValues inactive[] = {inactive_values(cells, horizontal_momentum, place, BY_MERGING),
                                     inactive_values(cells, vertical_momentum, place, BY_TOUCHING),
                                     inactive_values(cells, vertical_scalar, place, BY_TOUCHING),
                                     inactive_values(cells, richardson, place, BY_TOUCHING)};
  Quad kmh, kmv, khv, ri;
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    const Mixing cell = mixing(IS_ISOTROPIC, cells.ratio, place.column[at], levels[place.level[at]],
                               dh.cell[at], rho.cell[at], dv.cell[at], n2.cell[at]);
    kmh.cell[at] = cell.horizontal_momentum;
    kmv.cell[at] = cell.vertical_momentum;
    khv.cell[at] = cell.vertical_scalar;
    ri.cell[at] = cell.richardson;
  }
  store(cells, horizontal_momentum, place, kmh, inactive[0]);
  store(cells, vertical_momentum, place, kmv, inactive[1]);
  store(cells, vertical_scalar, place, khv, inactive[2]);
  store(cells, richardson, place, ri, inactive[3]);
}

#endif
