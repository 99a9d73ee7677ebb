// What a periodic solve does between the two transforms of a line: the Coulomb kernel and the sums.
#include "workloads/hartree/formulas/hartree_line.h"

#define SUMS SUM_COUNT
#define LINE_PARAMETERS const Spectrum spectrum, const Frame frame
#define LINE_ARGUMENTS &spectrum, &frame
#define SUM_BESIDE(sums)

// G^2 is well inside the range of single precision.
#ifdef DOUBLE_PRECISION
FORMULA double inverse_of(double x) {
#if TAKES_PTX
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
#else
  const double guess = normal_inverse((float)x);
#endif
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}
#else
FORMULA float inverse_of(float x) { return normal_inverse(x); }
#endif

// m3 of a point of the last stage. For all points but one, the compiler knows its sign.
FORMULA Real third_frequency(Task task, int at) {
  const int least = at * FREQUENCY_STEP(LAST);
  const Real first = (Real)task.frequency;
  if (2 * least > LENGTH) return first + (Real)(least - LENGTH);
  if (2 * (least + FREQUENCY_STEP(LAST) - 1) <= LENGTH) return first + (Real)least;
  return (Real)frequency((int)task.frequency + least, LENGTH);
}

// Solves the task's slots but for those that need care: G = 0, one within rounding of the sphere,
// or one that may be kept on a Nyquist plane. It leaves those as they are, and returns their bits.
FORMULA unsigned solve_plainly(const Spectrum* spectrum, const Frame* frame, int k1, int k2,
                               Task task, Complex* points, Moments* moments) {
  const Line line = line_of(frame, k1, frequency(k2, N2));
  const bool has_origin = k1 + k2 == 0;
  const Real least = has_origin ? frame->along3 * frame->along3 : line.across2;
  if (least <= 2 * spectrum->lowest || k1 == spectrum->nyquist.k1 || k2 == spectrum->nyquist.k2) {
    return ~0U;
  }
  const Real last = (LENGTH / 2) * frame->along3 - fabs(line.along);
  const bool meets_nyquist = spectrum->nyquist.k3 >= 0 &&
                             last * last + line.across2 <= spectrum->outer &&
                             task.frequency == LENGTH / 2 % FREQUENCY_STEP(LAST);
  unsigned left = 0;
  EACH_POINT(at, LAST) {
    const Real u = third_frequency(task, at) * frame->along3 + line.along;
    const Real g2 = u * u + line.across2;
    const bool is_special = (at == 0 && has_origin && task.frequency == 0) ||
                            (at == LENGTH / 2 / FREQUENCY_STEP(LAST) && meets_nyquist);
    const bool is_kept = g2 < spectrum->inner && !is_special;
    const bool is_left = !is_kept && (g2 <= spectrum->outer || is_special);
    const Real factor = is_kept ? inverse_of(g2) * spectrum->per_point : (Real)0;
    const Real scale = factor * spectrum->coulomb + (is_left ? (Real)1 : (Real)0);
    const Complex z = points[at];
    add_moments(moments, u, z.x * factor, z.y * factor);
    points[at] = complex_of(z.x * scale, z.y * scale);
    left |= is_left ? 1U << at : 0;
  }
  return left;
}

// One slot after another, in the task's own places in the tile, so that the loop need not unroll.
FORMULA void solve_with_care(const Spectrum* spectrum, int k1, int k2, Task task, unsigned left,
                             Complex* points, IN_LOCAL Complex* tile, Sums* sums,
                             GLOBAL Real* results) {
  if (k1 + k2 + task.frequency == 0) results[MEAN_AT] = points[0].x * spectrum->per_point;
  put(axis, LAST, task, points, tile);
#pragma unroll 1
  for (int at = 0; at < RADIX(LAST) && left >> at != 0; ++at) {
    if ((left >> at & 1) == 0) continue;
    IN_LOCAL Complex* const point = tile + in_tile(axis, task.line, task.place + at);
    const Slot slot = {k1, k2, (int)task.frequency + at * FREQUENCY_STEP(LAST)};
    Real re = (*point).x;
    Real im = (*point).y;
    solve_slot(spectrum, slot, &re, &im, sums);
    *point = complex_of(re, im);
  }
  take(axis, LAST, task, tile, points);
}

FORMULA int k2_of(int index) { return index; }
FORMULA void prepare_line(const Spectrum* spectrum, const Frame* frame, int k1, int k2) {}
FORMULA bool transforms_back(const Spectrum* spectrum, const Frame* frame) { return true; }

FORMULA void solve_line(const Spectrum* spectrum, const Frame* frame, Slots slots, int k1, int k2,
                        IN_LOCAL Complex* tile, Sums* sums, GLOBAL Real* results) {
  Moments moments = {0, 0, 0};
  EACH_TASK(index, LAST, true) {
    const Task task = task_of(axis, LAST, index);
    Complex points[MOST_RADIX];
    end_forward(slots, tile, k1, k2, task, points);
#ifdef ANY_PHYSICS
    const unsigned left = ~0U;
#else
    const unsigned left = solve_plainly(spectrum, frame, k1, k2, task, points, &moments);
#endif
    if (left != 0) solve_with_care(spectrum, k1, k2, task, left, points, tile, sums, results);
    begin_inverse(points, k1, k2, task, slots, tile);
  }
#ifndef ANY_PHYSICS
  add(sums, sums_of(frame, line_of(frame, k1, frequency(k2, N2)), moments,
                    k1 == 0 || 2 * k1 == N1 ? (Real)1 : (Real)2));
#endif
}
