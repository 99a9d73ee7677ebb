#include "backends/cpu/fftw_row.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "backends/cpu/fftw.hpp"

namespace crosskern::cpu {
namespace {

/// A length that is quicker as two passes of FFTW's straight-line transforms.
struct Split {
  std::size_t length;
  std::size_t first;  ///< The first pass's points
  bool in_single_too;
};

/// For these, FFTW 3.3.10 with AVX estimates a plan that takes 1.2 to 2.2 times as long on a Xeon.
/// Measuring would find a good one too, but not the same in every run.
constexpr std::array splits{Split{90, 6, true},   Split{144, 12, false}, Split{150, 10, true},
                            Split{180, 12, true}, Split{192, 12, false}, Split{225, 15, true}};

/// The points of the first of two passes, or else the row's length.
std::size_t first_pass_of(const seam::FftShape& shape) {
  for (const auto& split : splits) {
    const bool applies = !shape.tune && (shape.is_double || split.in_single_too);
    if (applies && split.length == shape.mesh[0]) return split.first;
  }
  return shape.mesh[0];
}

template <class Real>
[[gnu::always_inline]] inline void multiply(const Real* __restrict a, const Real* __restrict b,
                                            Real* __restrict product, std::size_t values) {
  for (std::size_t at = 0; at < values; at += 2) {
    product[at] = a[at] * b[at] - a[at + 1] * b[at + 1];
    product[at + 1] = a[at] * b[at + 1] + a[at + 1] * b[at];
  }
}

#ifdef __x86_64__
template <class Real>
[[gnu::target("avx2")]] void multiply_with_avx2(const Real* a, const Real* b, Real* product,
                                                std::size_t values) {
  multiply(a, b, product, values);
}
#endif

/// One direction of a row's transform.
template <class Real>
class RowSteps {
  using F = Fftw<Real>;
  using Complex = typename F::Complex;

 public:
  RowSteps(const seam::FftShape& shape, int sign) {
    const std::size_t length = shape.mesh[0];
    const std::size_t first = first_pass_of(shape);
    const std::size_t second = length / first;
    first_ = plan(shape, sign, axis(first, second, 1), axis(second, 1, first));
    if (second == 1) return;
    second_ = plan(shape, sign, axis(second, first, first), axis(first, 1, 1));
    for (std::size_t at = 0; at < length; ++at) {
      const std::size_t steps = at / first * (at % first);
      const long double angle = sign * 2 * std::numbers::pi_v<long double> * steps / length;
      twists_.push_back(static_cast<Real>(std::cos(angle)));
      twists_.push_back(static_cast<Real>(std::sin(angle)));
    }
  }

  void run(void* from, void* to) const {
    F::complex(first_.get(), static_cast<Complex*>(from), static_cast<Complex*>(to));
    if (twists_.empty()) return;
    twist(static_cast<Real*>(to), static_cast<Real*>(from));
    F::complex(second_.get(), static_cast<Complex*>(from), static_cast<Complex*>(to));
  }

 private:
  void twist(const Real* from, Real* to) const {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
      return multiply_with_avx2(from, twists_.data(), to, twists_.size());
#endif
    multiply(from, twists_.data(), to, twists_.size());
  }

  static FftwPlan<Real> plan(const seam::FftShape& shape, int sign, fftw_iodim64 points,
                             fftw_iodim64 loop) {
    struct alignas(64) CacheLine : std::array<Complex, 64 / sizeof(Complex)> {};
    std::vector<CacheLine> from(shape.mesh[0] * sizeof(Complex) / 64 + 1);
    std::vector<CacheLine> to(from.size());
    return FftwPlan<Real>{[&] {
      return F::plan_complex(1, &points, loop.n > 1 ? 1 : 0, &loop, from.front().data(),
                             to.front().data(), sign, effort_for(shape) | FFTW_DESTROY_INPUT);
    }};
  }

  FftwPlan<Real> first_;
  FftwPlan<Real> second_;
  std::vector<Real> twists_;  // Between the passes, in pairs
};

template <class Real>
class Row final : public seam::RowFft {
 public:
  explicit Row(const seam::FftShape& shape)
      : forward_{shape, FFTW_FORWARD}, inverse_{shape, FFTW_BACKWARD} {}

  void forward(void* from, void* to) const override { forward_.run(from, to); }
  void inverse(void* from, void* to) const override { inverse_.run(from, to); }

 private:
  RowSteps<Real> forward_;
  RowSteps<Real> inverse_;
};

}  // namespace

std::unique_ptr<seam::RowFft> plan_fftw_row(const seam::FftShape& shape) {
  if (shape.is_double) return std::make_unique<Row<double>>(shape);
  return std::make_unique<Row<float>>(shape);
}

}  // namespace crosskern::cpu
