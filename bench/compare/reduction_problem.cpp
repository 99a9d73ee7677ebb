// `compare hartree-reduction`: the two kernels between the transforms, on a spectrum of noise.
#include "bench/compare/hartree_problem.hpp"
#include "workloads/hartree/reduction.hpp"

namespace crosskern::bench {
namespace {

template <class Real>
class ReductionJob final : public Job {
 public:
  ReductionJob(HartreeProblem<Real>& problem, Context& context, hartree::Scheme scheme)
      : problem_{problem},
        context_{context},
        reduction_{context, problem.grid.cell, problem.grid.mesh, scheme},
        original_{context, problem.input.size()},
        spectrum_{context, problem.input.size()} {
    context.queue().upload(problem.input, original_);
  }

  void run() override {
    context_.measure(Phase::execute, [&] { reduction_.run(spectrum_.view()); });
  }
  void restore() override { context_.queue().copy(original_, spectrum_); }
  [[nodiscard]] bool overwrites_input() const override { return true; }

  /// The output is the input, which a kernel that does nothing leaves wrong.
  void upload_outputs() override {}

  void download_outputs() override {
    problem_.result = reduction_.result();
    context_.queue().download(spectrum_, problem_.output);
  }

 private:
  HartreeProblem<Real>& problem_;
  Context& context_;
  hartree::Reduction<Real> reduction_;
  Buffer<Real> original_;
  Buffer<Real> spectrum_;
};

template <class Real>
class ReductionProblem final : public HartreeProblem<Real> {
  using Base = HartreeProblem<Real>;
  using Base::file;
  using Base::grid;
  using Base::input;

 public:
  using Base::Base;

  [[nodiscard]] std::string description() const override {
    return fmt::format("a spectrum of noise{}, {}",
                       file.empty() ? "" : " in the cell of " + file.filename().string(),
                       this->mesh_and_precision());
  }

  [[nodiscard]] Footprint footprint(Scenario /*scenario*/) const override {
    const double array = this->spectrum_bytes();
    return {.host = 2 * array + 2 * array * sizeof(double) / sizeof(Real),
            .device = 2 * array,
            .largest = array};
  }

  [[nodiscard]] std::size_t bytes() const override { return 2 * values() * sizeof(Real); }

  void prepare() override {
    if (!input.empty()) return;
    input.resize(values());
    for (std::size_t index = 0; index < input.size(); ++index) input[index] = noise(index);
    input[1] = 0;  // The sum of a real density is real.
  }

  std::unique_ptr<Job> start(Context& context, const Contender& contender,
                             bool /*resident*/) override {
    return std::make_unique<ReductionJob<Real>>(
        *this, context,
        contender.interleaved ? hartree::Scheme::interleaved : hartree::Scheme::streaming);
  }

 private:
  [[nodiscard]] std::size_t values() const {
    return 2 * (grid.mesh[0] / 2 + 1) * grid.mesh[1] * grid.mesh[2];
  }

  typename Base::Reference reference(Context& cpu) const override {
    typename Base::Reference truth{{input.begin(), input.end()}};
    Buffer<double> spectrum{cpu, input.size()};
    cpu.queue().upload(truth.values, spectrum);
    hartree::Reduction<double> reduction{cpu, grid.cell, grid.mesh};
    reduction.run(spectrum.view());
    truth.sums = reduction.result();
    truth.charge_scale = std::abs(truth.sums.charge);
    cpu.queue().download(spectrum, truth.values);
    return truth;
  }
};

}  // namespace

std::unique_ptr<Problem> make_reduction_problem(const Task& task) {
  if (task.is_double) return std::make_unique<ReductionProblem<double>>(task);
  return std::make_unique<ReductionProblem<float>>(task);
}

}  // namespace crosskern::bench
