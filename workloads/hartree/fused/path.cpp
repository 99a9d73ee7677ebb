#include "workloads/hartree/fused/path.hpp"

#include "workloads/hartree/fused/lines.hpp"
#include "workloads/hartree/fused/planes.hpp"
#include "workloads/hartree/totals.hpp"

namespace crosskern::hartree {
namespace {

template <class Real>
class FusedPath final : public Path<Real> {
 public:
  FusedPath(Context& context, const Problem& problem, const FusedPlan& plan)
      : context_{context},
        plan_{plan},
        lattice_{problem.cell, problem.mesh},
        lines_{Program{context, plan.source(Pass::lines, context.device().dialect,
                                            !problem.physics.is_default())}
                   .kernel("hartree_lines")},
        roots_{upload_roots<Real>(context, plan, 2)},
        shape_{plan.axes[2].cover(plan.pitch() * problem.mesh[1])},
        totals_{context, problem.physics, shape_.groups.x},
        reach_{context, plan.shape.spectrum_row()},
        planes_{plane_transform<Real>(context, plan)} {
    FusedPath::set_cell(problem);
  }

  [[nodiscard]] std::string name() const override { return "fused"; }
  [[nodiscard]] bool takes_parts() const override { return plan_.planes.empty(); }

  void set_cell(const Problem& problem) override {
    const Lattice lattice{problem.cell, problem.mesh};
    auto reach = reach_of(lattice, problem, plan_.align);
    send(reach);
    host_reach_ = std::move(reach);
    lattice_ = lattice;
    spectrum_ = describe_spectrum<Real>(lattice, problem.mesh, problem.physics);
    frame_ = describe_lines<Real>(lattice, spectrum_);
  }

  void forward(BufferView<const Real> density, BufferView<Real> spectrum, Planes planes) override {
    if (!reach_arrived_) send(host_reach_);
    planes_->forward(density, spectrum, reach_.view(), planes);
  }

  void reduce(BufferView<Real> spectrum) override {
    context_.queue().launch(lines_, shape_, spectrum, roots_, reach_, totals_.results(), spectrum_,
                            frame_);
    totals_.finish();
  }

  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, Planes planes) override {
    planes_->inverse(spectrum, potential, reach_.view(), planes);
  }

  HartreeResult result() override { return totals_.read(lattice_); }

 private:
  void send(const std::vector<Reach>& reach) {
    reach_arrived_ = false;
    context_.queue().upload(reach, reach_);
    reach_arrived_ = true;
  }

  Context context_;
  FusedPlan plan_;
  Lattice lattice_;
  Kernel lines_;
  Buffer<Real> roots_;
  LaunchShape shape_;
  Totals<Real> totals_;
  Buffer<Reach> reach_;
  std::vector<Reach> host_reach_;  // To restore it after a set_cell that failed
  bool reach_arrived_ = false;
  Spectrum<Real> spectrum_{};
  Frame<Real> frame_{};
  std::unique_ptr<PlaneTransform<Real>> planes_;
};

}  // namespace

template <class Real>
std::unique_ptr<Path<Real>> fused_path(Context& context, const Problem& problem,
                                       const FusedPlan& plan) {
  return std::make_unique<FusedPath<Real>>(context, problem, plan);
}

template std::unique_ptr<Path<float>> fused_path(Context&, const Problem&, const FusedPlan&);
template std::unique_ptr<Path<double>> fused_path(Context&, const Problem&, const FusedPlan&);

}  // namespace crosskern::hartree
