#include "bench/kernel/job.hpp"

#include <fmt/ranges.h>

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
        scenario_{scenario},
        bound_{loaded_, allocate(), problem_->inputs()} {
    if (is_resident()) upload_inputs();
  }

  void run() {
    if (!is_resident()) upload_inputs();
    loaded_.context.measure(Phase::execute, [this] { bound_.run(); });
    if (!is_resident()) download_outputs();
  }

  Check check() {
    if (is_resident()) download_outputs();
    const auto& outputs = problem_->outputs();
    auto result = check_outputs(loaded_, {outputs.begin(), outputs.end()});
    if (!result.right) result.reason.insert(0, "in a later call, which suggests a race, ");
    return result;
  }

  void poison() {
    // Elsewhere the job is new, and this copy would take the first copy's cost from the timed call.
    const bool reaches_device = scenario_ == Scenario::warm || is_resident();
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      const auto output = problem_->outputs()[at];
      fill_with_poison(output, arguments_[at].type, at);
      if (reaches_device && !arguments_[last_slot(at)].is_input())
        queue().upload(output, buffers_[last_slot(at)]);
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
  [[nodiscard]] std::size_t last_slot(std::size_t argument) const {
    return loaded_.schedule.last_slots[argument];
  }

  std::vector<Place> allocate() {
    std::vector<Place> places;
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      const auto& argument = arguments_[at];
      const std::size_t bytes =
          argument.is_buffer() && loaded_.schedule.is_used[at] ? problem_->bytes_of(at) : 0;
      places.push_back({buffers_.emplace_back(loaded_.context, bytes).raw(), 0, bytes});
      const bool is_restored = is_resident() && argument.is_input() && argument.role != Role::in;
      auto& original = originals_.emplace_back(loaded_.context, is_restored ? bytes : 0);
      if (original.size() > 0) queue().upload(problem_->inputs()[at], original);
    }
    return places;
  }

  void upload_inputs() {
    loaded_.context.measure(Phase::copy, [&] {
      for (std::size_t at = 0; at < arguments_.size(); ++at) {
        if (!arguments_[at].is_input() || buffers_[at].size() == 0) continue;
        queue().upload_async(problem_->inputs()[at], buffers_[at]);
      }
      bound_.send_constants();
    });
  }

  void download_outputs() {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      if (arguments_[at].is_output())
        queue().download(buffers_[last_slot(at)], problem_->outputs()[at]);
    }
  }

  std::shared_ptr<const Problem> problem_;
  const std::vector<ArgumentSpec>& arguments_;
  LoadedKernels loaded_;
  Scenario scenario_;
  std::vector<Buffer<std::byte>> buffers_;
  std::vector<Buffer<std::byte>> originals_;  ///< In `resident`, the inputs that a call changes
  BoundSchedule bound_;
};

/// What the spec asks of this API's compiler beyond the other's.
std::string flags_of(const Spec& spec, Dialect api) {
  std::vector<std::string> words;
  for (const auto& build : spec.builds) {
    auto own = build.flags;
    if (build.own_math) own.insert(own.begin(), "own math");
    for (const auto& word : own) {
      if (build.api == api && std::ranges::count(words, word) == 0) words.push_back(word);
    }
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace

Job make_job(const std::shared_ptr<const Problem>& problem, Context& context, Scenario scenario) {
  const auto state = std::make_shared<KernelJob>(problem, context, scenario);
  Job job{.run = [state] { state->run(); },
          .check = [state] { return state->check(); },
          .poison = [state] { state->poison(); },
          .checks_timed_calls = true};
  if (state->needs_restoring()) job.restore = [state] { state->restore(); };
  if (auto flags = flags_of(problem->spec(), context.device().dialect); !flags.empty()) {
    job.parameters["flags"] = std::move(flags);
  }
  return job;
}

}  // namespace crosskern::user
