// A helper's part of a step: the work on whole columns. `lane` counts the helpers.
//
// Each stage takes what another left in the step before, so one barrier in a step serves them all.

#define HELPERS 32

// Every item calls this, before the first barrier. A load from global memory in a step would wait
// behind those of the next row.
FORMULA void load_layers(const Strip* strip) {
  if (!HAS(STAGE_TKEMY)) return;
  for (int level = ITEM; level < NZ; level += GROUP_SIZE) {
    strip->shared->layers[level].thickness = strip->levels[LEVEL_THICKNESS * NZ + level];
    strip->shared->layers[level].centre = strip->levels[LEVEL_CENTRE * NZ + level];
    strip->shared->faces[level] = strip->levels[LEVEL_FACE * NZ + level];
  }
}

FORMULA float ground_under(const Strip* strip, int first_level) {
  return strip->shared->faces[first_level - 1];
}

// TKEMY's sums over each column, in parts.
FORMULA void sum_parts(const Strip* strip, int lane, int row) {
  if (!has_row(strip, row)) return;
  OUTER_LOOP for (int entry = lane; entry < STRIP_COLUMNS * SUM_PARTS; entry += HELPERS) {
    const int x = entry / SUM_PARTS, lowest = entry % SUM_PARTS + 1;
    if (!has_column(strip, x)) continue;
    const int first_level = first_level_of(strip, row, x);
    const float ground = ground_under(strip, first_level);
    IN_LOCAL const float* const tke = ROW(tke, row) + x * NZ;
    Sums sums = {0.0f, 0.0f};
#pragma unroll 16
    for (int step = 0; step < NZ - 2; step += SUM_PARTS) {
      const int level = lowest + step;
      if (step + SUM_PARTS > NZ - 2 && level > NZ - 2) break;
      const Layer layer = strip->shared->layers[level];
      // A factor that all speeds share would cancel.
      const float weight = close_root(tke[level]) * layer.thickness;
      if (HAS_RAISED_GROUND && level < first_level) continue;
      sums.weights += weight;
      sums.weighted_heights += weight * (layer.centre - ground);
    }
    strip->shared->sums[row & 1][entry] = sums;
  }
}

FORMULA void find_scales(const Strip* strip, int x, int row) {
  if (!has_row(strip, row) || !has_column(strip, x)) return;
  const Site site = TABLE_ROW(Site, sites, row)[x];
  float weights = 0.0f, weighted_heights = 0.0f;
  EACH(part, SUM_PARTS) {
    const Sums sums = strip->shared->sums[row & 1][x * SUM_PARTS + part];
    weights += sums.weights;
    weighted_heights += sums.weighted_heights;
  }
  const Scales scales = {outer_length(weighted_heights, weights, site.jacobian),
                         ground_under(strip, first_level_of(strip, row, x))};
  strip->shared->scales[row & 1][x] = scales;
}

// The lowest cell takes the production of the cell above it, which another item had.
FORMULA void borrow_production(const Strip* strip, int x, int row) {
  if (!strip->plan->grounded || !has_row(strip, row) || !has_column(strip, x)) return;
  ROW(tendency, row)
  [x * NZ + first_level_of(strip, row, x)] += strip->shared->lent_production[row & 1][x];
}

// The step's fetches have arrived.
FORMULA void tend_columns(const Strip* strip, int lane, int step) {
  if (HAS(STAGE_TKEMY)) {
    if (IS_SENT(tendency)) borrow_production(strip, lane, step - 1);
    find_scales(strip, lane, step + 1);
    sum_parts(strip, lane, step + 2);
  }
  if (SEEKS_ICE && lane < STRIP_COLUMNS) {
    IN_LOCAL IceLevels* const ice = &strip->shared->ice_levels[(step + 1) & 1][lane];
    ice->frozen = ice->unknown = NZ;
  }
}

// The outputs' lowest and highest levels, which no worker writes. A helper takes one or two.
#define END_TURNS ((2 * STRIP_COLUMNS + HELPERS - 1) / HELPERS)

typedef struct {
  Results turns[END_TURNS];
} Ends;

#define FOR_ENDS(ACTION)                                     \
  EACH(turn, END_TURNS) {                                    \
    const int end = lane + turn * HELPERS;                   \
    const int cell = end / 2 * NZ + end % 2 * (NZ - 1);      \
    if (has_row(strip, row) && has_column(strip, end / 2)) { \
      EACH_COEFFICIENT(ACTION);                              \
      EACH_DEFORMATION(ACTION);                              \
    }                                                        \
  }
#define READ_END(name) \
  if (IS_SENT(name)) ends->turns[turn].name = UNCOMPUTED(name, cell)
#define WRITE_END(name) \
  if (IS_SENT(name)) ROW(name, row)[cell] = ends->turns[turn].name

// These two are apart so that other work hides the latency of reading kept cells.
FORMULA void read_ends(const Strip* strip, int lane, int row,
                       Ends* ends){FOR_ENDS(READ_END)} FORMULA
    void write_ends(const Strip* strip, int lane, int row, const Ends* ends) {
  FOR_ENDS(WRITE_END)
}
