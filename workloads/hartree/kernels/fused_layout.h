// Where the half spectrum lies between the fused solver's passes.
//
// Under IS_SPLIT, the Nyquist column has an array of its own, and the other slots of a row fit in a
// dense real row's memory.
//
// A row seldom starts on a cache line. Each row is therefore rotated in its own memory, so that its
// first column lies at a multiple of ALIGN slots. A group that takes the same columns from many
// rows then reads and writes whole sectors.
//
// The real array has BOX1 x BOX2 x BOX3 points. The rest of the mesh is zero, and no pass stores
// it.

#define ROW (N1 / 2 + 1)
#define HAS_NYQUIST (N1 % 2 == 0)
#define BELOW_NYQUIST (ROW - HAS_NYQUIST)
#define STORED_ROW (IS_SPLIT ? BELOW_NYQUIST : ROW)

// The columns below the Nyquist one are numbered as if each row had this many.
#define PITCH ((BELOW_NYQUIST + ALIGN - 1) / ALIGN * ALIGN)

typedef struct {
  GLOBAL Complex* rows;
  GLOBAL Complex* nyquist;  // One slot for each row
#if IS_LISTED
  // `rows` is one line's slot in the first plane, and a process's lines lie side by side.
  unsigned lines;
  unsigned roll;  // The plane at which the line begins
#endif
} Slots;

// The lines of one k1 that may meet the cutoff sphere: `count` values of k2 from `first`, counting
// round the end. No pass reads the others.
typedef struct __attribute__((aligned(8))) {
  int first, count;
} Reach;

FORMULA bool reaches(int first, int count, int k2) {
  return (k2 < first ? k2 + N2 : k2) - first < count;
}

// Bit i says whether k2 + i step is reached. k2 is below `step`, which divides N2 by at most 32.
FORMULA unsigned reached_points(int first, int count, unsigned k2, unsigned step) {
  if (IS_TABULATED) return ~0U;
  const unsigned start = first + (step - 1 - k2);
  const unsigned begin = start / step;
  const unsigned end = (start + count) / step;
  if (N2 / step < 16) {
    const unsigned bits = (1U << end) - (1U << begin);
    return bits | bits >> N2 / step;
  }
  const Unsigned64 bits = (((Unsigned64)1 << (end - begin)) - 1) << begin;
  return (unsigned)(bits | bits >> N2 / step);
}

// Whether offset + at step is below `limit`, given that the offset is below the step. For all but
// one `at`, the compiler knows.
FORMULA bool is_below(unsigned limit, unsigned offset, unsigned step, int at) {
  return (at + 1) * step <= limit || (at * step < limit && offset + at * step < limit);
}

// Where a column lies in a row whose first slot has these low bits. A `mask` of 0 leaves it in
// place.
FORMULA unsigned rotated(unsigned start, unsigned column, unsigned mask) {
  if (STORED_ROW % ALIGN == 0) return column;
  const unsigned place = column + ((0U - start) & mask);
  return place >= STORED_ROW ? place - STORED_ROW : place;
}

// The slots of one column in every `step`th row from some row on.
typedef struct {
  GLOBAL char* first;  // The first slot, or the start of its row if the rows are not rotated alike
  unsigned spacing;    // The slots from one row to the next
  unsigned start, column, mask;  // For rotated()
} Series;

#define ROTATED_ALIKE(step) ((step)*STORED_ROW % ALIGN == 0)

FORMULA Series series_of(Slots slots, Unsigned64 row, unsigned column, Unsigned64 step) {
  const bool lies_apart = IS_SPLIT && column == BELOW_NYQUIST;
  Series series = {0, lies_apart ? 1U : STORED_ROW, (unsigned)row * STORED_ROW,
                   lies_apart ? 0 : column, lies_apart ? 0U : ALIGN - 1};
  GLOBAL Complex* first =
      (lies_apart ? slots.nyquist : slots.rows) + row * series.spacing +
      (ROTATED_ALIKE(step) ? rotated(series.start, series.column, series.mask) : 0);
#if IS_SPLIT && TAKES_PTX
  // Otherwise the compiler makes the choice of array anew for each slot.
  KEEP_IN_REGISTER(first);
  asm("" : "+r"(series.spacing), "+r"(series.mask));
#endif
  series.first = (GLOBAL char*)first;
  return series;
}

// Rows whose starts have the same low bits share the work of finding their place.
FORMULA GLOBAL Complex* slot_on(Series series, Unsigned64 step, int at) {
  const unsigned start = series.start + (unsigned)(at * step * STORED_ROW % ALIGN);
  const unsigned place = ROTATED_ALIKE(step) ? 0 : rotated(start, series.column, series.mask);
  return (GLOBAL Complex*)(series.first + place * sizeof(Complex) +
                           at * step * sizeof(Complex) * series.spacing);
}
