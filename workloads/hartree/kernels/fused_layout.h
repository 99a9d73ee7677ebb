// Where the half spectrum lies between the fused solver's passes.
//
// A row of ROW slots seldom starts on a cache line. Each row is therefore rotated in its own
// memory, so that its first column lies at a multiple of ALIGN slots. A group that takes the same
// columns from many rows then reads and writes whole sectors.

// Columns are numbered as if each row were this long.
#define PITCH ((ROW + ALIGN - 1) / ALIGN * ALIGN)

// The lines of one k1 that may meet the cutoff sphere: `count` values of k2 from `first`, counting
// round the end. No pass reads the others.
typedef struct {
  int first, count;
} Reach;

FORMULA bool reaches(int first, int count, int k2) {
  return (k2 < first ? k2 + N2 : k2) - first < count;
}

// Where a column lies in a row whose first slot has these low bits.
FORMULA unsigned rotated(unsigned start, unsigned column) {
  const unsigned place = column + (0U - start) % ALIGN;
  return ALIGN > 1 && place >= ROW ? place - ROW : place;
}

FORMULA Unsigned64 slot_of(Unsigned64 row, unsigned column) {
  return row * ROW + rotated((unsigned)row * ROW, column);
}

// The slot `at` steps of `step` rows on. Where all those rows are rotated alike, the offset is a
// constant.
FORMULA GLOBAL Complex* slot_on(GLOBAL Complex* data, Unsigned64 row, unsigned column,
                                Unsigned64 step, int at) {
  if (step * ROW % ALIGN == 0) return data + slot_of(row, column) + at * step * ROW;
  return data + slot_of(row + at * step, column);
}
