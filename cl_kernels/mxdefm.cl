// MXDEFM. An item reads all its cells before it writes, so an output may be an input too.
#include "workloads/dialect.h"
#include "workloads/turbulence/formulas/mxdefm.h"
// After the formulas, whose types it uses.
#include "cl_kernels/quads.h"

#ifdef HORIZONTAL

FIXED_GROUP_KERNEL mxdefm_horizontal(const Cells cells, global const Column* restrict columns,
                                     global const CompactColumn* restrict compact_columns,
                                     global const float* horizontal_deformation,
                                     global const float* density,
                                     global float* horizontal_momentum) {
  const Unsigned64 first = first_cell(&cells);
  if (first >= cells.end) return;
  const float4 dh = load(&cells, horizontal_deformation, first);
  const float4 rho = load(&cells, density, first);
  const Place place = locate(&cells, columns, compact_columns, first);
  const InactiveValues inactive = inactive_values(
      &cells, horizontal_momentum, &place, get_group_id(0) % 2 == 0 ? BY_MERGING : BY_TOUCHING);
#define CELL(at) horizontal_coefficient(column_of(&place, at), dh.s##at, rho.s##at)
  store(&cells, horizontal_momentum, &place, (float4)(CELL(0), CELL(1), CELL(2), CELL(3)),
        inactive);
}

#else

#ifdef ISOTROPIC
#define IS_ISOTROPIC true
#else
#define IS_ISOTROPIC false
#endif

FIXED_GROUP_KERNEL mxdefm_full(const Cells cells, global const Column* restrict columns,
                               global const Level* restrict levels,
                               global const float* horizontal_deformation,
                               global const float* density,
                               global const float* vertical_deformation,
                               global const float* buoyancy, global float* horizontal_momentum,
                               global float* vertical_momentum, global float* vertical_scalar,
                               global float* richardson) {
  const Unsigned64 first = first_cell(&cells);
  if (first >= cells.end) return;
  const float4 dh = load(&cells, horizontal_deformation, first);
  const float4 rho = load(&cells, density, first);
  const float4 dv = load(&cells, vertical_deformation, first);
  const float4 n2 = load(&cells, buoyancy, first);
  const Place place = locate(&cells, columns, 0, first);
  const InactiveValues kmh = inactive_values(&cells, horizontal_momentum, &place, BY_MERGING);
  const InactiveValues kmv = inactive_values(&cells, vertical_momentum, &place, BY_TOUCHING);
  const InactiveValues khv = inactive_values(&cells, vertical_scalar, &place, BY_TOUCHING);
  const InactiveValues ri = inactive_values(&cells, richardson, &place, BY_TOUCHING);
#define CELL(at)                                                                                \
  mixing(IS_ISOTROPIC, cells.ratio, column_of(&place, at), levels[place.level.s##at], dh.s##at, \
         rho.s##at, dv.s##at, n2.s##at)
  const Mixing a = CELL(0), b = CELL(1), c = CELL(2), d = CELL(3);
#define STORE(field, inactive) \
  store(&cells, field, &place, (float4)(a.field, b.field, c.field, d.field), inactive)
  STORE(horizontal_momentum, kmh);
  STORE(vertical_momentum, kmv);
  STORE(vertical_scalar, khv);
  STORE(richardson, ri);
}

#endif
