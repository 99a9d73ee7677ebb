// Reads a buffer, to push other data out of the caches. The store, which the compiler cannot rule
// out, keeps the loads.
kernel void sweep(global uint4* data) {
  global uint4* const own = data + get_global_id(0);
  const uint4 value = *own;
  if ((value.x ^ value.y ^ value.z ^ value.w) == 0x9e3779b9U) own->x = ~value.x;
}
