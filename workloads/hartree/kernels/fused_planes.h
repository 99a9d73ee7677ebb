// What all kernels of the first two axes share.

// As in workloads/hartree/fused/planes.cpp.
typedef struct {
  unsigned begin, planes;
  unsigned lag, ahead;     // In planes
  unsigned mark;           // Differs from that of the launches before
  unsigned keeps_nyquist;  // Some line of the Nyquist column reaches the sphere
  PartialSums partial;     // The solve's last kernel writes their totals
} Schedule;

// The roots of the second axis follow those of the first. `real` starts at the schedule's first
// plane, and may be the spectrum's own memory.
#define PLANE_PARAMETERS                                                            \
  GLOBAL Real *real, GLOBAL Complex *spectrum, GLOBAL Complex *nyquist,             \
      GLOBAL const Complex *__restrict roots, GLOBAL const Reach *__restrict reach, \
      GLOBAL unsigned *marks, GLOBAL const Real *results, GLOBAL Real *totals,      \
      const Schedule schedule

// One plane of both arrays.
typedef struct {
  GLOBAL Real* real;
  Slots slots;
  Unsigned64 first_row;  // In the spectrum
  bool keeps_nyquist;
} Plane;

FORMULA Plane plane_of(GLOBAL Real* real, GLOBAL Complex* spectrum, GLOBAL Complex* nyquist,
                       Schedule schedule, unsigned index) {
  const Plane plane = {real + (Unsigned64)index * BOX2 * REAL_ROW,
                       {spectrum, nyquist},
                       (Unsigned64)(schedule.begin + index) * N2,
                       HAS_NYQUIST && schedule.keeps_nyquist != 0};
  return plane;
}

#define PLANE(index) plane_of(real, spectrum, nyquist, schedule, index)
#define WRITE_TOTALS() write_totals(results, schedule.partial, totals, GLOBAL_ID(0), GLOBAL_SIZE(0))

// Asks the cache for one of `parts` shares of a plane that is soon to be read.
FORMULA void fetch_plane(bool inverse, Plane plane, GLOBAL const Reach* reach, unsigned part,
                         unsigned parts) {
  const unsigned step = 64 / sizeof(Real);
  const unsigned row_values = inverse ? 2 * STORED_ROW : REAL_ROW;
  const unsigned values = (inverse ? N2 : BOX2) * row_values;
  const unsigned share = (values + step * parts - 1) / (step * parts);
  GLOBAL const Real* const first =
      inverse ? (GLOBAL const Real*)(plane.slots.rows + plane.first_row * STORED_ROW) : plane.real;
#pragma unroll 1
  for (unsigned at = ITEM; at < share; at += GROUP_SIZE) {
    const unsigned value = (part * share + at) * step;
    if (value >= values) break;
    const unsigned k1 = value % row_values / 2;
    if (inverse && !IS_TABULATED && !reaches(reach[k1].first, reach[k1].count, value / row_values))
      continue;
    PREFETCH(first + value);
  }
}

// Two real rows are the real and the imaginary part of one complex line, which suits any length.
// Their spectra are that line's Hermitian and anti-Hermitian part, at k and at -k.
FORMULA Complex first_of_pair(Complex z, Complex mirror) {
  return complex_of((z.x + mirror.x) / 2, (z.y - mirror.y) / 2);
}

FORMULA Complex second_of_pair(Complex z, Complex mirror) {
  return complex_of((z.y + mirror.y) / 2, (mirror.x - z.x) / 2);
}

// The way back. All values have their real and imaginary parts swapped.
FORMULA Complex joined(Complex first, Complex second) {
  return complex_of(first.x + second.y, first.y - second.x);
}

FORMULA Complex joined_mirror(Complex first, Complex second) {
  return complex_of(second.y - first.x, first.y + second.x);
}
