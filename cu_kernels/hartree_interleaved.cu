// The baseline of Silva et al.: a thread for each line along the third axis, and a tree in shared
// memory over the seven sums, which lie interleaved. hartree_finish completes it.
#include "workloads/dialect.h"
#include "workloads/hartree/formulas/hartree.h"

struct alignas(2 * sizeof(Real)) Complex {
  Real re, im;
};

FIXED_GROUP_KERNEL hartree_interleaved(Complex* data, Real* results, const Spectrum spectrum) {
  __shared__ Real tree[GROUP_SIZE * SUM_COUNT];
  const Unsigned64 lines = static_cast<Unsigned64>(spectrum.row) * spectrum.n2;
  const Unsigned64 line = Unsigned64{blockIdx.x} * GROUP_SIZE + threadIdx.x;
  Sums sums = {};
  if (line == 0) results[MEAN_AT] = data[0].re * spectrum.per_point;
  if (line < lines) {
    for (Slot slot = slot_at(&spectrum, line); slot.k3 < spectrum.n3; ++slot.k3) {
      Complex value = data[line + lines * slot.k3];
      solve_slot(&spectrum, slot, &value.re, &value.im, &sums);
      data[line + lines * slot.k3] = value;
    }
  }

  Real* const own = tree + threadIdx.x * SUM_COUNT;
  for (int sum = 0; sum < SUM_COUNT; ++sum) own[sum] = sums.of[sum];
  __syncthreads();
  for (int active = GROUP_SIZE / 2; active > 0; active /= 2) {
    if (threadIdx.x < active) {
      for (int sum = 0; sum < SUM_COUNT; ++sum) own[sum] += own[active * SUM_COUNT + sum];
    }
    __syncthreads();
  }
  if (threadIdx.x < SUM_COUNT) {
    results[RESULT_COUNT + Unsigned64{threadIdx.x} * gridDim.x + blockIdx.x] = tree[threadIdx.x];
  }
}
