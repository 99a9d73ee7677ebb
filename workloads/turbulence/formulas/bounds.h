// Comparisons and bounds that keep a NaN, where fmax and fmin would give the bound. It needs
// workloads/dialect.h.

// OpenCL's fast math lets the compiler assume that no value is NaN, and so turn any comparison
// round. A test of the bits survives that.
#ifdef __FAST_RELAXED_MATH__
FORMULA bool is_nan(float value) { return (as_uint(value) & 0x7fffffffU) > 0x7f800000U; }
FORMULA bool is_comparable(float value) { return !is_nan(value); }
#else
FORMULA bool is_nan(float value) { return value != value; }
FORMULA bool is_comparable(float value) { return (void)value, true; }
#endif

FORMULA bool is_not_positive(float value) { return value <= 0.0f && is_comparable(value); }

// From sm_80 on, NVIDIA has one instruction for each bound. Its OpenCL does not tell the
// architecture, so the host may, as PTX_ARCHITECTURE. Otherwise the assembler makes that
// instruction of a choice between a value and a constant. Written as PTX, the choice is out of fast
// math's reach and needs no test of the bits.
#if (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800) || \
    (defined(PTX_ARCHITECTURE) && PTX_ARCHITECTURE >= 80)
#define PTX_AT_LEAST "max.NaN.f32 %0, %0, %1;"
#define PTX_AT_MOST "min.NaN.f32 %0, %0, %1;"
#elif defined(cl_nv_pragma_unroll) && defined(__FAST_RELAXED_MATH__)
#define PTX_AT_LEAST "{ .reg .pred p; setp.lt.f32 p, %0, %1; selp.f32 %0, %1, %0, p; }"
#define PTX_AT_MOST "{ .reg .pred p; setp.gt.f32 p, %0, %1; selp.f32 %0, %1, %0, p; }"
#endif

// A `value` that is NaN stays NaN. One in `bound` may be lost.
#ifdef PTX_AT_LEAST
FORMULA float at_least(float value, float bound) {
  asm(PTX_AT_LEAST : "+f"(value) : "f"(bound));
  return value;
}

FORMULA float at_most(float value, float bound) {
  asm(PTX_AT_MOST : "+f"(value) : "f"(bound));
  return value;
}
#else
// With the operands in this order, each is one instruction on x86.
FORMULA float at_least(float value, float bound) {
  return value < bound && is_comparable(value) ? bound : value;
}

FORMULA float at_most(float value, float bound) {
  return value > bound && is_comparable(value) ? bound : value;
}
#endif
