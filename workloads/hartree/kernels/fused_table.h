// What an isolated box's solve does between the two transforms of a line: it multiplies by a
// table's factors, and sums the energy. The same kernel makes that table.
#include "workloads/hartree/formulas/hartree_table.h"

// The energy, the density's magnitudes, and those on the box's faces.
#define SUMS 3
#define LINE_PARAMETERS GLOBAL const Real *density, GLOBAL Real *factors, const Table table
#define LINE_ARGUMENTS factors, &table
#define SUM_BESIDE(sums) sum_magnitudes(density, sums)

// 0, -1, 1, -2, 2 and so on, so that the cache still holds the factors that two lines share.
FORMULA int k2_of(int index) { return index % 2 == 0 ? index / 2 : N2 - (index + 1) / 2; }

// Each group takes a few rows of the density. This kernel is short of instructions and not of
// bandwidth, so that costs less than a survey would.
FORMULA void sum_magnitudes(GLOBAL const Real* density, Sums* sums) {
  const unsigned rows = (BOX2 * BOX3 + GROUPS - 1) / GROUPS;
#pragma unroll 8
  for (unsigned round = 0; round < (rows * BOX1 + GROUP_SIZE - 1) / GROUP_SIZE; ++round) {
    const unsigned at = ITEM + round * GROUP_SIZE;
    const unsigned row = (unsigned)GROUP * rows + at / BOX1;
    const bool exists = at < rows * BOX1 && row < BOX2 * BOX3;
    const Real magnitude = exists ? fabs(density[(Unsigned64)row * REAL_ROW + at % BOX1]) : 0;
    const bool on_face =
        ((at + 1) % BOX1 < 2) | ((row + 1) % BOX2 < 2) | (row < BOX2) | (row + BOX2 >= BOX2 * BOX3);
    sums->of[1] += magnitude;
    sums->of[2] += on_face ? magnitude : 0;
  }
}

// The items at the tile's two edges ask the cache for its factors.
FORMULA void prepare_line(GLOBAL Real* factors, const Table* table, int k1, int k2) {
  if ((unsigned)(ITEM + 1) % LINES > 1) return;
#pragma unroll 1
  for (int k3 = (unsigned)ITEM / LINES; k3 < table->held3; k3 += GROUP_SIZE / LINES) {
    PREFETCH(factors + table_entry(table, k1, k2, k3));
  }
}

FORMULA bool transforms_back(GLOBAL Real* factors, const Table* table) {
  return table->use == TABLE_IS_READ;
}

FORMULA void fill_table(GLOBAL Real* factors, const Table* table, int k1, int k2, Task task,
                        const Complex* points, IN_LOCAL Complex* tile) {
  put(axis, LAST, task, points, tile);
#pragma unroll 1
  for (int at = 0; at < RADIX(LAST); ++at) {
    enter_in_table(table, factors, k1, k2, (int)task.frequency + at * FREQUENCY_STEP(LAST),
                   tile[in_tile(axis, task.line, task.place + at)].x);
  }
}

FORMULA void solve_line(GLOBAL Real* factors, const Table* table, Slots slots, int k1, int k2,
                        IN_LOCAL Complex* tile, Sums* sums, GLOBAL Real* results) {
  GLOBAL const Real* const first = factors + table_entry(table, k1, k2, 0);
  const unsigned spacing = table->held2 * ROW;
  Real energy = 0;
  EACH_TASK(index, LAST, true) {
    const Task task = task_of(axis, LAST, index);
    Complex points[MOST_RADIX];
    end_forward(slots, tile, k1, k2, task, points);
    if (table->use != TABLE_IS_READ) {
      fill_table(factors, table, k1, k2, task, points, tile);
      continue;
    }
    if (k1 + k2 + task.frequency == 0) results[MEAN_AT] = points[0].x;
    EACH_POINT(at, LAST) {
      const int k3 = (int)task.frequency + at * FREQUENCY_STEP(LAST);
      const bool is_low = 2 * (at + 1) * FREQUENCY_STEP(LAST) <= LENGTH;
      const unsigned held = is_low ? k3 : held_index(k3, table->held3, LENGTH);
      Real re = points[at].x;
      Real im = points[at].y;
      energy += convolve_slot(first[(Unsigned64)held * spacing], &re, &im);
      points[at] = complex_of(re, im);
    }
    begin_inverse(points, k1, k2, task, slots, tile);
  }
  sums->of[0] = copies_in(table, k1) * energy;
}
