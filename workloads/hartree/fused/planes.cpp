#include "workloads/hartree/fused/planes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "runtime/fft.hpp"

namespace crosskern::hartree {
namespace {

struct KernelPair {
  KernelPair(Context& context, const FusedPlan& plan, Pass pass, const std::string& name) {
    const Program program{context, plan.source(pass, context.device().dialect)};
    forward = program.kernel(name + "_forward");
    inverse = program.kernel(name + "_inverse");
  }

  Kernel forward;
  Kernel inverse;
};

template <class Real>
class ByLibrary final : public PlaneTransform<Real> {
 public:
  ByLibrary(Context& context, const FusedPlan& plan)
      : fft_{context, planes_of(plan.shape), plan.planes} {}

  void forward(BufferView<const Real> density, BufferView<Real> spectrum,
               BufferView<Reach> /*reach*/, Planes /*planes*/) override {
    fft_.forward(density.raw(), spectrum.raw());
  }
  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, BufferView<Reach> /*reach*/,
               Planes /*planes*/) override {
    fft_.inverse(spectrum.raw(), potential.raw());
  }

 private:
  static seam::FftShape planes_of(seam::FftShape shape) {
    shape.planes_only = true;
    return shape;
  }

  detail::Fft fft_;
};

template <class Real>
class InTwoPasses final : public PlaneTransform<Real> {
 public:
  InTwoPasses(Context& context, const FusedPlan& plan)
      : context_{context},
        plan_{plan},
        rows_{context, plan, Pass::rows, "hartree_rows"},
        columns_{context, plan, Pass::columns, "hartree_columns"},
        row_roots_{upload_roots<Real>(context, plan, 0)},
        column_roots_{upload_roots<Real>(context, plan, 1)} {}

  void forward(BufferView<const Real> density, BufferView<Real> spectrum, BufferView<Reach> reach,
               Planes planes) override {
    rows(rows_.forward, density, spectrum, planes);
    columns(columns_.forward, spectrum, reach, planes);
  }
  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, BufferView<Reach> reach,
               Planes planes) override {
    columns(columns_.inverse, spectrum, reach, planes);
    rows(rows_.inverse, potential, spectrum, planes);
  }

 private:
  void rows(const Kernel& kernel, BufferView<const Real> real, BufferView<Real> spectrum,
            Planes planes) {
    const Unsigned64 begin = planes.begin * plan_.shape.mesh[1];
    const Unsigned64 end = planes.end * plan_.shape.mesh[1];
    context_.queue().launch(kernel, plan_.axes[0].cover((end - begin + 1) / 2), real, spectrum,
                            row_roots_, begin, end);
  }

  void columns(const Kernel& kernel, BufferView<Real> spectrum, BufferView<Reach> reach,
               Planes planes) {
    context_.queue().launch(
        kernel, plan_.axes[1].cover((planes.end - planes.begin) * plan_.pitch()), spectrum,
        column_roots_, reach, Unsigned64{planes.begin}, Unsigned64{planes.end});
  }

  Context context_;
  FusedPlan plan_;
  KernelPair rows_, columns_;
  Buffer<Real> row_roots_, column_roots_;
};

/// See workloads/hartree/kernels/fused_planes.h.
template <class Real>
class InOnePass final : public PlaneTransform<Real> {
 public:
  InOnePass(Context& context, const FusedPlan& plan)
      : context_{context},
        group_size_{plan.axes[0].group_size},
        tiles_{plan.axes[0].cover((plan.shape.mesh[1] + 1) / 2).groups.x +
               plan.axes[1].cover(plan.shape.spectrum_row()).groups.x},
        lag_{planes_in(lag_bytes, plan)},
        ahead_{planes_in(ahead_bytes, plan)},
        kernels_{context, plan, Pass::planes, "hartree_planes"},
        row_roots_{upload_roots<Real>(context, plan, 0)},
        column_roots_{upload_roots<Real>(context, plan, 1)},
        tickets_{zeros(1)},
        marks_{zeros(tiles_ * plan.shape.mesh[2])} {}

  void forward(BufferView<const Real> density, BufferView<Real> spectrum, BufferView<Reach> reach,
               Planes planes) override {
    launch(kernels_.forward, density, spectrum, reach, planes, ahead_);
  }
  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, BufferView<Reach> reach,
               Planes planes) override {
    // In single precision enough groups run at once to hide the memory's latency.
    launch(kernels_.inverse, potential, spectrum, reach, planes, sizeof(Real) == 8 ? ahead_ : 0);
  }

 private:
  struct Schedule {
    std::uint32_t begin, planes, lag, ahead, mark;
  };

  // Bytes for each compute unit. On an H100, followers wait at half this lag, and at twice this
  // their planes have left the cache.
  static constexpr double lag_bytes = 80e3;
  static constexpr double ahead_bytes = 19e3;

  [[nodiscard]] std::uint32_t planes_in(double bytes_per_unit, const FusedPlan& plan) const {
    const auto planes = static_cast<double>(plan.shape.mesh[2]);
    const double bytes = bytes_per_unit * static_cast<double>(context_.device().compute_units);
    const double share = bytes / static_cast<double>(plan.shape.spectrum_bytes());
    return static_cast<std::uint32_t>(std::clamp(std::round(share * planes), 1.0, planes));
  }

  Buffer<std::uint32_t> zeros(std::size_t count) {
    Buffer<std::uint32_t> buffer{context_, count};
    context_.queue().upload(std::vector<std::uint32_t>(count), buffer);
    return buffer;
  }

  void launch(const Kernel& kernel, BufferView<const Real> real, BufferView<Real> spectrum,
              BufferView<Reach> reach, Planes planes, std::uint32_t ahead) {
    const auto count = static_cast<std::uint32_t>(planes.end - planes.begin);
    const Schedule schedule{static_cast<std::uint32_t>(planes.begin), count, std::min(lag_, count),
                            ahead, ++mark_};
    context_.queue().launch(kernel, {{tiles_ * (count + schedule.lag)}, {group_size_}}, real,
                            spectrum, row_roots_, column_roots_, reach, tickets_, marks_, schedule);
  }

  Context context_;
  std::size_t group_size_;
  std::size_t tiles_;  // The tiles of both axes in one plane
  std::uint32_t lag_, ahead_;
  std::uint32_t mark_ = 0;
  KernelPair kernels_;
  Buffer<Real> row_roots_, column_roots_;
  Buffer<std::uint32_t> tickets_, marks_;
};

}  // namespace

template <class Real>
std::unique_ptr<PlaneTransform<Real>> plane_transform(Context& context, const FusedPlan& plan) {
  if (!plan.planes.empty()) return std::make_unique<ByLibrary<Real>>(context, plan);
  if (plan.chained) return std::make_unique<InOnePass<Real>>(context, plan);
  return std::make_unique<InTwoPasses<Real>>(context, plan);
}

template std::unique_ptr<PlaneTransform<float>> plane_transform(Context&, const FusedPlan&);
template std::unique_ptr<PlaneTransform<double>> plane_transform(Context&, const FusedPlan&);

}  // namespace crosskern::hartree
