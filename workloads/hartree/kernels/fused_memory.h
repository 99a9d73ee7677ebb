// Accesses that OpenCL C has no words for. NVIDIA's compilers for both APIs take them as PTX.
//
// What a group wrote before a barrier and a release(), another sees after acquired() has given it
// that value, and a barrier. load_wide() also brings the rest of the cache line, which the
// neighbouring group is about to read.

#if TAKES_PTX
FORMULA unsigned acquired(GLOBAL unsigned* address) {
  unsigned value;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}

FORMULA void release(GLOBAL unsigned* address, unsigned value) {
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

FORMULA Complex load_wide(GLOBAL const Complex* address) {
  Real re, im;
#ifdef DOUBLE_PRECISION
  asm volatile("ld.global.L2::128B.v2.f64 {%0, %1}, [%2];" : "=d"(re), "=d"(im) : "l"(address));
#else
  asm volatile("ld.global.L2::128B.v2.f32 {%0, %1}, [%2];" : "=f"(re), "=f"(im) : "l"(address));
#endif
  return complex_of(re, im);
}
#else
#if AXES == 12
// OpenCL 1.2 promises no order between groups. These let the tests run the planes on a processor.
FORMULA unsigned acquired(GLOBAL unsigned* address) { return atomic_or(address, 0U); }
FORMULA void release(GLOBAL unsigned* address, unsigned value) { atomic_xchg(address, value); }
#endif
FORMULA Complex load_wide(GLOBAL const Complex* address) { return *address; }
#endif
