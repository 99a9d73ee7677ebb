// One process's part of a Hartree solve that several share. It needs
// workloads/hartree/formulas/hartree.h.
//
// A line is the slots of one k1 and k2. Its real and imaginary parts are transformed as two real
// rows, so that the third axis needs nothing of a library that the planes do not.

enum {
  ROUNDS = 8,     // Planes, or pairs of slots, that an item takes
  TILE_SIDE = 32  // The side of a transposition's tile, which is one warp wide
};

typedef struct __attribute__((aligned(2 * sizeof(Real)))) {
  Real re, im;
} SlotValue;

// The planes' kept lines, cut into a block for each process. A block has `share` lines of each
// plane. Lines count in the order of workloads/hartree/distributed/kept_lines.hpp.
typedef struct {
  Unsigned64 planes, slots;            // `slots` in each plane
  Unsigned64 kept, lines;              // On the way back, those from `kept` to `lines` get zeros
  Unsigned64 share, share_reciprocal;  // The last blocks may be narrower
  Unsigned64 groups;                   // For each ROUNDS planes
} Deal;

// A matrix of `rows` x `columns`, with zeros past the rows and columns that the source has.
typedef struct {
  Unsigned64 rows, columns;
  Unsigned64 present_rows, present_columns;
  Unsigned64 from_pitch, to_pitch;
  Unsigned64 row_roll, column_roll;  // Which of the source's come first
} Transposition;

typedef struct {
  Unsigned64 first_line;
  Unsigned64 pairs;                    // On all lines here
  Unsigned64 pitch, pitch_reciprocal;  // N3 / 2 + 1: the pairs on one
  Unsigned64 groups;
} OwnLines;

FORMULA Real transposed(const Transposition* shape, GLOBAL const Real* from, Unsigned64 row,
                        Unsigned64 column) {
  if (row >= shape->present_rows || column >= shape->present_columns) return 0;
  row += shape->row_roll;
  column += shape->column_roll;
  if (row >= shape->present_rows) row -= shape->present_rows;
  if (column >= shape->present_columns) column -= shape->present_columns;
  return from[column * shape->from_pitch + row];
}

// Moves one line's slots of ROUNDS planes. All loads come before the stores, so that their
// latencies overlap.
FORMULA void deal_line(const Deal* deal, GLOBAL SlotValue* planes, GLOBAL SlotValue* blocks,
                       GLOBAL const unsigned* order, Unsigned64 first_plane, Unsigned64 line,
                       bool back) {
  const bool is_kept = line < deal->kept;
  const Unsigned64 begin = divide(line, deal->share_reciprocal) * deal->share;
  const Unsigned64 width = deal->kept - begin < deal->share ? deal->kept - begin : deal->share;
  const Unsigned64 in_plane = first_plane * deal->slots + order[line];
  const Unsigned64 in_block = begin * deal->planes + first_plane * width + (line - begin);
  const SlotValue zero = {0, 0};
  SlotValue values[ROUNDS];
  EACH(at, ROUNDS) {
    values[at] = zero;
    if (!is_kept || first_plane + at >= deal->planes) continue;
    values[at] =
        *(back ? blocks + (in_block + at * width) : planes + (in_plane + at * deal->slots));
  }
  EACH(at, ROUNDS) {
    if (first_plane + at >= deal->planes) continue;
    *(back ? planes + (in_plane + at * deal->slots) : blocks + (in_block + at * width)) =
        values[at];
  }
}

// With the two rows' transforms A and B, the slot k3 holds A + iB, and the slot -k3 holds A* + iB*.
FORMULA void solve_pair(const Spectrum* spectrum, const OwnLines* own, Unsigned64 pair,
                        GLOBAL const unsigned* order, GLOBAL Real* data, Sums* sums) {
  const Unsigned64 line = divide(pair, own->pitch_reciprocal);
  Slot slot = slot_at(spectrum, order[own->first_line + line]);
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
