#pragma once

#include <array>
#include <cstddef>

// A sanitized build has one vector width. The loader would pick before ThreadSanitizer has started,
// which crashes it, and with AddressSanitizer's checks three widths take minutes to compile.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define CROSSKERN_WIDE_VECTORS
#endif

/// Builds a kernel for each vector width. The loader picks the widest that the processor has.
#ifdef CROSSKERN_WIDE_VECTORS
#define CROSSKERN_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CROSSKERN_VECTORISED
#endif

/// For a lambda, which would otherwise be built for the narrowest width alone.
#define CROSSKERN_INLINED __attribute__((always_inline))

namespace crosskern::cpu_kernels {

#ifdef CROSSKERN_WIDE_VECTORS
template <class Kernel, class... Arguments>
[[gnu::target("avx512f")]] void with_avx512(Arguments... arguments) {
  Kernel::template run<64>(arguments...);
}
template <class Kernel, class... Arguments>
[[gnu::target("avx2")]] void with_avx2(Arguments... arguments) {
  Kernel::template run<32>(arguments...);
}
#endif

/// What CROSSKERN_VECTORISED cannot do: it picks a build of a template that names its vectors'
/// width. `Kernel::run<bytes>` must always be inlined.
template <class Kernel, class... Arguments>
auto at_widest() -> void (*)(Arguments...) {
#ifdef CROSSKERN_WIDE_VECTORS
  if (__builtin_cpu_supports("avx512f")) return with_avx512<Kernel, Arguments...>;
  if (__builtin_cpu_supports("avx2")) return with_avx2<Kernel, Arguments...>;
#endif
  return [](Arguments... arguments) { Kernel::template run<16>(arguments...); };
}

/// The floats of the widest vector, and of a cache line.
inline constexpr int lanes = 16;

using Lanes = std::array<float, lanes>;

/// In pairs, and so in the same order at every vector width.
[[gnu::always_inline]] inline float sum_of(Lanes values) {
#pragma GCC unroll 4
  for (int half = lanes / 2; half > 0; half /= 2) {
    for (int lane = 0; lane < half; ++lane) values[lane] += values[lane + half];
  }
  return values[0];
}

/// The fields that a kernel runs through. There are too many for the processor to fetch ahead.
class Streams {
 public:
  void add(const float* field) { fields_.at(count_++) = field; }

  /// For the column of `nz` cells at `cell`, asks for what lies a kibibyte further on.
  [[gnu::always_inline]] static void prefetch(const float* field, std::size_t cell,
                                              std::size_t nz) {
    for (std::size_t at = cell; at < cell + nz; at += lanes) __builtin_prefetch(field + at + 256);
  }
  [[gnu::always_inline]] void prefetch(std::size_t cell, std::size_t nz) const {
    for (std::size_t field = 0; field < count_; ++field) prefetch(fields_[field], cell, nz);
  }

 private:
  std::array<const float*, 20> fields_{};
  std::size_t count_ = 0;
};

/// Calls `visit` for each of `count` lanes, which must not depend on each other.
template <int count, class Visit>
[[gnu::always_inline]] inline void for_lanes(Visit visit) {
#pragma omp simd
  for (int lane = 0; lane < count; ++lane) visit(lane);
}

/// Calls `visit(level, slot)` for each level from `begin` to before `end`, in whole vectors. A
/// scalar tail would cost more than the rest of a column, so the last vector overlaps the one
/// before it: `visit` must not read what it writes by level. Slots count the calls, and so never
/// repeat.
template <class Visit>
[[gnu::always_inline]] inline void for_slots(long begin, long end, Visit visit) {
  if (end - begin < lanes) {
#pragma omp simd simdlen(4)
    for (long level = begin; level < end; ++level) visit(level, level - begin);
    return;
  }
  for (long next = begin; next < end; next += lanes) {
    const long first = next + lanes < end ? next : end - lanes;
#pragma omp simd
    for (long lane = 0; lane < lanes; ++lane) visit(first + lane, next - begin + lane);
  }
}

/// The same with `visit(level)`.
template <class Visit>
[[gnu::always_inline]] inline void for_levels(long begin, long end, Visit visit) {
  for_slots(begin, end, [&](long level, long /*slot*/) CROSSKERN_INLINED { visit(level); });
}

}  // namespace crosskern::cpu_kernels
