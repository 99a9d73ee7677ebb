#include "bench/kernel/job.hpp"

#include <algorithm>

#include "bench/kernel/checks.hpp"
#include "bench/kernel/guarded_run.hpp"

namespace crosskern::user {
namespace {

class KernelJob {
 public:
  KernelJob(std::shared_ptr<const Problem> problem, Context& context, Scenario scenario)
      : problem_{std::move(problem)},
        arguments_{problem_->spec().arguments},
        loaded_{*problem_, context},
        scenario_{scenario} {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      const Role role = arguments_[at].role;
      const std::size_t bytes = role == Role::scalar ? 0 : problem_->bytes_of(at);
      views_.push_back(buffers_.emplace_back(context, bytes).raw());
      const bool is_restored = is_resident() && role == Role::inout;
      auto& original = originals_.emplace_back(context, is_restored ? bytes : 0);
      if (is_restored) queue().upload(problem_->inputs()[at], original);
    }
    launch_arguments_ = problem_->launch_arguments(views_, problem_->inputs());
    if (is_resident()) upload_inputs();
  }

  void run() {
    if (!is_resident()) upload_inputs();
    loaded_.launch(launch_arguments_);
    if (!is_resident()) download_outputs();
  }

  Check check() {
    if (is_resident()) download_outputs();
    const auto& outputs = problem_->outputs();
    auto result = check_outputs(loaded_, {outputs.begin(), outputs.end()});
    if (!result.right) result.reason.insert(0, "in a later call, as after a race, ");
    return result;
  }

  void poison() {
    // Elsewhere the job is new, and this copy would take the first copy's cost from the timed call.
    const bool reaches_device = scenario_ == Scenario::warm || is_resident();
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      const auto output = problem_->outputs()[at];
      fill_with_poison(output, arguments_[at].type, at);
      if (reaches_device && arguments_[at].role == Role::out) queue().upload(output, buffers_[at]);
    }
  }

  [[nodiscard]] bool needs_restoring() const {
    return std::ranges::any_of(originals_, [](const auto& each) { return each.size() > 0; });
  }
  void restore() {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      if (originals_[at].size() > 0) queue().copy(originals_[at], buffers_[at]);
    }
  }

 private:
  [[nodiscard]] bool is_resident() const { return scenario_ == Scenario::resident; }
  Queue& queue() { return loaded_.context.queue(); }

  void upload_inputs() {
    loaded_.context.measure(Phase::copy, [&] {
      for (std::size_t at = 0; at < arguments_.size(); ++at) {
        if (arguments_[at].is_input()) queue().upload_async(problem_->inputs()[at], buffers_[at]);
      }
    });
  }

  void download_outputs() {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      if (arguments_[at].is_output()) queue().download(buffers_[at], problem_->outputs()[at]);
    }
  }

  std::shared_ptr<const Problem> problem_;
  const std::vector<ArgumentSpec>& arguments_;
  LoadedKernel loaded_;
  Scenario scenario_;
  std::vector<Buffer<std::byte>> buffers_;
  std::vector<Buffer<std::byte>> originals_;  ///< In `resident`, each `inout` buffer's input
  std::vector<detail::RawView> views_;
  std::vector<detail::Argument> launch_arguments_;
};

}  // namespace

Job make_job(const std::shared_ptr<const Problem>& problem, Context& context, Scenario scenario) {
  const auto state = std::make_shared<KernelJob>(problem, context, scenario);
  Job job{.run = [state] { state->run(); },
          .check = [state] { return state->check(); },
          .poison = [state] { state->poison(); },
          .checks_timed_calls = true};
  if (state->needs_restoring()) job.restore = [state] { state->restore(); };
  return job;
}

}  // namespace crosskern::user
