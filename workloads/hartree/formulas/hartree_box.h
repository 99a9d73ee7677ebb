// A real array of the Hartree solver, cut into tiles. It needs workloads/dialect.h and a type Real.

// What a survey sums over each tile: the values, their magnitudes, and the magnitudes on the four
// faces of the box that every plane meets.
enum { NET, GROSS, RIM, SURVEY_COUNT };

typedef struct {
  Unsigned64 row_reciprocal;  // For divide()
  int n1, n2, n3;
  int row;        // Values from one row to the next, padding included
  int tile_rows;  // The rows of one plane that a group takes
  int tiles;      // The number of tiles in a plane
} Extents;

typedef struct {
  int j3;
  int begin, end;  // The range of j2
} Tile;

// An array as rows, whose columns are summed in blocks of BLOCK_ROWS rows. Each block gives one row
// of 2 `columns` sums: those of the values, and then those of their magnitudes.
typedef struct {
  Signed64 rows;
  int columns;
  int row;  // Values from one row to the next, padding included
} Columns;

// Few enough values to need no compensation, and enough that the sums are 3% of the array.
enum { BLOCK_ROWS = 64 };

// How far a box is rolled along each axis.
typedef struct {
  int by1, by2, by3;
} Roll;

FORMULA int rolled(int j, int by, int n) { return j + by < n ? j + by : j + by - n; }

FORMULA int lesser(int a, int b) { return a < b ? a : b; }

FORMULA Tile tile_of(const Extents* box, Signed64 group) {
  const int j3 = (int)(group / box->tiles);
  const int begin = (int)(group - (Signed64)j3 * box->tiles) * box->tile_rows;
  const int end = begin + box->tile_rows;
  const Tile tile = {j3, begin, lesser(end, box->n2)};
  return tile;
}

FORMULA Signed64 row_start(const Extents* box, int j2, int j3) {
  return ((Signed64)j3 * box->n2 + j2) * box->row;
}

// A plane's place in steps, from the middle of the cell that starts at the plane `first`.
FORMULA Real centred(int plane, int first, int planes) {
  return (Real)(2 * (plane < first ? plane - first + planes : plane - first) - (planes - 1)) / 2;
}

// The directions of an octant along the second and third axes.
typedef struct {
  int sign2, sign3;
} Signs;

// A point of a wide array's octant. The planes through the origin count half, since the next octant
// has them too.
FORMULA Real in_octant(GLOBAL const Real* wide, const Extents* source, Signs signs, int j1, int j2,
                       int j3) {
  const Real value = wide[row_start(source, signs.sign2 < 0 && j2 > 0 ? source->n2 - j2 : j2,
                                    signs.sign3 < 0 && j3 > 0 ? source->n3 - j3 : j3) +
                          j1];
  return value / (Real)((j1 == 0 ? 2 : 1) * (j2 == 0 ? 2 : 1) * (j3 == 0 ? 2 : 1));
}
