// Reads a buffer, to push other data out of the caches. The store, which the compiler cannot rule
// out, keeps the loads.
extern "C" __global__ void __launch_bounds__(GROUP_SIZE) sweep(uint4* data) {
  uint4* const own = data + static_cast<unsigned long long>(blockIdx.x) * GROUP_SIZE + threadIdx.x;
  const uint4 value = *own;
  if ((value.x ^ value.y ^ value.z ^ value.w) == 0x9e3779b9U) own->x = ~value.x;
}
