#include "workloads/hartree/fused/path.hpp"

#include "workloads/hartree/fused/planes.hpp"
#include "workloads/hartree/fused/program.hpp"

namespace crosskern::hartree {
namespace {

/// The kernels and arrays that both kinds of solve have.
template <class Real>
class FusedPasses {
 public:
  FusedPasses(Context& context, const FusedPlan& plan, const Physics& physics)
      : context_{context},
        program_{context, fused_source(plan, Pass::lines, context.device().dialect,
                                       !plan.is_tabulated() && !physics.is_default())},
        lines_{fused_kernel(context, program_, plan, Pass::lines, "hartree_lines")},
        shape_{{plan.groups(Pass::lines)}, {plan.axes[2].group_size}},
        roots_{upload_roots<Real>(context, plan, {2})},
        reach_{context, plan.shape.spectrum_row()},
        nyquist_{context, 2 * (plan.is_split() ? plan.shape.mesh[1] * plan.box.mesh[2] : 1)},
        totals_{context, program_, plan.is_tabulated() ? 3 : sums_for(physics.boundary),
                shape_.groups.x},
        planes_{plan.box.mesh[2] > 0 ? plane_transform<Real>(context, plan, totals_) : nullptr} {}

  void set_reach(const std::vector<Reach>& reach) {
    context_.queue().upload(reach, reach_);
    keeps_nyquist_ = reach.back().count > 0;
  }

  void forward(BufferView<const Real> density, BufferView<Real> spectrum, Planes planes) {
    planes_->forward(density, slots(spectrum), planes);
  }

  template <class... Kernel>
  void reduce(BufferView<Real> spectrum, const Kernel&... coulomb_kernel) {
    context_.queue().launch(lines_, shape_, spectrum, nyquist_, roots_, reach_, totals_.results(),
                            coulomb_kernel...);
    has_totals_ = false;
  }

  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, Planes planes) {
    planes_->inverse(slots(spectrum), potential, planes);
    has_totals_ = true;
  }

  /// Before the inverse, they take a kernel of their own.
  Totals<Real>& totals() {
    if (!has_totals_) totals_.finish();
    has_totals_ = true;
    return totals_;
  }

 private:
  Slots<Real> slots(BufferView<Real> spectrum) {
    return {spectrum, nyquist_.view(), reach_.view(), keeps_nyquist_};
  }

  Context context_;
  Program program_;
  Kernel lines_;
  LaunchShape shape_;
  Buffer<Real> roots_;
  Buffer<Reach> reach_;
  bool keeps_nyquist_ = true;
  Buffer<Real> nyquist_;
  Totals<Real> totals_;
  bool has_totals_ = false;
  std::unique_ptr<PlaneTransform<Real>> planes_;  // Null in a part that has no planes
};

template <class Real>
class FusedPath final : public Path<Real> {
 public:
  FusedPath(Context& context, const Problem& problem, const FusedPlan& plan, const KeptLines* lines)
      : plan_{plan},
        lines_{lines},
        lattice_{problem.cell, problem.mesh},
        passes_{context, plan, problem.physics} {
    FusedPath::set_cell(problem);
  }

  [[nodiscard]] std::string name() const override { return plan_.name; }
  [[nodiscard]] bool takes_parts() const override {
    return plan_.scheme != PlaneScheme::by_library;
  }
  [[nodiscard]] bool needs_work_array() const override { return !plan_.is_split(); }

  void set_cell(const Problem& problem) override {
    const Lattice lattice{problem.cell, problem.mesh};
    auto reach = reach_of(lattice, problem, plan_.align);
    send(reach);
    reach_ = std::move(reach);
    lattice_ = lattice;
    spectrum_ = describe_spectrum<Real>(lattice, problem.mesh, problem.physics);
    frame_ = describe_lines<Real>(lattice);
  }

  void forward(BufferView<const Real> density, BufferView<Real> spectrum, Planes planes) override {
    if (!reach_arrived_) send(reach_);
    passes_.forward(density, spectrum, planes);
  }
  void reduce(BufferView<Real> spectrum) override {
    if (lines_ == nullptr) return passes_.reduce(spectrum, spectrum_, frame_);
    const auto narrow = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
    passes_.reduce(spectrum, spectrum_, frame_, lines_->order(), narrow(lines_->first()),
                   narrow(lines_->count()), narrow(lines_->roll));
    passes_.totals();  // They are read before the inverse, so their kernel follows at once.
  }
  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, Planes planes) override {
    passes_.inverse(spectrum, potential, planes);
  }
  HartreeResult result() override { return passes_.totals().read(lattice_); }

 private:
  void send(const std::vector<Reach>& reach) {
    reach_arrived_ = false;
    passes_.set_reach(reach);
    reach_arrived_ = true;
  }

  FusedPlan plan_;
  const KeptLines* lines_;
  Lattice lattice_;
  FusedPasses<Real> passes_;
  std::vector<Reach> reach_;  // To restore it after a set_cell that failed
  bool reach_arrived_ = false;
  Spectrum<Real> spectrum_{};
  Frame<Real> frame_{};
};

template <class Real>
class FusedConvolution final : public Path<Real> {
 public:
  FusedConvolution(Context& context, const Convolution<Real>& convolution, const FusedPlan& plan)
      : name_{plan.name},
        voxel_{convolution.voxel},
        table_{convolution.table()},
        factors_{context, convolution.table_size()},
        spectrum_{context, plan.shape.mesh[0] * plan.shape.mesh[1] * plan.box.mesh[2]},
        passes_{context, plan, {.boundary = Boundary::isolated}} {
    convolution.fill_table([&](BufferView<const Real> octant, const Table<Real>& table) {
      passes_.forward(octant, spectrum_.view(), {0, plan.box.mesh[2]});
      passes_.reduce(spectrum_.view(), octant, factors_, table);
    });
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] bool takes_parts() const override { return false; }
  [[nodiscard]] bool needs_work_array() const override { return false; }
  void set_cell(const Problem& /*problem*/) override {}

  void forward(BufferView<const Real> density, BufferView<Real> /*spectrum*/,
               Planes planes) override {
    density_ = density;
    passes_.forward(density, spectrum_.view(), planes);
  }
  void reduce(BufferView<Real> /*spectrum*/) override {
    passes_.reduce(spectrum_.view(), density_, factors_, table_);
  }
  void inverse(BufferView<Real> /*spectrum*/, BufferView<Real> potential, Planes planes) override {
    passes_.inverse(spectrum_.view(), potential, planes);
  }
  HartreeResult result() override {
    auto& totals = passes_.totals();
    auto result = totals.read(voxel_, 1);
    magnitudes_ = {totals.sum(1), totals.sum(2)};
    return result;
  }
  [[nodiscard]] const Magnitudes* magnitudes() const override { return &magnitudes_; }

 private:
  std::string name_;
  long double voxel_;
  BufferView<const Real> density_;
  Magnitudes magnitudes_;
  Table<Real> table_;
  Buffer<Real> factors_;
  Buffer<Real> spectrum_;
  FusedPasses<Real> passes_;
};

}  // namespace

template <class Real>
std::unique_ptr<Path<Real>> fused_path(Context& context, const Problem& problem,
                                       const FusedPlan& plan, const KeptLines* lines) {
  return std::make_unique<FusedPath<Real>>(context, problem, plan, lines);
}

template <class Real>
std::unique_ptr<Path<Real>> fused_path(Context& context, const Convolution<Real>& convolution,
                                       const FusedPlan& plan) {
  return std::make_unique<FusedConvolution<Real>>(context, convolution, plan);
}

template std::unique_ptr<Path<float>> fused_path(Context&, const Problem&, const FusedPlan&,
                                                 const KeptLines*);
template std::unique_ptr<Path<double>> fused_path(Context&, const Problem&, const FusedPlan&,
                                                  const KeptLines*);
template std::unique_ptr<Path<float>> fused_path(Context&, const Convolution<float>&,
                                                 const FusedPlan&);
template std::unique_ptr<Path<double>> fused_path(Context&, const Convolution<double>&,
                                                  const FusedPlan&);

}  // namespace crosskern::hartree
