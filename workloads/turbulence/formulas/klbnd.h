// The boundary values of a coefficient (KLBND). It needs workloads/turbulence/formulas/chain.h.

#define EACH_BOUNDED(plan, ACTION)                                    \
  if (WRITES(plan, horizontal_momentum)) ACTION(horizontal_momentum); \
  if (WRITES(plan, vertical_momentum)) ACTION(vertical_momentum);     \
  if (WRITES(plan, vertical_scalar)) ACTION(vertical_scalar);         \
  if (WRITES(plan, horizontal_tracer)) ACTION(horizontal_tracer)

// Whether cells of the column may hold the fill in place of a coefficient. In the active columns of
// a step they do not, whatever their value.
FORMULA bool may_hold_fill(const ChainPlan* plan, Signed64 column) {
  const int x = (int)column % plan->nx, y = (int)column / plan->nx;
  return plan->fills && (plan->stages == 0 || x < plan->begin_x || x >= plan->end_x ||
                         y < plan->begin_y || y >= plan->end_y);
}

FORMULA bool is_fill(const ChainPlan* plan, Signed64 column, float value) {
  return value == plan->fill && is_comparable(value) && may_hold_fill(plan, column);
}

// The pointers are those of the column. The fill is no coefficient, and is copied unscaled.
FORMULA void extend_column(const ChainPlan* plan, Signed64 column, GLOBAL float* coefficient,
                           GLOBAL const float* density, int first_level) {
  const int nz = plan->nz;
  const float lowest = coefficient[first_level], highest = coefficient[nz - 2];
  const float top = highest * density[nz - 1] / density[nz - 2];
  const bool lowest_is_fill = is_fill(plan, column, lowest);
  for (int level = 0; level < first_level; ++level) {
    const float scaled = lowest * density[level] / density[first_level];
    coefficient[level] = lowest_is_fill ? lowest : scaled;
  }
  coefficient[nz - 1] = is_fill(plan, column, highest) ? highest : top;
}

// The place along one axis that `at` is copied from. It is never itself overwritten.
FORMULA int source_of(int at, int count, int low_edge, int high_edge) {
  const int inward = high_edge && at == count - 1 ? at - 1 : at;
  return low_edge && inward == 0 ? 1 : inward;
}

typedef struct {
  Signed64 from, to;  // Columns of the whole array; equal where nothing is to be copied
} SideCopy;

// The columns of the covered rows that may lie on a side: two in each row, and then the first and
// the last row whole. `index` is below 2 * (rows + nx).
FORMULA SideCopy side_copy(const ChainPlan* plan, Signed64 index) {
  const int rows = plan->end_row - plan->begin_row;
  const int along = (int)(index / 2);
  const bool is_high = index % 2 != 0;
  const int x = along < rows ? (is_high ? plan->nx - 1 : 0) : along - rows;
  const int y = along < rows ? plan->begin_row + along : (is_high ? plan->ny - 1 : 0);
  const bool on_row = y == 0 || y == plan->ny - 1;
  const bool repeats = along < rows ? on_row : is_high && y == 0;
  SideCopy copy = {0, 0};
  if (repeats || y < plan->begin_row || y >= plan->end_row) return copy;
  copy.to = (Signed64)y * plan->nx + x;
  copy.from = (Signed64)source_of(y, plan->ny, plan->south, plan->north) * plan->nx +
              source_of(x, plan->nx, plan->west, plan->east);
  return copy;
}
