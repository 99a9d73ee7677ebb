// KLBND, on those of its coefficients that are written.
#include "workloads/turbulence/kernels/arguments.h"

// An item for each column.
FIXED_GROUP_KERNEL klbnd_ends(PARAMETERS) {
  const Arrays whole = {ALL_ARRAYS(AS_WHOLE)};
  const Signed64 column = (Signed64)plan.begin_row * plan.nx + GROUP * GROUP_SIZE + ITEM;
  if (column >= (Signed64)plan.end_row * plan.nx) return;
  const Signed64 cell = column * plan.nz;
  const int first_level = whole.sites[column].first_level;
#define EXTEND(name) \
  extend_column(&plan, column, whole.name + cell, whole.density + cell, first_level)
  EACH_BOUNDED(plan, EXTEND);
}

// An item for each cell of the columns that side_copy() counts.
FIXED_GROUP_KERNEL klbnd_sides(PARAMETERS) {
  const Arrays whole = {ALL_ARRAYS(AS_WHOLE)};
  const Signed64 item = GROUP * GROUP_SIZE + ITEM;
  const Signed64 index = item / plan.nz, level = item % plan.nz;
  if (index / 2 >= plan.end_row - plan.begin_row + plan.nx) return;
  const SideCopy copy = side_copy(&plan, index);
  if (copy.from == copy.to) return;
#define COPY(name) whole.name[copy.to * plan.nz + level] = whole.name[copy.from * plan.nz + level]
  EACH_BOUNDED(plan, COPY);
}
