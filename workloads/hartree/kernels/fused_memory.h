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
#if PASS == CHAINED_PLANES
// OpenCL 1.2 promises no order between groups. These let the tests run the planes on a processor.
FORMULA unsigned acquired(GLOBAL unsigned* address) { return atomic_or(address, 0U); }
FORMULA void release(GLOBAL unsigned* address, unsigned value) { atomic_xchg(address, value); }
#endif
FORMULA Complex load_wide(GLOBAL const Complex* address) { return *address; }
#endif

// CUDA takes a tile of over 48 KiB only as dynamic shared memory.
#if DYNAMIC_TILE
#define DECLARE_TILE extern __shared__ Complex tile[]
#else
#define DECLARE_TILE LOCAL Complex tile[TILE_POINTS]
#endif

// A kernel that starts early calls this before it touches an array. The next one may then start
// too, which hides its launch.
FORMULA void await_previous_kernel() {
#if STARTS_EARLY
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
}

// The CLUSTER groups of a cluster run at once, and reach each other's tiles. What one wrote before
// a cluster_barrier(), all see after it. A tile is there only between its group's start and end,
// which the other two functions wait for: all groups have arrived when await_arrivals() returns.
#if CLUSTER > 1
#define IN_CLUSTERS __cluster_dims__(CLUSTER)

FORMULA void cluster_barrier() {
  asm volatile("barrier.cluster.arrive.release; barrier.cluster.wait.acquire;" ::: "memory");
}
FORMULA void arrive() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
FORMULA void await_arrivals() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

FORMULA unsigned address_in(unsigned group, const Complex* own) {
  unsigned address = (unsigned)__cvta_generic_to_shared(own);
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(group));
  return address;
}

#ifdef DOUBLE_PRECISION
#define PTX_PAIR ".v2.f64"
#define PTX_REAL "d"
#else
#define PTX_PAIR ".v2.f32"
#define PTX_REAL "f"
#endif

FORMULA Complex take_from(unsigned group, const Complex* first, int at) {
  Complex z;
  asm volatile("ld.shared::cluster" PTX_PAIR " {%0, %1}, [%2];"
               : "=" PTX_REAL(z.x), "=" PTX_REAL(z.y)
               : "r"(address_in(group, first) + at * (unsigned)sizeof z));
  return z;
}

FORMULA void put_into(unsigned group, Complex* first, int at, Complex z) {
  asm volatile("st.shared::cluster" PTX_PAIR
               " [%0], {%1, %2};" ::"r"(address_in(group, first) + at * (unsigned)sizeof z),
               PTX_REAL(z.x), PTX_REAL(z.y));
}
#else
#define IN_CLUSTERS
FORMULA void cluster_barrier() { BARRIER(); }
FORMULA void arrive() {}
FORMULA void await_arrivals() {}
FORMULA Complex take_from(unsigned group, IN_LOCAL const Complex* first, int at) {
  return first[at];
}
FORMULA void put_into(unsigned group, IN_LOCAL Complex* first, int at, Complex z) { first[at] = z; }
#endif
