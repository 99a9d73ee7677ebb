// One process's part of a Hartree solve that several share. It needs
// workloads/hartree/formulas/hartree.h.
//
// A line is the slots of one k1 and k2. Its real and imaginary parts are transformed as two real
// rows, so that the third axis needs nothing of a library that the planes do not.

enum {
  ROUNDS = 8,     // Values, or pairs of slots, that an item takes
  TILE_SIDE = 32  // The side of a transposition's tile, which is one warp wide
};

// The planes' values, cut into a block for each process. A block has `share` columns of each plane.
typedef struct {
  Unsigned64 planes, columns;
  Unsigned64 share, share_reciprocal;  // The last blocks may be narrower
  Unsigned64 groups;                   // For each plane
} Deal;

// A matrix of `rows` x `columns`, made from one with `present` rows, and zeros past those.
typedef struct {
  Unsigned64 rows, columns, present;
  Unsigned64 from_pitch, to_pitch;
  Unsigned64 row_roll, column_roll;  // Which of the source's come first
} Transposition;

typedef struct {
  Unsigned64 first_line;
  Unsigned64 pairs;                    // On all lines here
  Unsigned64 pitch, pitch_reciprocal;  // N3 / 2 + 1: the pairs on one
  Unsigned64 groups;
} OwnLines;

// The source's index for an element, whose column must be below `present`.
FORMULA Unsigned64 transposed_from(const Transposition* shape, Unsigned64 row, Unsigned64 column) {
  row += shape->row_roll;
  column += shape->column_roll;
  return (column < shape->present ? column : column - shape->present) * shape->from_pitch +
         (row < shape->rows ? row : row - shape->rows);
}

FORMULA Unsigned64 dealt_to(const Deal* deal, Unsigned64 plane, Unsigned64 column) {
  const Unsigned64 begin = divide(column, deal->share_reciprocal) * deal->share;
  const Unsigned64 rest = deal->columns - begin;
  return begin * deal->planes + plane * (rest < deal->share ? rest : deal->share) + column - begin;
}

// With the two rows' transforms A and B, the slot k3 holds A + iB, and the slot -k3 holds A* + iB*.
FORMULA void solve_pair(const Spectrum* spectrum, const OwnLines* own, Unsigned64 pair,
                        GLOBAL Real* data, Sums* sums) {
  const Unsigned64 line = divide(pair, own->pitch_reciprocal);
  Slot slot = slot_at(spectrum, own->first_line + line);
  slot.k3 = (int)(pair - line * own->pitch);
  GLOBAL Real* const a = data + 2 * (pair + line * own->pitch);
  GLOBAL Real* const b = a + 2 * own->pitch;
  const bool is_alone = slot.k3 == 0 || 2 * slot.k3 == spectrum->n3;
  const Real a_im = is_alone ? 0 : a[1];
  const Real b_im = is_alone ? 0 : b[1];

  Real re = a[0] - b_im;
  Real im = b[0] + a_im;
  solve_slot(spectrum, slot, &re, &im, sums);
  Real other_re = is_alone ? re : a[0] + b_im;
  Real other_im = is_alone ? im : b[0] - a_im;
  slot.k3 = spectrum->n3 - slot.k3;
  if (!is_alone) solve_slot(spectrum, slot, &other_re, &other_im, sums);

  a[0] = (re + other_re) / 2;
  a[1] = (im - other_im) / 2;
  b[0] = (im + other_im) / 2;
  b[1] = (other_re - re) / 2;
}

// This process's part of the mean density, before any pair is solved.
FORMULA Real own_mean(const Spectrum* spectrum, const OwnLines* own, GLOBAL const Real* data) {
  return own->first_line == 0 ? data[0] * spectrum->per_point : 0;
}
