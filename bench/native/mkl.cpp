// MKL's transforms on one thread: the fastest peer of the CPU backend's Hartree solve.
#include <mkl_dfti.h>
#include <mkl_service.h>
#include <sys/mman.h>

#include <array>
#include <cmath>
#include <cstdlib>

#include "backends/seam/module.hpp"
#include "bench/native/baselines.hpp"
#include "workloads/benchmark/noise.hpp"

namespace crosskern::native {
namespace {

void check_mkl(MKL_LONG status) {
  if (status != 0) throw Error{std::string{"MKL: "} + DftiErrorMessage(status)};
}

/// On huge pages, as the CPU backend's buffers are.
template <class Real>
std::shared_ptr<Real[]> noise_array(std::size_t count) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t bytes = (count * sizeof(Real) / huge_page + 1) * huge_page;
  std::shared_ptr<Real[]> array{static_cast<Real*>(std::aligned_alloc(huge_page, bytes)),
                                std::free};
  if (!array) throw OutOfMemory{"the host has no memory left"};
  madvise(array.get(), bytes, MADV_HUGEPAGE);
  for (std::size_t at = 0; at < count; ++at) array.get()[at] = bench::noise(at);
  return array;
}

template <class Real>
Run transforms_in(const seam::FftShape& shape, SpectrumStrides strides) {
  const auto number = [](std::size_t value) { return static_cast<MKL_LONG>(value); };
  const MKL_LONG n1 = number(shape.mesh[0]);
  const MKL_LONG n2 = number(shape.mesh[1]);
  const MKL_LONG n3 = number(shape.mesh[2]);
  constexpr MKL_LONG cache_line = 32 / sizeof(Real);  // In complex values
  const bool is_aligned = strides == SpectrumStrides::aligned;
  const MKL_LONG row = is_aligned ? (n1 / 2 / cache_line + 1) * cache_line : n1 / 2 + 1;
  const MKL_LONG plane = row * n2 + (is_aligned ? cache_line : 0);
  const bool in_place = shape.in_place();
  std::array lengths{n3, n2, n1};
  std::array<MKL_LONG, 4> slots{0, plane, row, 1};
  std::array<MKL_LONG, 4> points{0, in_place ? 2 * plane : n1 * n2, in_place ? 2 * row : n1, 1};

  DFTI_DESCRIPTOR_HANDLE handle = nullptr;
  const auto precision = shape.is_double ? DFTI_DOUBLE : DFTI_SINGLE;
  check_mkl(DftiCreateDescriptor(&handle, precision, DFTI_REAL, 3, lengths.data()));
  const std::shared_ptr<DFTI_DESCRIPTOR> plan{handle, [](auto* own) { DftiFreeDescriptor(&own); }};
  check_mkl(DftiSetValue(handle, DFTI_PLACEMENT, in_place ? DFTI_INPLACE : DFTI_NOT_INPLACE));
  check_mkl(DftiSetValue(handle, DFTI_FWD_STRIDES, points.data()));
  check_mkl(DftiSetValue(handle, DFTI_BWD_STRIDES, slots.data()));
  // The inverse otherwise copies the spectrum first.
  if (!in_place) check_mkl(DftiSetValue(handle, DFTI_DESTROY_INPUT, DFTI_ALLOW));
  check_mkl(DftiCommitDescriptor(handle));

  const MKL_LONG values = 2 * plane * n3;
  const auto spectrum = noise_array<Real>(values);
  const auto density = in_place ? spectrum : noise_array<Real>(n1 * n2 * n3);
  const auto potential = in_place ? spectrum : noise_array<Real>(n1 * n2 * n3);
  const Real scale = 1 / static_cast<Real>(n1 * n2 * n3);
  const auto run = [=] {
    Real* const work = spectrum.get();
    check_mkl(DftiComputeForward(plan.get(), density.get(), work));
    for (MKL_LONG at = 0; at < values; ++at) work[at] *= scale;
    check_mkl(DftiComputeBackward(plan.get(), work, potential.get()));
  };

  run();
  const MKL_LONG last_row = (n3 - 1) * points[1] + (n2 - 1) * points[2];
  for (MKL_LONG at = last_row; at < last_row + n1; ++at) {
    if (!(std::abs(potential.get()[at] - bench::noise(at)) < 1e-4)) {
      throw Error{"MKL's round trip does not give its input back"};
    }
  }
  return run;
}

class Mkl final : public HostFftBaselines {
 public:
  Mkl() { mkl_set_threading_layer(MKL_THREADING_SEQUENTIAL); }

  Run transforms(const seam::FftShape& shape, SpectrumStrides strides) override {
    // On an AMD EPYC of family 26, our lead over MKL was twice that on a Xeon.
    if (!__builtin_cpu_is("intel")) {
      throw Unsupported{"MKL is a fair baseline only on Intel's processors"};
    }
    return (shape.is_double ? transforms_in<double> : transforms_in<float>)(shape, strides);
  }
};

}  // namespace
}  // namespace crosskern::native

CROSSKERN_MODULE(crosskern::native::Mkl)
