// The first axis, from real rows to half spectra and back. Two rows are the real and the imaginary
// part of one complex line, which suits any length. The real array has rows of REAL_ROW values, and
// may be the spectrum's own memory.

// The rows of one tile.
typedef struct {
  GLOBAL Real* real;
  GLOBAL Complex* spectrum;
  unsigned start;  // The low bits of the first row's place in the whole spectrum
  unsigned count;
} Rows;

// `real` starts at row `begin`, and the spectrum at row 0.
FORMULA Rows rows_of(GLOBAL Real* real, GLOBAL Complex* spectrum, Unsigned64 begin,
                     Unsigned64 first, Unsigned64 end) {
  const int axis = 1;
  const Rows rows = {real + (first - begin) * REAL_ROW, spectrum + first * ROW,
                     (unsigned)first * ROW,
                     end - first < 2 * LINES ? (unsigned)(end - first) : 2 * LINES};
  return rows;
}

FORMULA GLOBAL Complex* slot_in(Rows rows, unsigned row, unsigned column) {
  return rows.spectrum + (row * ROW + rotated(rows.start + row * ROW, column));
}

// The number of lines that share the search for a frequency's place.
#define TOGETHER (ROW_LINES > 1 ? 2 : 1)

FORMULA void forward_rows(Rows rows, GLOBAL const Complex* roots, IN_LOCAL Complex* tile) {
  const int axis = 1;
  const bool busy = rows.count > 0;
  EACH_TASK(index, 0, busy) {
    const Task task = task_of(axis, 0, index);
    if (2 * task.line >= rows.count) continue;
    GLOBAL const Real* const a = rows.real + (2 * task.line * REAL_ROW + task.position);
    GLOBAL const Real* const b = 2 * task.line + 1 < rows.count ? a + REAL_ROW : a;
    Complex points[MOST_RADIX];
    EACH_POINT(at, 0) points[at] = complex_of(a[at * POSITION_STEP(0)], b[at * POSITION_STEP(0)]);
    run_forth(axis, 0, task, roots, points);
    put(axis, 0, task, points, tile);
  }
  if (STAGES > 1) run_in_tile(axis, 1, false, busy, roots, tile);
  if (STAGES > 2) run_in_tile(axis, 2, false, busy, roots, tile);
  if (STAGES > 3) run_in_tile(axis, 3, false, busy, roots, tile);
  BARRIER();

  // The two rows are the Hermitian and the anti-Hermitian part of the line.
#pragma unroll 1
  for (unsigned index = ITEM; busy && index < LINES / TOGETHER * PITCH; index += GROUP_SIZE) {
    const unsigned k = index % PITCH;
    if (k >= ROW) continue;
    const unsigned place = place_of(axis, k, STAGES);
    const unsigned opposite = place_of(axis, k == 0 ? 0 : LENGTH - k, STAGES);
    EACH(at, TOGETHER) {
      const unsigned line = index / PITCH * TOGETHER + at;
      if (2 * line >= rows.count) continue;
      const Complex z = tile[in_tile(axis, line, place)];
      const Complex mirror = tile[in_tile(axis, line, opposite)];
      *slot_in(rows, 2 * line, k) = complex_of((z.x + mirror.x) / 2, (z.y - mirror.y) / 2);
      if (2 * line + 1 < rows.count) {
        *slot_in(rows, 2 * line + 1, k) = complex_of((z.y + mirror.y) / 2, (mirror.x - z.x) / 2);
      }
    }
  }
}

// The slots that an item loads from each row of a pair.
#define SLOTS ((ROW_LINES * PITCH + GROUP_SIZE - 1) / GROUP_SIZE)

FORMULA unsigned first_place_of(unsigned position) {
  const int axis = 1;
  return position + position / POSITION_STEP(0) * (TILE_STEP(0) - POSITION_STEP(0));
}

// Makes whole lines of swapped points. A slot gives two of them, and is loaded only once.
FORMULA void load_half_spectra(Rows rows, IN_LOCAL Complex* tile) {
  const int axis = 1;
  Complex a[SLOTS], b[SLOTS];
  EACH(at, SLOTS) {
    const unsigned row = 2 * ((unsigned)(ITEM + at * GROUP_SIZE) / PITCH);
    const unsigned k = (unsigned)(ITEM + at * GROUP_SIZE) % PITCH;
    a[at] = b[at] = complex_of(0, 0);
    if (k >= ROW || row >= rows.count) continue;
    a[at] = *slot_in(rows, row, k);
    b[at] = *slot_in(rows, row + 1 < rows.count ? row + 1 : row, k);
  }
  EACH(at, SLOTS) {
    const unsigned line = (unsigned)(ITEM + at * GROUP_SIZE) / PITCH;
    const unsigned k = (unsigned)(ITEM + at * GROUP_SIZE) % PITCH;
    if (k >= ROW || line >= LINES) continue;
    tile[in_tile(axis, line, first_place_of(k))] = complex_of(b[at].x + a[at].y, a[at].x - b[at].y);
    if (k == 0 || LENGTH - k < ROW) continue;
    tile[in_tile(axis, line, first_place_of(LENGTH - k))] =
        complex_of(b[at].x - a[at].y, a[at].x + b[at].y);
  }
}

FORMULA void inverse_rows(Rows rows, GLOBAL const Complex* roots, IN_LOCAL Complex* tile) {
  const int axis = 1;
  const bool busy = rows.count > 0;
  if (busy) load_half_spectra(rows, tile);
  if (STAGES > 1) run_in_tile(axis, 0, false, busy, roots, tile);
  run_middle(axis, false, busy, roots, tile);
  EACH_TASK(index, LAST, busy) {
    const Task task = task_of(axis, LAST, index);
    if (2 * task.line >= rows.count) continue;
    Complex points[MOST_RADIX];
    take(axis, LAST, task, tile, points);
    butterfly(RADIX(LAST), points);
    GLOBAL Real* const a = rows.real + (2 * task.line * REAL_ROW + task.frequency);
    EACH_POINT(at, LAST) a[at * FREQUENCY_STEP(LAST)] = points[at].y;
    if (2 * task.line + 1 < rows.count) {
      EACH_POINT(at, LAST) a[REAL_ROW + at * FREQUENCY_STEP(LAST)] = points[at].x;
    }
  }
}

#if AXES == 1
FIXED_GROUP_KERNEL hartree_rows_forward(GLOBAL Real* real, GLOBAL Complex* spectrum,
                                        GLOBAL const Complex* __restrict roots,
                                        const Unsigned64 begin, const Unsigned64 end) {
  LOCAL Complex tile[TILE_POINTS];
  forward_rows(rows_of(real, spectrum, begin, begin + GROUP * 2 * LINES, end), roots, tile);
}

FIXED_GROUP_KERNEL hartree_rows_inverse(GLOBAL Real* real, GLOBAL Complex* spectrum,
                                        GLOBAL const Complex* __restrict roots,
                                        const Unsigned64 begin, const Unsigned64 end) {
  LOCAL Complex tile[TILE_POINTS];
  inverse_rows(rows_of(real, spectrum, begin, begin + GROUP * 2 * LINES, end), roots, tile);
}
#endif
