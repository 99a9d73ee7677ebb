#pragma once

#include <array>
#include <cstddef>

/// Builds a kernel for each vector width. The loader picks the widest that the processor has.
/// It picks before ThreadSanitizer has started, which crashes an instrumented build.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define CROSSKERN_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CROSSKERN_VECTORISED
#endif

/// For a lambda, which would otherwise be built for the narrowest width alone.
#define CROSSKERN_INLINED __attribute__((always_inline))

namespace crosskern::cpu_kernels {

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
  [[gnu::always_inline]] void prefetch(std::size_t cell, std::size_t nz) const {
    for (std::size_t field = 0; field < count_; ++field) {
      for (std::size_t at = cell; at < cell + nz; at += lanes)
        __builtin_prefetch(fields_[field] + at + 256);
    }
  }

 private:
  std::array<const float*, 20> fields_{};
  std::size_t count_ = 0;
};

/// Calls `visit` for each level from `begin` to before `end`, in whole vectors. A scalar tail would
/// cost more than the rest of a column, so the last vector overlaps the one before it: `visit` must
/// not read what it writes.
template <class Visit>
[[gnu::always_inline]] inline void for_levels(int begin, int end, Visit visit) {
  if (end - begin < lanes) {
#pragma omp simd simdlen(4)
    for (long level = begin; level < end; ++level) visit(level);
    return;
  }
  for (int next = begin; next < end; next += lanes) {
    const long first = next + lanes < end ? next : end - lanes;
#pragma omp simd
    for (long lane = 0; lane < lanes; ++lane) visit(first + lane);
  }
}

}  // namespace crosskern::cpu_kernels
