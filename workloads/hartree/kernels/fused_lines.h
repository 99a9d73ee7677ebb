// The third axis in one pass: its forward transform, the Coulomb kernel with the seven sums, and
// its inverse. hartree_finish adds up the groups' sums.
#include "workloads/hartree/formulas/hartree.h"
// This header uses the types of the one above.
#include "workloads/hartree/formulas/hartree_line.h"

#ifdef DOUBLE_PRECISION
// A single-precision estimate and one cubic step. G^2 is well inside the range of both.
FORMULA double inverse_of(double x) {
  const double guess = normal_inverse((float)x);
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}
#else
FORMULA float inverse_of(float x) { return normal_inverse(x); }
#endif

enum { axis = 3 };

// The tile is reused for the sums, which are added up in this many lanes.
#define LANES (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define SUM_POINTS ((SUM_COUNT * GROUP_SIZE + 1) / 2)

// m3 of a point of the last stage. For all points but one, the compiler knows its sign.
FORMULA Real third_frequency(Task task, int at) {
  const int least = at * FREQUENCY_STEP(LAST);
  const Real first = (Real)task.frequency;
  if (2 * least > LENGTH) return first + (Real)(least - LENGTH);
  if (2 * (least + FREQUENCY_STEP(LAST) - 1) <= LENGTH) return first + (Real)least;
  return (Real)frequency((int)task.frequency + least, LENGTH);
}

FORMULA void load_line(GLOBAL Complex* data, int k1, int k2, Task task, Complex* points) {
  const Unsigned64 row = k2 + (Unsigned64)task.position * N2;
  EACH_POINT(at, 0)
  points[at] = load_wide(slot_on(data, row, k1, (Unsigned64)POSITION_STEP(0) * N2, at));
}

// `points` have their real and imaginary parts swapped.
FORMULA void store_line(const Complex* points, int k1, int k2, Task task, GLOBAL Complex* data) {
  const Unsigned64 row = k2 + (Unsigned64)task.position * N2;
  EACH_POINT(at, 0) {
    *slot_on(data, row, k1, (Unsigned64)POSITION_STEP(0) * N2, at) = swapped(points[at]);
  }
}

// The frequencies stay in registers between the two transforms.
FORMULA void end_forward(GLOBAL Complex* data, IN_LOCAL const Complex* tile, int k1, int k2,
                         Task task, Complex* points) {
  if (STAGES == 1) {
    load_line(data, k1, k2, task, points);
  } else {
    take(axis, LAST, task, tile, points);
  }
  butterfly(RADIX(LAST), points);
}

FORMULA void begin_inverse(Complex* points, int k1, int k2, Task task, GLOBAL Complex* data,
                           IN_LOCAL Complex* tile) {
  EACH_POINT(at, LAST) points[at] = swapped(points[at]);
  butterfly(RADIX(LAST), points);
  if (STAGES == 1) {
    store_line(points, k1, k2, task, data);
  } else {
    put(axis, LAST, task, points, tile);
  }
}

// Does the item's tasks of the last stage until a slot needs care: G = 0, one within rounding of
// the sphere, or one that may be kept on a Nyquist plane. Returns the first task left.
FORMULA unsigned solve_plainly(const Spectrum* spectrum, const Frame* frame, int k1, int k2,
                               GLOBAL Complex* data, IN_LOCAL Complex* tile, Sums* sums) {
  const Line line = line_of(frame, k1, frequency(k2, N2));
  if (line.across2 <= 2 * spectrum->lowest || k1 == spectrum->nyquist.k1 ||
      k2 == spectrum->nyquist.k2) {
    return ITEM;
  }
  const Real last = (LENGTH / 2) * frame->along3 - fabs(line.along);
  const bool meets_nyquist =
      spectrum->nyquist.k3 >= 0 && last * last + line.across2 <= spectrum->outer;

  Moments moments = {0, 0, 0};
  unsigned index = ITEM;
#pragma unroll 1
  for (; index < TASKS(LAST); index += GROUP_SIZE) {
    const Task task = task_of(axis, LAST, index);
    bool plain = !meets_nyquist || task.frequency != LENGTH / 2 % FREQUENCY_STEP(LAST);
    EACH_POINT(at, LAST) {
      const Real u = third_frequency(task, at) * frame->along3 + line.along;
      plain &= fabs(u * u + line.across2 - frame->cutoff) > frame->doubt;
    }
    if (!plain) break;

    Complex points[MOST_RADIX];
    end_forward(data, tile, k1, k2, task, points);
    EACH_POINT(at, LAST) {
      const Real u = third_frequency(task, at) * frame->along3 + line.along;
      const Real g2 = u * u + line.across2;
      Real re = points[at].x;
      Real im = points[at].y;
      solve_plain_slot(spectrum, frame, u, g2, inverse_of(g2), &re, &im, &moments);
      points[at] = complex_of(re, im);
    }
    begin_inverse(points, k1, k2, task, data, tile);
  }
  *sums = sums_of(frame, line_of(frame, k1, frequency(k2, N2)), moments,
                  k1 == 0 || 2 * k1 == spectrum->n1 ? (Real)1 : (Real)2);
  return index;
}

// One slot after another, in the task's own places in the tile, so that the loop need not unroll.
FORMULA void solve_with_care(const Spectrum* spectrum, int k1, int k2, Task task,
                             GLOBAL Complex* data, IN_LOCAL Complex* tile, Sums* sums,
                             GLOBAL Real* results) {
  Complex points[MOST_RADIX];
  end_forward(data, tile, k1, k2, task, points);
  if (k1 + k2 + task.frequency == 0) results[MEAN_AT] = points[0].x * spectrum->per_point;
  put(axis, LAST, task, points, tile);
#pragma unroll 1
  for (int at = 0; at < RADIX(LAST); ++at) {
    IN_LOCAL Complex* const point = tile + in_tile(axis, task.line, task.place + at);
    const Slot slot = {k1, k2, (int)task.frequency + at * FREQUENCY_STEP(LAST)};
    Real re = (*point).x;
    Real im = (*point).y;
    solve_slot(spectrum, slot, &re, &im, sums);
    *point = complex_of(re, im);
  }
  take(axis, LAST, task, tile, points);
  begin_inverse(points, k1, k2, task, data, tile);
}

// Sum i of the group goes to to[i * spacing]. The order is fixed, so a solve repeats bit for bit.
FORMULA void sum_over_group(Sums sums, IN_LOCAL Real* values, GLOBAL Real* to, Unsigned64 spacing) {
  BARRIER();
  EACH(which, SUM_COUNT) values[which * GROUP_SIZE + ITEM] = sums.of[which];
  BARRIER();
#pragma unroll 1
  for (unsigned index = ITEM; index < SUM_COUNT * LANES; index += GROUP_SIZE) {
    IN_LOCAL Real* const lane = values + index / LANES * GROUP_SIZE + index % LANES;
    Real sum = 0;
    EACH(at, GROUP_SIZE / LANES) sum += lane[at * LANES];
    *lane = sum;
  }
  BARRIER();
#pragma unroll 1
  for (unsigned which = ITEM; which < SUM_COUNT; which += GROUP_SIZE) {
    Real sum = 0;
    EACH(lane, LANES) sum += values[which * GROUP_SIZE + lane];
    to[which * spacing] = sum;
  }
}

REGISTER_CAPPED_KERNEL(CROSSKERN_MOST_REGISTERS)
hartree_lines(GLOBAL Complex* data, GLOBAL const Complex* __restrict roots,
              GLOBAL const Reach* __restrict reach, GLOBAL Real* results, const Spectrum spectrum,
              const Frame frame) {
  LOCAL Complex tile[TILE_POINTS > SUM_POINTS ? TILE_POINTS : SUM_POINTS];
  const Unsigned64 line = (Unsigned64)GROUP * LINES + (unsigned)ITEM % LINES;
  const int k1 = (int)(line % PITCH);
  const int k2 = (int)(line / PITCH);
  const bool exists = k1 < ROW && k2 < N2;
  const bool busy = exists && reaches(reach[k1].first, reach[k1].count, k2);
  Sums sums = {{0}};

  EACH_TASK(index, 0, busy && STAGES > 1) {
    const Task task = task_of(axis, 0, index);
    Complex points[MOST_RADIX];
    load_line(data, k1, k2, task, points);
    run_forth(axis, 0, task, roots, points);
    put(axis, 0, task, points, tile);
  }
  if (STAGES > 1) run_middle(axis, false, busy, roots, tile);

  if (busy) {
#ifdef ANY_PHYSICS
    unsigned index = ITEM;
#else
    unsigned index = solve_plainly(&spectrum, &frame, k1, k2, data, tile, &sums);
#endif
#pragma unroll 1
    for (; index < TASKS(LAST); index += GROUP_SIZE) {
      solve_with_care(&spectrum, k1, k2, task_of(axis, LAST, index), data, tile, &sums, results);
    }
  }

  if (STAGES > 1) run_middle(axis, true, busy, roots, tile);
  EACH_TASK(index, 0, busy && STAGES > 1) {
    const Task task = task_of(axis, 0, index);
    Complex points[MOST_RADIX];
    take(axis, 0, task, tile, points);
    run_back(axis, 0, task, roots, points);
    store_line(points, k1, k2, task, data);
  }

  // A library's plane transform reads every line.
  if (LIBRARY_PLANES && exists && !busy) {
    for (unsigned k3 = (unsigned)ITEM / LINES; k3 < LENGTH; k3 += GROUP_SIZE / LINES) {
      data[slot_of(k2 + (Unsigned64)k3 * N2, k1)] = complex_of(0, 0);
    }
  }
  sum_over_group(sums, (IN_LOCAL Real*)tile, results + RESULT_COUNT + GROUP,
                 ((Unsigned64)PITCH * N2 + LINES - 1) / LINES);
}
