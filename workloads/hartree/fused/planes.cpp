#include "workloads/hartree/fused/planes.hpp"

#include <algorithm>
#include <cstdint>

#include "runtime/fft.hpp"
#include "workloads/hartree/fused/program.hpp"

namespace crosskern::hartree {
namespace {

template <class Real>
class ByLibrary final : public PlaneTransform<Real> {
 public:
  ByLibrary(Context& context, const FusedPlan& plan, Totals<Real>& totals)
      : fft_{context, planes_of(plan.box), plan.library}, totals_{totals} {}

  void forward(BufferView<const Real> density, const Slots<Real>& slots,
               Planes /*planes*/) override {
    fft_.forward(density.raw(), slots.rows.raw());
  }
  void inverse(const Slots<Real>& slots, BufferView<Real> potential, Planes /*planes*/) override {
    totals_.finish();
    fft_.inverse(slots.rows.raw(), potential.raw());
  }

 private:
  static seam::FftShape planes_of(seam::FftShape shape) {
    shape.planes_only = true;
    return shape;
  }

  detail::Fft fft_;
  Totals<Real>& totals_;
};

template <class Real>
class ByKernels final : public PlaneTransform<Real> {
 public:
  ByKernels(Context& context, const FusedPlan& plan, Totals<Real>& totals)
      : context_{context},
        plan_{plan},
        totals_{totals},
        roots_{upload_roots<Real>(context, plan, {0, 1})},
        marks_{context, 1 + (plan.lag > 0 ? plan.groups(Pass::chained) * plan.box.mesh[2] : 0)} {
    if (plan.scheme == PlaneScheme::whole) add(Pass::whole, "hartree_whole");
    if (plan.scheme == PlaneScheme::chained) {
      add(Pass::chained, "hartree_chained");
      context.queue().upload(std::vector<std::uint32_t>(marks_.size()), marks_);
    }
    if (plan.scheme == PlaneScheme::two_passes) {
      add(Pass::rows, "hartree_rows");
      add(Pass::columns, "hartree_columns");
    }
  }

  void forward(BufferView<const Real> density, const Slots<Real>& slots, Planes planes) override {
    for (const auto& pass : passes_) launch(pass, false, density, slots, planes);
  }
  void inverse(const Slots<Real>& slots, BufferView<Real> potential, Planes planes) override {
    std::for_each(passes_.rbegin(), passes_.rend(),
                  [&](const auto& pass) { launch(pass, true, potential, slots, planes); });
  }

 private:
  struct Kernels {
    Kernel forward, inverse;
    std::size_t groups;  // For each plane
    std::size_t group_size;
  };

  /// As in workloads/hartree/kernels/fused_planes.h.
  struct Schedule {
    std::uint32_t begin, planes, lag, ahead, mark, keeps_nyquist;
    typename Formulas<Real>::PartialSums partial;
  };

  void add(Pass pass, const std::string& name) {
    const Program program{context_, fused_source(plan_, pass, context_.device().dialect)};
    passes_.push_back(
        {fused_kernel(context_, program, plan_, pass, name + "_forward", passes_.empty()),
         fused_kernel(context_, program, plan_, pass, name + "_inverse"), plan_.groups(pass),
         plan_.axes.at(pass == Pass::columns ? 1 : 0).group_size});
  }

  void launch(const Kernels& pass, bool is_inverse, BufferView<const Real> real,
              const Slots<Real>& slots, Planes planes) {
    const auto narrow = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
    const std::size_t count = planes.end - planes.begin;
    const auto [results, totals, partial] = totals_.arguments();
    const Schedule schedule{narrow(planes.begin),
                            narrow(count),
                            narrow(std::min(plan_.lag, count)),
                            narrow(plan_.ahead.at(is_inverse ? 1 : 0)),
                            ++mark_,
                            slots.keeps_nyquist,
                            partial};
    context_.queue().launch(is_inverse ? pass.inverse : pass.forward,
                            {{pass.groups * (count + schedule.lag)}, {pass.group_size}}, real,
                            slots.rows, slots.nyquist, roots_, slots.reach, marks_, results, totals,
                            schedule);
  }

  Context context_;
  FusedPlan plan_;
  Totals<Real>& totals_;
  Buffer<Real> roots_;
  Buffer<std::uint32_t> marks_;
  std::uint32_t mark_ = 0;
  std::vector<Kernels> passes_;  // In the forward order
};

}  // namespace

template <class Real>
std::unique_ptr<PlaneTransform<Real>> plane_transform(Context& context, const FusedPlan& plan,
                                                      Totals<Real>& totals) {
  if (plan.scheme == PlaneScheme::by_library)
    return std::make_unique<ByLibrary<Real>>(context, plan, totals);
  return std::make_unique<ByKernels<Real>>(context, plan, totals);
}

template std::unique_ptr<PlaneTransform<float>> plane_transform(Context&, const FusedPlan&,
                                                                Totals<float>&);
template std::unique_ptr<PlaneTransform<double>> plane_transform(Context&, const FusedPlan&,
                                                                 Totals<double>&);

}  // namespace crosskern::hartree
