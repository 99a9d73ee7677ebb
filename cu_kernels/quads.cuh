// Four neighbouring cells of a field in the Fortran layout, for each thread. Columns have at least
// four levels, so the four lie in two columns at most.

struct alignas(16) Quad {
  float cell[4];
};

struct Place {
  Unsigned64 first;
  bool is_vector;
  bool at_column_end;
  bool all_active;
  int level[4];
  Column column[4];
  bool active[4];
};

FORMULA Unsigned64 first_cell(const Cells& cells) {
  return cells.begin + 4 * (Unsigned64{blockIdx.x} * GROUP_SIZE + threadIdx.x);
}

// Only the horizontal kernel has `compact_columns`.
FORMULA Column column_at(const Column* __restrict__ columns,
                         const CompactColumn* __restrict__ compact_columns, Unsigned64 index) {
#ifdef HORIZONTAL
  const CompactColumn compact = compact_columns[index];
  if (compact.length2 >= 0) return {compact.floor, compact.length2, 0, 1};
#endif
  return columns[index];
}

FORMULA Place locate(const Cells& cells, const Column* __restrict__ columns,
                     const CompactColumn* __restrict__ compact_columns, Unsigned64 first) {
  const Unsigned64 index = divide(first, cells.nz_reciprocal);
  const int level = static_cast<int>(first - index * cells.nz);
  const bool crosses = level + 3 >= cells.nz && (index + 1) * cells.nz < cells.end;
  const Column own = column_at(columns, compact_columns, index);
  const Column next = column_at(columns, compact_columns, crosses ? index + 1 : index);
  Place place{first, first < cells.vectors_end, level == 0 || level + 4 >= cells.nz, true};
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    const bool in_next = level + at >= cells.nz;
    place.level[at] = in_next ? level + at - cells.nz : level + at;
    place.column[at] = in_next ? next : own;
    place.active[at] = place.level[at] >= place.column[at].first_level &&
                       place.level[at] < cells.nz - 1 && (crosses || !in_next);
    place.all_active &= place.active[at];
  }
  return place;
}

FORMULA Quad load(const Cells& cells, const float* field, Unsigned64 first) {
  if (first < cells.vectors_end) return *reinterpret_cast<const Quad*>(field + first);
  Quad quad;
#pragma unroll
  for (int at = 0; at < 4; ++at) quad.cell[at] = first + at < cells.end ? field[first + at] : 1.0f;
  return quad;
}

// The values that an output must hold in its inactive cells. Unless they are known, a store skips
// those cells.
struct InactiveValues {
  Quad quad;
  bool is_known;
};

FORMULA InactiveValues inactive_values(const Cells& cells, float* field, const Place& place,
                                       Keeping keeping) {
  if (!cells.fills && place.is_vector && place.at_column_end) {
    if (keeping == BY_MERGING) return {*reinterpret_cast<const Quad*>(field + place.first), true};
    // `fills` is 0 here. A literal would let the compiler make this a load.
    atomicOr(reinterpret_cast<int*>(field + place.first), cells.fills);
  }
  return {{{cells.fill, cells.fill, cells.fill, cells.fill}}, cells.fills != 0};
}

FORMULA void store(const Cells& cells, float* field, const Place& place, Quad quad,
                   const InactiveValues& inactive) {
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    quad.cell[at] = place.active[at] ? quad.cell[at] : inactive.quad.cell[at];
  }
  if (place.is_vector && (place.all_active || inactive.is_known)) {
    *reinterpret_cast<Quad*>(field + place.first) = quad;
    return;
  }
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    if (place.active[at] || (cells.fills && place.first + at < cells.end)) {
      field[place.first + at] = quad.cell[at];
    }
  }
}
