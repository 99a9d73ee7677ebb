// An isolated box's Coulomb kernel, as a table of one real factor for each slot of the doubled
// mesh's half spectrum. It needs workloads/dialect.h and a type Real.
//
// The factors are the spectrum of a point charge's potential, which is even. They are thus the sum
// of the real parts of four spectra: those of that potential's octants, each mirrored into the box.

enum { TABLE_IS_READ, TABLE_IS_SET, TABLE_IS_ADDED_TO };

typedef struct {
  int row;           // N1 / 2 + 1
  int n2, n3;        // The mesh's
  int held2, held3;  // Fewer than the mesh's where k and -k have the same factor
  int use;
  int sign2, sign3;  // The directions of the octant that is set or added
} Table;

FORMULA int held_index(int k, int held, int n) { return k < held ? k : n - k; }

FORMULA Signed64 table_entry(const Table* table, int k1, int k2, int k3) {
  return ((Signed64)held_index(k3, table->held3, table->n3) * table->held2 +
          held_index(k2, table->held2, table->n2)) *
             table->row +
         k1;
}

// `re` is the real part of a slot of an octant's spectrum. No two slots share an entry.
FORMULA void enter_in_table(const Table* table, GLOBAL Real* factors, int k1, int k2, int k3,
                            Real re) {
  if (table->sign2 < 0 && k2 > 0) k2 = table->n2 - k2;
  if (table->sign3 < 0 && k3 > 0) k3 = table->n3 - k3;
  if (k2 >= table->held2 || k3 >= table->held3) return;
  GLOBAL Real* const factor = factors + table_entry(table, k1, k2, k3);
  *factor = table->use == TABLE_IS_SET ? re : *factor + re;
}

// Multiplies a slot by its factor, and returns its part of the sum of density times potential.
FORMULA Real convolve_slot(Real factor, Real* re, Real* im) {
  const Real a = *re;
  const Real b = *im;
  *re = a * factor;
  *im = b * factor;
  return a * *re + b * *im;
}

// The slots of the full spectrum that one in this column stands for. N1 is even.
FORMULA Real copies_in(const Table* table, int k1) {
  return k1 == 0 || k1 == table->row - 1 ? (Real)1 : (Real)2;
}

// Whichever of the above the table's use asks for. Returns what the slot adds to the energy's sum.
FORMULA Real use_table(const Table* table, GLOBAL Real* factors, int k1, int k2, int k3,
                       GLOBAL Real* slot) {
  Real re = slot[0];
  Real im = slot[1];
  if (table->use != TABLE_IS_READ) {
    enter_in_table(table, factors, k1, k2, k3, re);
    return 0;
  }
  const Real part = convolve_slot(factors[table_entry(table, k1, k2, k3)], &re, &im);
  slot[0] = re;
  slot[1] = im;
  return copies_in(table, k1) * part;
}
