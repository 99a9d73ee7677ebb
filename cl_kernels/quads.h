// Four neighbouring cells of a field in the Fortran layout, for each item. Columns have at least
// four levels, so the four lie in two columns at most.

typedef struct {
  Unsigned64 first;
  int4 level;
  int4 active;  // All bits set where true
  Column own, next;
  int in_own;  // How many of the four cells lie in their first column, if fewer than 4
} Place;

FORMULA Unsigned64 first_cell(const Cells* cells) { return cells->begin + 4 * get_global_id(0); }

// Only the horizontal kernel has `compact_columns`.
FORMULA Column column_at(global const Column* restrict columns,
                         global const CompactColumn* restrict compact_columns, Unsigned64 index) {
#ifdef HORIZONTAL
  const CompactColumn compact = compact_columns[index];
  const Column usual = {compact.floor, compact.length2, 0, 1};
  if (compact.length2 >= 0) return usual;
#endif
  return columns[index];
}

FORMULA Place locate(const Cells* cells, global const Column* restrict columns,
                     global const CompactColumn* restrict compact_columns, Unsigned64 first) {
  const Unsigned64 index = divide(first, cells->nz_reciprocal);
  const int level = (int)(first - index * cells->nz);
  const bool crosses = level + 3 >= cells->nz && (index + 1) * cells->nz < cells->end;
  Place place;
  place.first = first;
  place.own = column_at(columns, compact_columns, index);
  place.next = column_at(columns, compact_columns, crosses ? index + 1 : index);
  place.in_own = cells->nz - level;
  const int4 levels = level + (int4)(0, 1, 2, 3);
  const int4 in_next = levels >= cells->nz;
  place.level = in_next ? levels - cells->nz : levels;
  const int4 lowest = in_next ? (int4)(crosses ? place.next.first_level : cells->nz)
                              : (int4)(place.own.first_level);
  place.active = (place.level >= lowest) & (place.level < cells->nz - 1);
  return place;
}

FORMULA Column column_of(const Place* place, int at) {
  const bool own = at < place->in_own;
  const Column column = {own ? place->own.floor : place->next.floor,
                         own ? place->own.length2 : place->next.length2,
                         own ? place->own.jacobian2 : place->next.jacobian2, 0};
  return column;
}

FORMULA float4 load(const Cells* cells, global const float* field, Unsigned64 first) {
  if (first < cells->vectors_end) return *(global const float4*)(field + first);
  return (float4)(field[first], first + 1 < cells->end ? field[first + 1] : 1.0f,
                  first + 2 < cells->end ? field[first + 2] : 1.0f,
                  first + 3 < cells->end ? field[first + 3] : 1.0f);
}

// The values that an output must hold in its inactive cells. Unless they are known, a store skips
// those cells.
typedef struct {
  float4 quad;
  bool is_known;
} InactiveValues;

FORMULA InactiveValues inactive_values(const Cells* cells, global float* field, const Place* place,
                                       Keeping keeping) {
  InactiveValues inactive = {(float4)(cells->fill), cells->fills != 0};
  const bool at_column_end = place->level.s0 == 0 || place->in_own <= 4;
  if (!cells->fills && place->first < cells->vectors_end && at_column_end) {
    inactive.is_known = keeping == BY_MERGING;
    if (inactive.is_known) {
      inactive.quad = *(global const float4*)(field + place->first);
    } else {
      // `fills` is 0 here. A literal would let the compiler make this a load.
      atomic_or((global int*)(field + place->first), cells->fills);
    }
  }
  return inactive;
}

FORMULA void store(const Cells* cells, global float* field, const Place* place, float4 values,
                   InactiveValues inactive) {
  const Unsigned64 first = place->first;
  const float4 quad = place->active ? values : inactive.quad;
  if (first < cells->vectors_end && (all(place->active) || inactive.is_known)) {
    *(global float4*)(field + first) = quad;
    return;
  }
  if (place->active.s0 || cells->fills) field[first] = quad.s0;
  if (place->active.s1 || (cells->fills && first + 1 < cells->end)) field[first + 1] = quad.s1;
  if (place->active.s2 || (cells->fills && first + 2 < cells->end)) field[first + 2] = quad.s2;
  if (place->active.s3 || (cells->fills && first + 3 < cells->end)) field[first + 3] = quad.s3;
}
