#pragma once
// FFTW's functions in either precision, and the one way to make and destroy its plans.

#include <fftw3.h>

#include <memory>
#include <mutex>
#include <type_traits>

#include "backends/seam/fft.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cpu {

#ifndef CROSSKERN_FFTW_TELLS_THREADS
// Before 3.3.9 the count cannot be read, so it goes back to FFTW's default.
inline int fftw_planner_nthreads() { return 1; }
inline int fftwf_planner_nthreads() { return 1; }
#endif

template <class Real>
struct Fftw;

#define CROSSKERN_FFTW_PRECISION(Real, prefix)                         \
  template <>                                                          \
  struct Fftw<Real> {                                                  \
    using Plan = prefix##_plan;                                        \
    using Complex = prefix##_complex;                                  \
    static constexpr auto init_threads = prefix##_init_threads;        \
    static constexpr auto threads = prefix##_planner_nthreads;         \
    static constexpr auto set_threads = prefix##_plan_with_nthreads;   \
    static constexpr auto plan_forward = prefix##_plan_guru64_dft_r2c; \
    static constexpr auto plan_inverse = prefix##_plan_guru64_dft_c2r; \
    static constexpr auto plan_complex = prefix##_plan_guru64_dft;     \
    static constexpr auto forward = prefix##_execute_dft_r2c;          \
    static constexpr auto inverse = prefix##_execute_dft_c2r;          \
    static constexpr auto complex = prefix##_execute_dft;              \
    static constexpr auto destroy = prefix##_destroy_plan;             \
  }
CROSSKERN_FFTW_PRECISION(float, fftwf);
CROSSKERN_FFTW_PRECISION(double, fftw);

inline unsigned effort_for(const seam::FftShape& shape) {
  return shape.tune ? FFTW_MEASURE : FFTW_ESTIMATE;
}

inline fftw_iodim64 axis(std::size_t length, std::size_t in, std::size_t out) {
  return {static_cast<std::ptrdiff_t>(length), static_cast<std::ptrdiff_t>(in),
          static_cast<std::ptrdiff_t>(out)};
}

/// Only FFTW's execute calls are thread-safe.
inline std::mutex fftw_planner;

/// A plan for one thread. FFTW's own threads meet at barriers, so the backend's share the work out
/// instead, and may all execute the plan at once.
template <class Real>
class FftwPlan {
  using F = Fftw<Real>;

 public:
  FftwPlan() = default;

  /// `make` calls one of FFTW's planners. Throws Unsupported if that finds no plan.
  template <class Make>
  explicit FftwPlan(const Make& make) {
    const std::scoped_lock lock{fftw_planner};
    F::init_threads();
    const int callers_threads = F::threads();  // The host program may use FFTW too.
    F::set_threads(1);
    plan_.reset(make());
    F::set_threads(callers_threads);
    if (!plan_) throw Unsupported{"it finds no plan for this mesh"};
  }

  [[nodiscard]] typename F::Plan get() const { return plan_.get(); }

 private:
  struct Destroy {
    void operator()(typename F::Plan plan) const {
      const std::scoped_lock lock{fftw_planner};
      F::destroy(plan);
    }
  };

  std::unique_ptr<std::remove_pointer_t<typename F::Plan>, Destroy> plan_;
};

}  // namespace crosskern::cpu
