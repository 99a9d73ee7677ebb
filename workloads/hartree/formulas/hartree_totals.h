// Where a reduction's groups leave their sums, and how those are added up. It needs
// workloads/dialect.h and a type Real.

enum {
  SUM_COUNT = 7,         // The energy, then the stress: xx, yy, zz, xy, xz, yz
  MEAN_AT = 0,           // The results start with the mean density
  RESULT_COUNT = 8,      // From here on they hold each sum's partial sums, one for each group
  TOTALS_OF_A_SUM = 32,  // The device leaves so many for the host to add, and then the mean density
  BATCH = 24             // Loads in flight while the partial sums are added up
};

typedef struct {
  unsigned groups;
  unsigned sums;  // The first so many
} PartialSums;

// Kahan's summation, which keeps a long single-precision sum as exact as a short one.
FORMULA void add_compensated(Real* sum, Real* lost, Real value) {
  const Real corrected = value - *lost;
  const Real next = *sum + corrected;
  *lost = (next - *sum) - corrected;
  *sum = next;
}

// Sums every `step`th value from `first`. A batch is loaded whole before any of it is added, or
// each load would wait for the one before.
FORMULA Real strided_sum(GLOBAL const Real* values, Unsigned64 first, Unsigned64 end,
                         Unsigned64 step) {
  Real sum = 0;
  Real lost = 0;
  for (; first < end; first += BATCH * step) {
    Real batch[BATCH];
    EACH(at, BATCH) batch[at] = first + at * step < end ? values[first + at * step] : (Real)0;
    EACH(at, BATCH) add_compensated(&sum, &lost, batch[at]);
  }
  return sum;
}

// Writes every `step`th of the totals from `first`. It needs no barrier, so any later kernel can do
// this beside its own work. The order is fixed, so a solve repeats bit for bit.
FORMULA void write_totals(GLOBAL const Real* results, PartialSums partial, GLOBAL Real* totals,
                          Unsigned64 first, Unsigned64 step) {
  const unsigned count = partial.sums * TOTALS_OF_A_SUM;
  if (first == 0) totals[count] = results[MEAN_AT];
  for (Unsigned64 at = first; at < count; at += step) {
    totals[at] = strided_sum(results + RESULT_COUNT + at / TOTALS_OF_A_SUM * partial.groups,
                             at % TOTALS_OF_A_SUM, partial.groups, TOTALS_OF_A_SUM);
  }
}
