// The passes of a distributed solve: into blocks for the exchange and back, from planes to lines
// and back, and the Coulomb kernel on those lines. hartree_finish adds up the groups' sums.
#include "workloads/dialect.h"
#include "workloads/hartree/formulas/hartree.h"
// This header uses the types of the one above.
#include "workloads/hartree/formulas/hartree_parts.h"

FIXED_GROUP_KERNEL hartree_parts_deal(GLOBAL SlotValue* planes, GLOBAL SlotValue* blocks,
                                      GLOBAL const unsigned* order, const Deal deal,
                                      const int back) {
  const Unsigned64 layer = (Unsigned64)GROUP / deal.groups;
  const Unsigned64 line = ((Unsigned64)GROUP - layer * deal.groups) * GROUP_SIZE + ITEM;
  if (line < deal.lines) deal_line(&deal, planes, blocks, order, layer * ROUNDS, line, back != 0);
}

FIXED_GROUP_KERNEL hartree_parts_transpose(GLOBAL const Real* from, GLOBAL Real* to,
                                           const Transposition shape) {
  LOCAL Real tile[TILE_SIDE][TILE_SIDE + 1];
  const Unsigned64 across = (shape.columns + TILE_SIDE - 1) / TILE_SIDE;
  const Unsigned64 top = (Unsigned64)GROUP / across * TILE_SIDE;
  const Unsigned64 left = (Unsigned64)GROUP % across * TILE_SIDE;
  for (int at = ITEM; at < TILE_SIDE * TILE_SIDE; at += GROUP_SIZE) {
    const Unsigned64 row = top + at % TILE_SIDE;
    const Unsigned64 column = left + at / TILE_SIDE;
    tile[at % TILE_SIDE][at / TILE_SIDE] = transposed(&shape, from, row, column);
  }
  BARRIER();
  for (int at = ITEM; at < TILE_SIDE * TILE_SIDE; at += GROUP_SIZE) {
    const Unsigned64 row = top + at / TILE_SIDE;
    const Unsigned64 column = left + at % TILE_SIDE;
    if (row < shape.rows && column < shape.columns) {
      to[row * shape.to_pitch + column] = tile[at / TILE_SIDE][at % TILE_SIDE];
    }
  }
}

NARROW_SUB_GROUPS
FIXED_GROUP_KERNEL hartree_parts_apply(GLOBAL Real* data, GLOBAL Real* results,
                                       GLOBAL const unsigned* order, const Spectrum spectrum,
                                       const OwnLines own) {
  LOCAL Real tree[SUM_COUNT][GROUP_SIZE];
  const Unsigned64 first = (Unsigned64)GROUP * ROUNDS * GROUP_SIZE + ITEM;
  if (first == 0) results[MEAN_AT] = own_mean(&spectrum, &own, data);
  Sums sums = {{0}};
#pragma unroll 1
  for (int round = 0; round < ROUNDS; ++round) {
    const Unsigned64 pair = first + round * GROUP_SIZE;
    if (pair < own.pairs) solve_pair(&spectrum, &own, pair, order, data, &sums);
  }
  EACH(sum, SUM_COUNT) tree[sum][ITEM] = sums.of[sum];
  BARRIER();
#pragma unroll 1
  for (int active = GROUP_SIZE / 2; active > 0; active /= 2) {
    if (ITEM < active) {
      EACH(sum, SUM_COUNT) tree[sum][ITEM] += tree[sum][ITEM + active];
    }
    BARRIER();
  }
  if (ITEM == 0) {
    EACH(sum, SUM_COUNT) results[RESULT_COUNT + sum * own.groups + GROUP] = tree[sum][0];
  }
}
