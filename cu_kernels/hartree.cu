// The Hartree reduction: one pass over the spectrum, then the finish of its seven sums.
#include "workloads/dialect.h"
#include "workloads/hartree/formulas/hartree.h"
#include "workloads/hartree/kernels/hartree_finish.h"

constexpr int warp_size = 32;
constexpr int warps = GROUP_SIZE / warp_size;
constexpr int slots_per_load = 8 / sizeof(Real);

struct alignas(16) Load {
  Real value[2 * slots_per_load];
};

FORMULA Real sum_over_warp(Real value) {
  for (int lanes = warp_size / 2; lanes > 0; lanes /= 2) {
    value += __shfl_down_sync(0xffffffffU, value, lanes);
  }
  return value;
}

// Thread i < count gets the group's sum of values[i].
template <int count>
FORMULA Real sum_over_group(const Real (&values)[count]) {
  __shared__ Real of_warp[warps][count];
#pragma unroll
  for (int which = 0; which < count; ++which) {
    const Real sum = sum_over_warp(values[which]);
    if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size][which] = sum;
  }
  __syncthreads();
  Real sum = 0;
  if (threadIdx.x < count) {
    for (int warp = 0; warp < warps; ++warp) sum += of_warp[warp][threadIdx.x];
  }
  return sum;
}

// Slots outside the sphere, which are about half of all, are written without being read.
FIXED_GROUP_KERNEL hartree_apply(Real* data, Real* results, const Spectrum spectrum) {
  const Unsigned64 first = Unsigned64{blockIdx.x} * spectrum.rounds * GROUP_SIZE + threadIdx.x;
  Load* place = reinterpret_cast<Load*>(data) + first;
  Slot slot = slot_at(&spectrum, first * slots_per_load);
  Sums sums = {};
  if (first == 0) results[MEAN_AT] = data[0] * spectrum.per_point;

#pragma unroll 1
  for (int round = 0; round < spectrum.rounds; round += UNROLL, place += UNROLL * GROUP_SIZE) {
    Mode modes[UNROLL][slots_per_load];
    Load loads[UNROLL] = {};
    bool inside[UNROLL];
    bool kept[UNROLL];
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      const Slot last = slots_per_load == 1 ? slot : slot_after(&spectrum, slot, {1, 0, 0});
      modes[u][0] = mode_of(&spectrum, slot);
      if (slots_per_load == 2) modes[u][slots_per_load - 1] = mode_of(&spectrum, last);
      inside[u] = last.k3 < spectrum.n3;
      kept[u] = inside[u] & (modes[u][0].share + modes[u][slots_per_load - 1].share > 0);
      if (kept[u]) loads[u] = place[u * GROUP_SIZE];
      slot = slot_after(&spectrum, slot, spectrum.stride);
    }
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      if (kept[u]) {
#pragma unroll
        for (int part = 0; part < slots_per_load; ++part) {
          Real* const value = loads[u].value + 2 * part;
          add(&sums, solve_mode(&spectrum, modes[u][part], value, value + 1));
        }
      }
      if (inside[u]) place[u * GROUP_SIZE] = loads[u];
    }
  }

  // A last slot that fills only half a load.
  if (spectrum.slots % slots_per_load != 0 && blockIdx.x == 0 && threadIdx.x == 0) {
    Real* const last = data + 2 * (spectrum.slots - 1);
    solve_slot(&spectrum, slot_at(&spectrum, spectrum.slots - 1), last, last + 1, &sums);
  }

  const Real sum = sum_over_group(sums.of);
  if (threadIdx.x < SUM_COUNT) {
    results[RESULT_COUNT + Unsigned64{threadIdx.x} * gridDim.x + blockIdx.x] = sum;
  }
}
