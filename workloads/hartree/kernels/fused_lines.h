// The third axis in one pass: its forward transform, the Coulomb kernel with the sums, and its
// inverse. Under IS_LISTED it takes one process's lines of a distributed solve, as
// workloads/hartree/distributed/kept_lines.hpp lays them out.
#include "workloads/hartree/kernels/hartree_finish.h"

enum { axis = 3 };

// Where a task's points of the first stage lie.
#if IS_LISTED
typedef struct {
  Slots slots;
  unsigned first_plane;
} LinePoints;

FORMULA LinePoints points_of(Slots slots, int k1, int k2, Task task) {
  const LinePoints line = {slots, task.position + slots.roll};
  return line;
}

FORMULA GLOBAL Complex* point_on(LinePoints line, int at) {
  const unsigned plane = line.first_plane + at * POSITION_STEP(0);
  return line.slots.rows + (plane < BOX3 ? plane : plane - BOX3) * line.slots.lines;
}
#else
// The rows from one point to the next.
#define ROW_STEP ((Unsigned64)POSITION_STEP(0) * N2)

typedef Series LinePoints;

FORMULA LinePoints points_of(Slots slots, int k1, int k2, Task task) {
  return series_of(slots, k2 + (Unsigned64)task.position * N2, k1, ROW_STEP);
}

FORMULA GLOBAL Complex* point_on(LinePoints line, int at) { return slot_on(line, ROW_STEP, at); }
#endif

FORMULA void load_line(Slots slots, int k1, int k2, Task task, Complex* points) {
  const LinePoints line = points_of(slots, k1, k2, task);
  EACH_POINT(at, 0) {
    points[at] = is_below(BOX3, task.position, POSITION_STEP(0), at) ? load_wide(point_on(line, at))
                                                                     : complex_of(0, 0);
  }
}

// `points` have their real and imaginary parts swapped.
FORMULA void store_line(const Complex* points, int k1, int k2, Task task, Slots slots) {
  const LinePoints line = points_of(slots, k1, k2, task);
  EACH_POINT(at, 0) {
    if (!is_below(BOX3, task.position, POSITION_STEP(0), at)) continue;
    *point_on(line, at) = swapped(points[at]);
  }
}

// The frequencies stay in registers between the two transforms.
FORMULA void end_forward(Slots slots, IN_LOCAL const Complex* tile, int k1, int k2, Task task,
                         Complex* points) {
  if (STAGES == 1) {
    load_line(slots, k1, k2, task, points);
  } else {
    take(axis, LAST, task, tile, points);
  }
  butterfly(RADIX(LAST), points);
}

FORMULA void begin_inverse(Complex* points, int k1, int k2, Task task, Slots slots,
                           IN_LOCAL Complex* tile) {
  EACH_POINT(at, LAST) points[at] = swapped(points[at]);
  butterfly(RADIX(LAST), points);
  if (STAGES == 1) {
    store_line(points, k1, k2, task, slots);
  } else {
    put(axis, LAST, task, points, tile);
  }
}

// Each of these two has solve_line(), the functions beside it, and the kernel's last parameters.
#if IS_TABULATED
#include "workloads/hartree/kernels/fused_table.h"
#else
#include "workloads/hartree/kernels/fused_coulomb.h"
#endif

// The tile is reused for the sums, which are added up in this many lanes.
#define LANES (GROUP_SIZE < 16 ? GROUP_SIZE : 16)

// Sum i of the group goes to to[i * spacing]. The order is fixed, so a solve repeats bit for bit.
FORMULA void sum_over_group(Sums sums, IN_LOCAL Real* values, GLOBAL Real* to, Unsigned64 spacing) {
  BARRIER();
  EACH(which, SUMS) values[which * GROUP_SIZE + ITEM] = sums.of[which];
  BARRIER();
#pragma unroll 1
  for (unsigned index = ITEM; index < SUMS * LANES; index += GROUP_SIZE) {
    IN_LOCAL Real* const lane = values + index / LANES * GROUP_SIZE + index % LANES;
    Real sum = 0;
    EACH(at, GROUP_SIZE / LANES) sum += lane[at * LANES];
    *lane = sum;
  }
  BARRIER();
#pragma unroll 1
  for (unsigned which = ITEM; which < SUMS; which += GROUP_SIZE) {
    Real sum = 0;
    EACH(lane, LANES) sum += values[which * GROUP_SIZE + lane];
    to[which * spacing] = sum;
  }
}

// The groups of one k2 share out the rows of a later one, and ask the cache for them. Whole rows
// suit the memory better than a tile's narrow pieces do.
FORMULA void fetch_rows(GLOBAL const Complex* rows, GLOBAL const Reach* reach) {
  const unsigned step = 64 / sizeof(Complex);
  const unsigned pieces = (STORED_ROW + step - 1) / step;
  const unsigned share = (BOX3 * pieces * LINES + PITCH - 1) / PITCH;
  const Unsigned64 line = (Unsigned64)GROUP * LINES;
  if (AHEAD == 0 || line / PITCH + AHEAD >= N2) return;
  const int k2 = k2_of((int)(line / PITCH) + AHEAD);
  const unsigned first = (unsigned)(line % PITCH * BOX3 * pieces / PITCH);
  EACH(round, (share + GROUP_SIZE - 1) / GROUP_SIZE) {
    const unsigned at = ITEM + round * GROUP_SIZE;
    const unsigned k3 = (first + at) / pieces;
    const unsigned k1 = (first + at) % pieces * step;
    if (at >= share || k3 >= BOX3) continue;
    if (IS_TABULATED || reaches(reach[k1].first, reach[k1].count, k2)) {
      PREFETCH(rows + (k2 + (Unsigned64)k3 * N2) * STORED_ROW + k1);
    }
  }
}

// A long last stage in double precision, beside the Coulomb kernel's values, spills on Ponte
// Vecchio.
#if defined(DOUBLE_PRECISION) && !IS_TABULATED && MOST_RADIX > 8
#define LINE_REGISTERS DOUBLED_REGISTERS
#else
#define LINE_REGISTERS
#endif

#if IS_LISTED
#define LIST_PARAMETERS                                                            \
  , GLOBAL const unsigned *order, const unsigned first_line, const unsigned lines, \
      const unsigned roll
#else
#define LIST_PARAMETERS
#endif

LINE_REGISTERS
REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS)
hartree_lines(GLOBAL Complex* rows, GLOBAL Complex* nyquist, GLOBAL const Complex* __restrict roots,
              GLOBAL const Reach* __restrict reach, GLOBAL Real* results,
              LINE_PARAMETERS LIST_PARAMETERS) {
  DECLARE_TILE;
  const Unsigned64 line = (Unsigned64)GROUP * LINES + (unsigned)ITEM % LINES;
#if IS_LISTED
  const bool exists = line < lines;
  const Slots slots = {rows + (exists ? line : 0), nyquist, lines, roll};
  const unsigned slot = exists ? order[first_line + line] : 0;
  const int k1 = (int)(slot % ROW);
  const int k2 = (int)(slot / ROW);
  bool busy = exists;
#else
  // The lines of the Nyquist column come last, side by side.
  const Slots slots = {rows, nyquist};
  const bool is_nyquist = line >= (Unsigned64)PITCH * N2;
  const int k1 = is_nyquist ? BELOW_NYQUIST : (int)(line % PITCH);
  const int index2 = (int)(is_nyquist ? line - (Unsigned64)PITCH * N2 : line / PITCH);
  const int k2 = k2_of(index2);
  const bool exists = is_nyquist ? HAS_NYQUIST && index2 < N2 : k1 < BELOW_NYQUIST;
  bool busy = exists && (IS_TABULATED || reaches(reach[k1].first, reach[k1].count, k2));
#endif
  Sums sums = {{0}};
  if (4 * ITEM < LENGTH) PREFETCH(roots + 4 * ITEM);
  if (busy) prepare_line(LINE_ARGUMENTS, k1, k2);
  SUM_BESIDE(&sums);
  await_previous_kernel();
#if IS_LISTED
  if (first_line > 0 && GROUP == 0 && ITEM == 0) results[MEAN_AT] = 0;
#endif

  EACH_TASK(index, 0, busy && STAGES > 1) {
    const Task task = task_of(axis, 0, index);
    Complex points[MOST_RADIX];
    load_line(slots, k1, k2, task, points);
    run_forth(axis, 0, task, roots, points);
    put(axis, 0, task, points, tile);
  }
  fetch_rows(rows, reach);
  if (STAGES > 1) run_middle(axis, false, busy, roots, tile);
  if (busy) solve_line(LINE_ARGUMENTS, slots, k1, k2, tile, &sums, results);

  // A library's plane transform reads every line.
  if (LIBRARY_PLANES && exists && !busy) {
    for (unsigned k3 = (unsigned)ITEM / LINES; k3 < LENGTH; k3 += GROUP_SIZE / LINES) {
      *slot_on(series_of(slots, k2, k1, N2), N2, k3) = complex_of(0, 0);
    }
  }
  busy = busy && transforms_back(LINE_ARGUMENTS);
  if (STAGES > 1) run_middle(axis, true, busy, roots, tile);
  EACH_TASK(index, 0, busy && STAGES > 1) {
    const Task task = task_of(axis, 0, index);
    Complex points[MOST_RADIX];
    take(axis, 0, task, tile, points);
    run_back(axis, 0, task, roots, points);
    store_line(points, k1, k2, task, slots);
  }
  sum_over_group(sums, (IN_LOCAL Real*)tile, results + RESULT_COUNT + GROUP, GROUPS);
}
