// KLBND, on those of the three coefficients that are written.
#include "shared_kernels/arguments.h"

// An item for each column.
KERNEL klbnd_ends(PARAMETERS) {
  const Arrays whole = {ALL_ARRAYS(AS_WHOLE)};
  const Signed64 column = (Signed64)sweep.begin_row * sweep.nx + GROUP * GROUP_SIZE + ITEM;
  if (column >= (Signed64)sweep.end_row * sweep.nx) return;
  const Signed64 cell = column * sweep.nz;
  const int first_level = whole.sites[column].first_level;
#define EXTEND(name) \
  extend_column(&sweep, column, whole.name + cell, whole.density + cell, first_level)
  EACH_BOUNDED(sweep, EXTEND);
}

// An item for each cell of the columns that side_copy() counts.
KERNEL klbnd_sides(PARAMETERS) {
  const Arrays whole = {ALL_ARRAYS(AS_WHOLE)};
  const Signed64 item = GROUP * GROUP_SIZE + ITEM;
  const Signed64 index = item / sweep.nz, level = item % sweep.nz;
  if (index / 2 >= sweep.end_row - sweep.begin_row + sweep.nx) return;
  const SideCopy copy = side_copy(&sweep, index);
  if (copy.from == copy.to) return;
#define COPY(name) whole.name[copy.to * sweep.nz + level] = whole.name[copy.from * sweep.nz + level]
  EACH_BOUNDED(sweep, COPY);
}
