// FFTW is under the GPL, so this module is the only code that links it.
#include <algorithm>
#include <vector>

#include "backends/cpu/fftw.hpp"
#include "backends/cpu/fftw_row.hpp"
#include "backends/seam/fft.hpp"
#include "backends/seam/module.hpp"

namespace crosskern::cpu {
namespace {

/// The values that make a task worth a thread's while: some tens of microseconds.
constexpr std::ptrdiff_t values_in_task = 16384;

/// A mesh with fewer planes than this is shared out by rows.
constexpr std::size_t least_planes = 16;

/// A plan may be run only on arrays that are aligned as those it was made for.
constexpr std::ptrdiff_t fftw_alignment = 16;

/// Transforms over `axes`, one for each step of `loop`. Strides are those of the forward
/// direction.
struct Batch {
  std::vector<fftw_iodim64> axes;
  fftw_iodim64 loop;     ///< It is cut into tasks
  bool is_real = false;  ///< Otherwise the spectrum is transformed in place
};

/// The real transforms, and then the complex ones of the remaining axes.
std::vector<Batch> batches_for(const seam::FftShape& shape) {
  const auto [n1, n2, n3] = shape.mesh;
  const std::size_t row = shape.spectrum_row();
  const auto first = axis(n1, 1, 1);
  const auto third = axis(n3, row * n2, row * n2);
  if (n3 >= least_planes || shape.planes_only) {
    const Batch planes{.axes = {axis(n2, shape.real_row(), row), first},
                       .loop = axis(n3, shape.real_row() * n2, row * n2),
                       .is_real = true};
    if (shape.planes_only) return {planes};
    return {planes, {.axes = {third}, .loop = axis(row * n2, 1, 1)}};
  }
  const Batch rows{
      .axes = {first}, .loop = axis(shape.rows(), shape.real_row(), row), .is_real = true};
  return {rows, {.axes = {third, axis(n2, row, row)}, .loop = axis(row, 1, 1)}};
}

/// A batch in tasks. They do not depend on the number of threads, so neither do the results.
template <class Real>
class Pass {
  using F = Fftw<Real>;
  using Complex = typename F::Complex;

 public:
  Pass(Batch batch, Real* real, Complex* spectrum, unsigned flags)
      : is_real_{batch.is_real}, loop_{batch.loop}, steps_{steps_in_task(batch)} {
    batch.loop.n = steps_;
    if (loop_.n >= steps_) whole_ = plan(batch, real, spectrum, flags);
    batch.loop.n = loop_.n % steps_;
    if (loop_.n % steps_ > 0) rest_ = plan(batch, real, spectrum, flags);
  }

  void run(seam::Device& device, bool is_forward, Real* real, Complex* spectrum) const {
    device.run_on_host((loop_.n + steps_ - 1) / steps_, [&](std::size_t task) {
      const auto first = static_cast<std::ptrdiff_t>(task) * steps_;
      const Pair& pair = first + steps_ <= loop_.n ? whole_ : rest_;
      const auto plan = (is_forward ? pair.forward : pair.inverse).get();
      Complex* const slots = spectrum + first * loop_.os;
      if (!is_real_) return F::complex(plan, slots, slots);
      Real* const points = real + first * loop_.is;
      is_forward ? F::forward(plan, points, slots) : F::inverse(plan, slots, points);
    });
  }

 private:
  struct Pair {
    FftwPlan<Real> forward;
    FftwPlan<Real> inverse;
  };

  /// Every task starts aligned as the first does, and tasks side by side take whole cache lines.
  static std::ptrdiff_t steps_in_task(const Batch& batch) {
    const auto& loop = batch.loop;
    std::ptrdiff_t values = 1;
    for (const auto& each : batch.axes) values *= each.n;
    constexpr std::ptrdiff_t aligned = fftw_alignment / sizeof(Real);
    const bool keeps_alignment = loop.is % aligned == 0 && 2 * loop.os % aligned == 0;
    const std::ptrdiff_t real_unit = keeps_alignment ? 1 : aligned;
    const std::ptrdiff_t unit = batch.is_real ? real_unit : 16;
    return unit * std::max<std::ptrdiff_t>(values_in_task / (unit * values), 1);
  }

  static Pair plan(Batch batch, Real* real, Complex* spectrum, unsigned flags) {
    const auto make = [&](auto planner, auto... arguments) {
      return FftwPlan<Real>{[&] {
        return planner(static_cast<int>(batch.axes.size()), batch.axes.data(), 1, &batch.loop,
                       arguments..., flags);
      }};
    };
    if (!batch.is_real) {
      return {make(F::plan_complex, spectrum, spectrum, FFTW_FORWARD),
              make(F::plan_complex, spectrum, spectrum, FFTW_BACKWARD)};
    }
    auto forward = make(F::plan_forward, real, spectrum);
    for (auto& each : batch.axes) std::swap(each.is, each.os);
    std::swap(batch.loop.is, batch.loop.os);
    return {std::move(forward), make(F::plan_inverse, spectrum, real)};
  }

  bool is_real_;
  fftw_iodim64 loop_;
  std::ptrdiff_t steps_;
  Pair whole_;
  Pair rest_;
};

template <class Real>
class Plan final : public seam::FftPlan {
  using Complex = typename Fftw<Real>::Complex;
  using Passes = std::vector<Pass<Real>>;

 public:
  Plan(const seam::FftShape& shape, seam::FftServices& services)
      : shape_{shape}, services_{services}, aligned_{make(effort_for(shape))} {}

  void forward(seam::Handle real, seam::Handle spectrum) override { run(true, real, spectrum); }
  void inverse(seam::Handle spectrum, seam::Handle real) override { run(false, real, spectrum); }

 private:
  void run(bool is_forward, seam::Handle real, seam::Handle spectrum) {
    const Passes& passes = passes_for(real, spectrum);
    for (std::size_t at = 0; at < passes.size(); ++at) {
      passes[is_forward ? at : passes.size() - 1 - at].run(services_.device(), is_forward,
                                                           static_cast<Real*>(real),
                                                           static_cast<Complex*>(spectrum));
    }
  }

  const Passes& passes_for(seam::Handle real, seam::Handle spectrum) {
    const auto& device = services_.device();
    if (device.is_aligned(real, fftw_alignment) && device.is_aligned(spectrum, fftw_alignment)) {
      return aligned_;
    }
    if (unaligned_.empty()) unaligned_ = make(FFTW_ESTIMATE | FFTW_UNALIGNED);
    return unaligned_;
  }

  Passes make(unsigned flags) {
    // Measuring overwrites the arrays; estimating looks only at their addresses.
    const bool measures = (flags & FFTW_ESTIMATE) == 0;
    const auto scratch = [&](std::size_t bytes) -> std::shared_ptr<void> {
      return measures ? services_.allocate(bytes) : std::make_shared<std::max_align_t>();
    };
    const auto spectrum = scratch(shape_.spectrum_bytes());
    const auto real = shape_.in_place() ? spectrum : scratch(shape_.real_bytes());
    Passes passes;
    for (const auto& batch : batches_for(shape_)) {
      passes.emplace_back(batch, static_cast<Real*>(real.get()),
                          static_cast<Complex*>(spectrum.get()), flags);
    }
    return passes;
  }

  seam::FftShape shape_;
  seam::FftServices& services_;
  Passes aligned_;
  Passes unaligned_;
};

class Library final : public seam::FftLibrary {
 public:
  [[nodiscard]] std::string version() const override {
    const std::string text = fftw_version;  // As "fftw-3.3.10-sse2-avx"
    return text.substr(text.find('-') + 1);
  }

  std::unique_ptr<seam::FftPlan> plan(const seam::FftShape& shape,
                                      seam::FftServices& services) override {
    if (shape.is_double) return std::make_unique<Plan<double>>(shape, services);
    return std::make_unique<Plan<float>>(shape, services);
  }

  std::unique_ptr<seam::RowFft> plan_row(const seam::FftShape& shape) override {
    return plan_fftw_row(shape);
  }
};

}  // namespace
}  // namespace crosskern::cpu

CROSSKERN_MODULE(crosskern::cpu::Library)
