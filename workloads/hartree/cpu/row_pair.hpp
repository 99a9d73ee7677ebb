#pragma once
// Two real rows a and b, transformed as the one complex row a + i b. The slots of a are then the
// even part of its transform, and those of b the odd part.

#include "backends/seam/fft.hpp"
#include "workloads/cpu_vectors.hpp"
#include "workloads/hartree/cpu/tile.hpp"

namespace crosskern::cpu_kernels {

/// A row's slots are the real parts of its half spectrum, and then the imaginary parts. They may
/// overlap its points, and the two rows may be one.
template <class Real>
class RowPair {
 public:
  template <class T>
  struct Rows {
    T* a;
    T* b;
  };

  // NOLINTNEXTLINE(*-member-init): clearing the arrays would cost more than a short row
  RowPair(const seam::RowFft& fft, long length) : fft_{fft}, length_{length} {}

  [[gnu::always_inline]] void forward(Rows<const Real> points, Rows<Real> slots,
                                      Upcoming upcoming) {
    const long n = length_;
    const long half = n / 2 + 1;
    for_levels(0, n, [&](long j) CROSSKERN_INLINED {
      points_[2 * j] = points.a[j];
      points_[2 * j + 1] = points.b[j];
    });
    upcoming.prefetch();
    fft_.forward(points_, slots_);

    // The slots -k, in the order of k. Compilers do not vectorise pairs that are read backwards.
    Real* const mirror_re = points_;
    Real* const mirror_im = points_ + half;
    for_levels(n - half + 1, n, [&](long k) CROSSKERN_INLINED {
      mirror_re[n - k] = slots_[2 * k];
      mirror_im[n - k] = slots_[2 * k + 1];
    });
    for_levels(1, half, [&](long k) CROSSKERN_INLINED {
      const Real re = slots_[2 * k];
      const Real im = slots_[2 * k + 1];
      slots.a[k] = Real{0.5} * (re + mirror_re[k]);
      slots.a[half + k] = Real{0.5} * (im - mirror_im[k]);
      slots.b[k] = Real{0.5} * (im + mirror_im[k]);
      slots.b[half + k] = Real{0.5} * (mirror_re[k] - re);
    });
    slots.a[0] = slots_[0];
    slots.b[0] = slots_[1];
    slots.a[half] = slots.b[half] = 0;
  }

  [[gnu::always_inline]] void inverse(Rows<Real> slots, Rows<Real> points, Upcoming upcoming) {
    const long n = length_;
    const long half = n / 2 + 1;
    for_levels(0, (n + 1) / 2, [&](long k) CROSSKERN_INLINED {
      slots_[2 * k] = slots.a[k] - slots.b[half + k];
      slots_[2 * k + 1] = slots.b[k] + slots.a[half + k];
    });
    for_levels((n + 1) / 2, n, [&](long k) CROSSKERN_INLINED {
      slots_[2 * k] = slots.a[n - k] + slots.b[half + n - k];
      slots_[2 * k + 1] = slots.b[n - k] - slots.a[half + n - k];
    });
    upcoming.prefetch();
    fft_.inverse(slots_, points_);
    for_levels(0, n, [&](long j) CROSSKERN_INLINED {
      points.a[j] = points_[2 * j];
      points.b[j] = points_[2 * j + 1];
    });
  }

 private:
  // The extra cache lines keep the two from sharing sets.
  alignas(cache_line) Real points_[2 * longest_line + 2 * tile_width<Real>];
  alignas(cache_line) Real slots_[2 * longest_line];
  const seam::RowFft& fft_;
  long length_;
};

}  // namespace crosskern::cpu_kernels
