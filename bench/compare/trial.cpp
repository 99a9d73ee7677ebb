#include "bench/compare/trial.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "runtime/cache_sweep.hpp"
#include "runtime/fft.hpp"
#include "runtime/state.hpp"

namespace crosskern::bench {
namespace {

template <class Work>
Sample timed(Context& context, Timing timing, Work work) {
  context.set_timing(timing);
  context.reset_phases();
  const auto start = steady_now();
  work();
  Sample sample{steady_now() - start, context.phases()};
  sample.phases.context = {};
  return sample;
}

/// Makes a solver, calls it and gives the driver back all that the contender does not keep. The
/// ring stays with the context, as the driver's own staging memory does.
void whole_life(Problem& problem, const Contender& contender, Context& context) {
  auto job = problem.start(context, contender, false);
  job->run();
  context.measure(Phase::free, [&] {
    job.reset();
    auto& state = *detail::Access::state(context);
    if (contender.keeps == Keeps::nothing) {
      state.device_pool.trim();
      state.pinned_pool.trim();
    }
    state.programs.trim();
  });
}

class PerCallTrial final : public Trial {
 public:
  PerCallTrial(Problem& problem, Contender contender, Context context)
      : problem_{problem}, contender_{std::move(contender)}, context_{std::move(context)} {}

  void warm_up() override {
    problem_.poison();
    sample(Timing::host);
    check_last_call();
  }

  void check_last_call() override { accept(problem_.check()); }

  Sample sample(Timing timing) override {
    return timed(context_, timing, [&] { whole_life(problem_, contender_, context_); });
  }

  std::optional<SteadyWork> steady_work() override {
    context_.set_timing(Timing::host);
    return SteadyWork{[this] { whole_life(problem_, contender_, context_); }};
  }

  [[nodiscard]] std::string compiler_flags() const override { return context_.compiler_flags(); }

 private:
  Problem& problem_;
  Contender contender_;
  Context context_;
};

class RepeatedTrial final : public Trial {
 public:
  RepeatedTrial(Problem& problem, const Contender& contender, Context context, bool resident)
      : problem_{problem}, context_{std::move(context)}, own_arrays_{resident || contender.pinned} {
    problem.poison();
    job_ = problem.start(context_, contender, resident);
    if (resident) sweep_.emplace(context_);
  }

  void warm_up() override {
    problem_.poison();
    if (own_arrays_) job_->upload_outputs();
    sample(own_timing());
    check_last_call();
  }

  void check_last_call() override {
    if (own_arrays_) job_->download_outputs();
    accept(problem_.check());
  }

  void check_again() override { warm_up(); }

  Sample sample(Timing timing) override {
    if (resident()) {
      job_->restore();
      sweep_->run();
    }
    return timed(context_, timing, [&] { job_->run(); });
  }

  [[nodiscard]] Timing own_timing() const override {
    return job_->overlaps() ? Timing::off : Timing::host;
  }

  /// With no sweep, whose energy would drown that of a small call.
  std::optional<SteadyWork> steady_work() override {
    context_.set_timing(own_timing());
    SteadyWork work{[this] { job_->run(); }};
    if (resident() && job_->overwrites_input()) {
      work.restore = [this] {
        job_->restore();
        context_.queue().finish();
      };
    }
    return work;
  }

  [[nodiscard]] std::string compiler_flags() const override { return context_.compiler_flags(); }

 private:
  [[nodiscard]] bool resident() const { return sweep_.has_value(); }

  Problem& problem_;
  Context context_;
  bool own_arrays_;
  std::unique_ptr<Job> job_;
  std::optional<CacheSweep> sweep_;
};

void require_right(Problem& problem) {
  if (const auto check = problem.check(); !check.right) throw WrongResult{check.error};
}

std::string describe_error(double error) {
  if (std::isinf(error)) return "the result has a NaN, or a cell that was missed or overwritten";
  return fmt::format("the result is off the reference by {:.1e} of the largest value", error);
}

}  // namespace

WrongResult::WrongResult(double relative_error)
    : std::runtime_error{describe_error(relative_error)}, error{relative_error} {}

void Trial::accept(const Check& check) {
  if (!check.right) throw WrongResult{check.error};
  max_error_ = std::max(max_error_, check.error);
}

ContextOptions options_for(const Task& task, const Contender& contender, Scenario scenario) {
  ContextOptions options{
      .timing = Timing::host, .math = task.math, .prebuilt = contender.build == Build::ahead};
  if (contender.one_core) options.cpu_threads = 1;
  if (scenario == Scenario::cold) options.caching = Caching::none;
  if (scenario == Scenario::per_call) {
    if (contender.keeps != Keeps::binaries) options.caching = Caching::driver;
    options.pooling = contender.keeps != Keeps::nothing;
  }
  return options;
}

std::unique_ptr<Trial> make_trial(Problem& problem, const Contender& contender, Scenario scenario,
                                  Context context) {
  problem.prepare();
  if (scenario == Scenario::per_call) {
    return std::make_unique<PerCallTrial>(problem, contender, std::move(context));
  }
  return std::make_unique<RepeatedTrial>(problem, contender, std::move(context),
                                         scenario == Scenario::resident);
}

std::vector<Sample> first_calls(Problem& problem, const Contender& contender,
                                const ContextOptions& options, std::size_t calls,
                                std::string& compiler_flags) {
  problem.prepare();
  problem.poison();
  const auto start = steady_now();
  Context context{contender.device.id, options};
  const auto opening = steady_now() - start;
  const auto call = [&] {
    return timed(context, options.timing, [&] { whole_life(problem, contender, context); });
  };
  std::vector<Sample> samples;
  try {
    // Checking a library's new plan is neither API's work, and would take the first launches' cost.
    const detail::UncheckedPlans unchecked;
    samples.push_back(call());
    samples.front().phases.context = opening;
    samples.front().wall += opening;
    while (samples.size() < calls) {
      if (samples.size() == 1) require_right(problem);
      if (samples.size() + 1 == calls) problem.poison();
      samples.push_back(call());
    }
    // The caller checks the last, but cannot tell that a library is to blame.
    if (!contender.fft.empty()) require_right(problem);
  } catch (const WrongResult&) {
    // This throws Unsupported if the plan fails its own check.
    if (!contender.fft.empty()) problem.start(context, contender, false);
    throw;
  }
  compiler_flags = context.compiler_flags();
  return samples;
}

}  // namespace crosskern::bench
