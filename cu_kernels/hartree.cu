// The Hartree reduction: one pass over the spectrum, then the finish of its seven sums.
#include "formulas/dialect.h"
#include "formulas/hartree.h"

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

extern "C" __global__ void __launch_bounds__(GROUP_SIZE)
    hartree_apply(Real* data, Real* results, const Spectrum spectrum) {
  constexpr int stride = GROUP_SIZE * slots_per_load;
  constexpr Slot one = {1, 0, 0};
  Unsigned64 first =
      Unsigned64{blockIdx.x} * spectrum.rounds * UNROLL * stride + threadIdx.x * slots_per_load;
  Slot next = slot_at(&spectrum, first);
  Sums sums = {};
  if (first == 0) results[MEAN_AT] = data[0] * spectrum.per_point;

  for (int round = 0; round < spectrum.rounds; ++round, first += UNROLL * stride) {
    Load* const place = reinterpret_cast<Load*>(data + 2 * first);
    Load loads[UNROLL] = {};
    Slot slots[UNROLL];
    bool needed[UNROLL];
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      slots[u] = next;
      next = slot_after(&spectrum, next, spectrum.stride);
      needed[u] = may_be_kept(&spectrum, slots[u]);
      if (slots_per_load == 2)
        needed[u] |= may_be_kept(&spectrum, slot_after(&spectrum, slots[u], one));
      if (needed[u] && first + u * stride + slots_per_load <= spectrum.slots) {
        loads[u] = place[u * GROUP_SIZE];
      }
    }
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      if (first + u * stride + slots_per_load > spectrum.slots) break;
      Real* const value = loads[u].value;
      if (needed[u]) {
#pragma unroll
        for (int part = 0; part < slots_per_load; ++part) {
          const Slot slot = part == 0 ? slots[u] : slot_after(&spectrum, slots[u], one);
          solve_slot(&spectrum, slot, value + 2 * part, value + 2 * part + 1, &sums);
        }
      }
      place[u * GROUP_SIZE] = loads[u];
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

// One group for each sum.
extern "C" __global__ void __launch_bounds__(GROUP_SIZE)
    hartree_finish(Real* results, const Unsigned64 groups) {
  const Real* const partial = results + RESULT_COUNT + blockIdx.x * groups;
  Real sum[1] = {0};
  Real lost = 0;
#pragma unroll 8
  for (Unsigned64 group = threadIdx.x; group < groups; group += GROUP_SIZE) {
    add_compensated(sum, &lost, partial[group]);
  }
  const Real total = sum_over_group(sum);
  if (threadIdx.x == 0) results[blockIdx.x] = total;
}
