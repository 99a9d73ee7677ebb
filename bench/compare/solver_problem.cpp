// `compare hartree`: the whole solver, on dense arrays.
#include <cmath>
#include <numbers>

#include "bench/compare/hartree_problem.hpp"
#include "compare/engine/trial.hpp"

namespace crosskern::bench {
namespace {

template <class Real>
class SolverJob final : public Job {
 public:
  SolverJob(HartreeProblem<Real>& problem, Context& context, const std::string& fft, bool resident)
      : problem_{problem},
        queue_{context.queue()},
        solver_{context, problem.options(fft)},
        resident_{resident} {
    if (fft == "fused" && solver_.fft() != fft) {
      throw Unsupported{"the fused path does not take this mesh's third axis"};
    }
    if (!resident) return;
    density_ = {context, solver_.size()};
    potential_ = {context, solver_.size()};
    queue_.upload(problem.input, density_);
  }

  void run() override try {
    problem_.result = resident_ ? solver_.solve(density_, potential_)
                                : solver_.solve(problem_.input, problem_.output);
  } catch (const Unsupported&) {
    throw;
  } catch (const CompileError&) {
    throw;
  } catch (const InputError&) {
    // The solver blames sums that are not finite on the density. Below 1e6 none can overflow.
    const auto modest = [](Real value) { return std::abs(value) < 1e6F; };
    if (!std::all_of(problem_.input.begin(), problem_.input.end(), modest)) throw;
    throw WrongResult{std::numeric_limits<double>::infinity()};
  }

  void upload_outputs() override { queue_.upload(problem_.output, potential_); }
  void download_outputs() override { queue_.download(potential_, problem_.output); }

 private:
  HartreeProblem<Real>& problem_;
  Queue& queue_;
  HartreeSolver<Real> solver_;
  bool resident_;
  Buffer<Real> density_;
  Buffer<Real> potential_;
};

template <class Real>
class SolverProblem final : public HartreeProblem<Real> {
  using Base = HartreeProblem<Real>;
  using Base::file;
  using Base::grid;
  using Base::input;

 public:
  using Base::Base;

  [[nodiscard]] std::string description() const override {
    return fmt::format("{}, {}", file.empty() ? "a synthetic density" : file.filename().string(),
                       this->mesh_and_precision());
  }

  [[nodiscard]] Footprint footprint(Scenario scenario) const override {
    // The reference takes two arrays of doubles; a contender a work array and its library's space.
    const double array = this->spectrum_bytes();
    return {.host = 2 * array + 2 * array * sizeof(double) / sizeof(Real),
            .device = (scenario == Scenario::resident ? 4 : 3) * array,
            .largest = array};
  }

  [[nodiscard]] std::size_t bytes() const override {
    return 2 * grid.mesh[0] * grid.mesh[1] * grid.mesh[2] * sizeof(Real);
  }

  void prepare() override {
    if (!input.empty()) return;
    const auto density = file.empty()
                             ? synthetic_density(grid.mesh)
                             : formats::read_grid(file, formats::GridPart::all, this->reading);
    for (const auto& remarks : {density.notes, density.warnings}) {
      for (const auto& remark : remarks) {
        fmt::print(stderr, "crosskern: {}: {}\n", file.string(), remark);
      }
    }
    // The values settle the end planes, and the last ionic step has its own cell.
    grid.mesh = density.mesh;
    grid.cell = density.cell;
    input.assign(density.values.begin(), density.values.end());
  }

  std::unique_ptr<Job> start(Context& context, const Contender& contender, bool resident) override {
    return std::make_unique<SolverJob<Real>>(*this, context, contender.fft, resident);
  }

 private:
  typename Base::Reference reference(Context& cpu) const override {
    typename Base::Reference truth{{input.begin(), input.end()}};
    double magnitudes = 0;
    double squares = 0;
    for (const double value : truth.values) {
      magnitudes += std::abs(value);
      squares += value * value;
    }
    const double points = points_in(grid.mesh);
    truth.charge_scale = magnitudes * this->volume() / points;

    // A transform's rounding puts this, times its epsilon, into every Fourier coefficient. The
    // longest wave turns it into the most potential.
    const double coefficient = std::sqrt(squares) / points;
    double longest = 0;
    for (const auto& a : grid.cell) longest = std::max(longest, std::hypot(a[0], a[1], a[2]));
    truth.least_value = coefficient * 2 * longest * longest / std::numbers::pi;
    truth.least_energy = this->volume() * coefficient * truth.least_value;

    HartreeSolver<double> solver{cpu, this->options("auto")};
    truth.sums = solver.solve(truth.values, truth.values);
    return truth;
  }
};

}  // namespace

std::unique_ptr<Problem> make_hartree_problem(const Task& task) {
  if (task.is_double) return std::make_unique<SolverProblem<double>>(task);
  return std::make_unique<SolverProblem<float>>(task);
}

}  // namespace crosskern::bench
