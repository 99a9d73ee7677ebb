// The passes over real arrays that slabs, isolated systems and the dipole correction add to a
// solve. A group takes a tile, and its items take neighbouring values.
#include "workloads/dialect.h"
#include "workloads/hartree/formulas/hartree_box.h"
#include "workloads/hartree/formulas/hartree_table.h"
#include "workloads/hartree/formulas/hartree_totals.h"
#include "workloads/hartree/kernels/hartree_finish.h"

typedef struct {
  int j1, j2;
} Point;

FORMULA int values_in(const Extents* box, Tile tile) { return (tile.end - tile.begin) * box->row; }

FORMULA Point point_in(const Extents* box, Tile tile, int at) {
  const int rows = (int)divide((Unsigned64)at, box->row_reciprocal);
  const Point point = {at - rows * box->row, tile.begin + rows};
  return point;
}

// `tree` has `count` rows with a value from each item. Item 0 finds each row's sum at its start.
FORMULA void sum_rows(IN_LOCAL Real* tree, int count) {
  for (int active = GROUP_SIZE / 2; active > 0; active /= 2) {
    BARRIER();
    for (int row = 0; row < count && ITEM < active; ++row) {
      tree[row * GROUP_SIZE + ITEM] += tree[row * GROUP_SIZE + ITEM + active];
    }
  }
}

// The loads that an item of the survey has in flight.
#define SURVEY_BATCH 16

FIXED_GROUP_KERNEL hartree_box_survey(GLOBAL const Real* density, GLOBAL Real* sums,
                                      const Extents box) {
  LOCAL Real tree[SURVEY_COUNT * GROUP_SIZE];
  const Tile tile = tile_of(&box, GROUP);
  GLOBAL const Real* const values = density + row_start(&box, tile.begin, tile.j3);
  const int count = values_in(&box, tile);
  const Tile origin = {0, 0, 0};
  const Point step = point_in(&box, origin, GROUP_SIZE);
  Point p = point_in(&box, tile, ITEM);
  Real net = 0, gross = 0, rim = 0;
  for (int first = ITEM; first < count; first += SURVEY_BATCH * GROUP_SIZE) {
    Real batch[SURVEY_BATCH];
    EACH(at, SURVEY_BATCH)
    batch[at] = first + at * GROUP_SIZE < count ? values[first + at * GROUP_SIZE] : 0;
    EACH(at, SURVEY_BATCH) {
      const Real value = p.j1 < box.n1 ? batch[at] : 0;
      const bool on_face = (p.j1 == 0) | (p.j1 == box.n1 - 1) | (p.j2 == 0) | (p.j2 == box.n2 - 1);
      net += value;
      gross += fabs(value);
      rim += on_face ? fabs(value) : 0;
      const bool wraps = p.j1 + step.j1 >= box.row;
      p.j1 += step.j1 - (wraps ? box.row : 0);
      p.j2 += step.j2 + (wraps ? 1 : 0);
    }
  }
  tree[NET * GROUP_SIZE + ITEM] = net;
  tree[GROSS * GROUP_SIZE + ITEM] = gross;
  tree[RIM * GROUP_SIZE + ITEM] = rim;
  sum_rows(tree, SURVEY_COUNT);
  if (ITEM == 0) {
    EACH(sum, SURVEY_COUNT) sums[GROUP * SURVEY_COUNT + sum] = tree[sum * GROUP_SIZE];
  }
}

// The survey's net and gross sums, for planes that cross the rows. An item takes one column of one
// block.
FIXED_GROUP_KERNEL hartree_box_sum_columns(GLOBAL const Real* values, GLOBAL Real* sums,
                                           const Columns array) {
  const Signed64 index = (Signed64)GROUP * GROUP_SIZE + ITEM;
  const Signed64 block = index / array.columns;
  const int column = (int)(index - block * array.columns);
  // Do not test rows_left here. After an early return on such a difference, Intel's CPU compiler
  // (2026.2) runs the wrong items of a later kernel in the program.
  if (block * BLOCK_ROWS >= array.rows) return;
  const Signed64 rows_left = array.rows - block * BLOCK_ROWS;
  GLOBAL const Real* const top = values + block * BLOCK_ROWS * array.row + column;
  Real net = 0, gross = 0;
  for (int first = 0; first < BLOCK_ROWS; first += SURVEY_BATCH) {
    Real batch[SURVEY_BATCH];
    EACH(at, SURVEY_BATCH)
    batch[at] = first + at < rows_left ? top[(Signed64)(first + at) * array.row] : 0;
    EACH(at, SURVEY_BATCH) {
      net += batch[at];
      gross += fabs(batch[at]);
    }
  }
  sums[2 * block * array.columns + column] = net;
  sums[(2 * block + 1) * array.columns + column] = gross;
}

// A group takes a plane, and sums the magnitudes at each j1 and then those at each j2.
FIXED_GROUP_KERNEL hartree_box_project(GLOBAL const Real* density, GLOBAL Real* sums,
                                       const Extents box) {
  GLOBAL const Real* const plane = density + row_start(&box, 0, (int)GROUP);
  for (int at = ITEM; at < box.n1 + box.n2; at += GROUP_SIZE) {
    const bool is_column = at < box.n1;
    GLOBAL const Real* const line = plane + (is_column ? at : (Signed64)(at - box.n1) * box.row);
    const Signed64 stride = is_column ? box.row : 1;
    Real sum = 0;
    for (int j = 0; j < (is_column ? box.n2 : box.n1); ++j) sum += fabs(line[j * stride]);
    sums[(Signed64)GROUP * (box.n1 + box.n2) + at] = sum;
  }
}

// Fills all of `to`: with `from`, rolled, where the two meshes overlap, and with zeros elsewhere.
FIXED_GROUP_KERNEL hartree_box_resize(GLOBAL const Real* from, GLOBAL Real* to,
                                      const Extents source, const Extents box, const Roll roll) {
  const Tile tile = tile_of(&box, GROUP);
  const int n1 = lesser(source.n1, box.n1);
  const int n2 = lesser(source.n2, box.n2);
  const int n3 = lesser(source.n3, box.n3);
  const int j3 = rolled(tile.j3, roll.by3, n3);
  GLOBAL Real* const values = to + row_start(&box, tile.begin, tile.j3);
  for (int at = ITEM; at < values_in(&box, tile); at += GROUP_SIZE) {
    const Point p = point_in(&box, tile, at);
    const bool inside = (p.j1 < n1) & (p.j2 < n2) & (tile.j3 < n3);
    const Signed64 row = row_start(&source, rolled(p.j2, roll.by2, n2), j3);
    values[at] = inside ? from[row + rolled(p.j1, roll.by1, n1)] : 0;
  }
}

FIXED_GROUP_KERNEL hartree_box_ramp(GLOBAL Real* potential, const Extents box, const int first,
                                    const Real step) {
  const Tile tile = tile_of(&box, GROUP);
  GLOBAL Real* const values = potential + row_start(&box, tile.begin, tile.j3);
  const Real rise = step * centred(tile.j3, first, box.n3);
  for (int at = ITEM; at < values_in(&box, tile); at += GROUP_SIZE) values[at] += rise;
}

// The same, for a potential that rises along each row.
FIXED_GROUP_KERNEL hartree_box_ramp_rows(GLOBAL Real* potential, const Extents box, const int first,
                                         const Real step) {
  const Tile tile = tile_of(&box, GROUP);
  GLOBAL Real* const values = potential + row_start(&box, tile.begin, tile.j3);
  for (int at = ITEM; at < values_in(&box, tile); at += GROUP_SIZE) {
    values[at] += step * centred(point_in(&box, tile, at).j1, first, box.n1);
  }
}

FIXED_GROUP_KERNEL hartree_box_octant(GLOBAL const Real* wide, GLOBAL Real* to,
                                      const Extents source, const Extents box, const Signs signs,
                                      const Real scale) {
  const Tile tile = tile_of(&box, GROUP);
  GLOBAL Real* const values = to + row_start(&box, tile.begin, tile.j3);
  for (int at = ITEM; at < values_in(&box, tile); at += GROUP_SIZE) {
    const Point p = point_in(&box, tile, at);
    values[at] = p.j1 < box.n1 ? scale * in_octant(wide, &source, signs, p.j1, p.j2, tile.j3) : 0;
  }
}

// `slots` counts the spectrum's complex values.
FIXED_GROUP_KERNEL hartree_box_convolve(GLOBAL Real* spectrum, GLOBAL Real* factors,
                                        GLOBAL Real* results, const Extents slots,
                                        const Table table) {
  LOCAL Real tree[GROUP_SIZE];
  const Tile tile = tile_of(&slots, GROUP);
  GLOBAL Real* const values = spectrum + 2 * row_start(&slots, tile.begin, tile.j3);
  if (GROUP == 0 && ITEM == 0) results[MEAN_AT] = values[0];
  Real energy = 0;
  for (int at = ITEM; at < values_in(&slots, tile); at += GROUP_SIZE) {
    const Point p = point_in(&slots, tile, at);
    energy += use_table(&table, factors, p.j1, p.j2, tile.j3, values + 2 * at);
  }
  tree[ITEM] = energy;
  sum_rows(tree, 1);
  if (ITEM == 0) results[RESULT_COUNT + GROUP] = tree[0];
}
