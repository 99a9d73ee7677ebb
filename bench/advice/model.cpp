#include "bench/advice/model.hpp"

#include <algorithm>
#include <cmath>

#include "bench/micro/experiments.hpp"
#include "runtime/modules.hpp"

namespace crosskern::advice {
namespace {

/// The turbulence step cuts pinned arrays so, and a caller can do as well.
constexpr double least_slab_bytes = micro::mib;
constexpr double most_slabs = 16;

/// By what factors a routine's step may be quicker or slower than the row of `bench` that stands
/// for it, beyond the spread between processes. docs/advise.md has the measurements behind them.
struct ModelError {
  double quicker;
  double slower;
};

namespace errors {

/// The step is the row itself, but the host may have drifted since.
constexpr ModelError same_step{1.1, 1.1};

/// The rate depends on how much of the arrays the host's caches hold, and on where their pages lie.
/// On an H100 and an H200, 57 of 60 calls of our workloads were within 20% of the prediction.
constexpr ModelError pageable_copy{1.22, 1.22};

/// A routine's sizes fall between the measured ones, and drivers allocate in blocks.
constexpr ModelError allocation{1.25, 1.25};

/// A routine has other kernels than the nine small ones, and usually larger ones.
constexpr ModelError compiling{2, 5};

/// Between copies, kernels find the device's caches and clocks otherwise than when they were timed.
constexpr ModelError stated_kernels{1.1, 1.1};

/// Few kernels exceed the copy bandwidth, and our own reach 58 to 100% of it on an H100.
constexpr ModelError kernel_at_bandwidth{1.05, 1.7};

}  // namespace errors

/// Adds the steps of one routine to a Cost.
class CostBuilder {
 public:
  CostBuilder(const Routine& routine, const Costs& costs, Bound bound, Cost& cost)
      : routine_{routine}, costs_{costs}, bound_{bound}, cost_{cost} {}

  void context(std::string_view variant) {
    for (const char* step : {"driver-start", "create"}) {
      cost_.context_ms += ms({"context", step, variant}, errors::same_step);
    }
  }

  void compile(std::string_view variant) {
    for (const char* step : {"build", "first-launch"}) {
      add(Phase::compile, ms({"compile", step, variant}, errors::compiling));
    }
  }

  void memory(std::string_view variant) {
    for (const auto& traffic : {routine_.up, routine_.down}) {
      add(Phase::alloc, each_array({"alloc", "create", variant}, errors::allocation, traffic));
      add(Phase::free, each_array({"alloc", "free", variant}, errors::allocation, traffic));
    }
  }

  void pageable_copies() {
    add(Phase::copy, through_caches(steps::up, routine_.up));
    add(Phase::read, through_caches(steps::down, routine_.down));
  }

  void pinned_copies() {
    add(Phase::copy, each_array(steps::pinned_up, errors::same_step, routine_.up));
    add(Phase::read, each_array(steps::pinned_down, errors::same_step, routine_.down));
  }

  void execute() {
    // A time that the user states varies between processes as the device's copy kernel does.
    const double spread = costs_.of(steps::pass).value_or(StepTime{0, assumed_spread}).spread;
    const double busy =
        routine_.device_ms
            ? at_bound({*routine_.device_ms, spread}, errors::stated_kernels)
            : ms(steps::pass, errors::kernel_at_bandwidth, routine_.touched_bytes / 2);
    add(Phase::execute, ms(steps::launch, errors::same_step) + busy);
  }

  /// After the copies and the execution. The slower of link and device sets the pace, and the rest
  /// shows only while the first slab goes up and the last comes down.
  void overlap() {
    const double up = cost_.phases[Phase::copy].count();
    const double down = cost_.phases[Phase::read].count();
    const double execution = cost_.phases[Phase::execute].count();
    double link = up + down;
    if (const double paired = std::min(routine_.up.bytes, routine_.down.bytes); paired > 0) {
      const double alone =
          up * (1 - paired / routine_.up.bytes) + down * (1 - paired / routine_.down.bytes);
      link = std::clamp(ms(steps::both_ways, errors::same_step, paired) + alone, std::max(up, down),
                        link);
    }
    const double array = std::max(routine_.up.array_bytes(), routine_.down.array_bytes());
    const double slabs = std::clamp(std::floor(array / least_slab_bytes), 1.0, most_slabs);
    cost_.hidden_ms = (up + down + execution - std::max(link, execution)) * (1 - 1 / slabs);
  }

 private:
  /// The spread and the error are independent, so their logarithms add as squares.
  [[nodiscard]] double at_bound(const StepTime& time, const ModelError& error) const {
    const double reach = std::hypot(std::log(time.spread),
                                    std::log(bound_ == Bound::low ? error.quicker : error.slower));
    return time.ms * std::exp(static_cast<int>(bound_) * reach);
  }

  double ms(const Step& step, const ModelError& error, double size = 0) {
    const auto time = costs_.of(step, size);
    if (!time) cost_.lacking.emplace(step.experiment);
    return at_bound(time.value_or(StepTime{}), error);
  }

  double each_array(const Step& step, const ModelError& error, const Traffic& traffic) {
    if (traffic.bytes == 0) return 0;
    return static_cast<double>(traffic.arrays) * ms(step, error, traffic.array_bytes());
  }

  /// `bench` copies one array again and again, which the host's caches may hold. A call's arrays
  /// push each other out, so none moves faster than a single array as large as all of them.
  double through_caches(const Step& step, const Traffic& traffic) {
    if (traffic.bytes == 0) return 0;
    const double all = routine_.up.bytes + routine_.down.bytes;
    const double as_one =
        at_bound(costs_.of(step, all).value_or(StepTime{}), errors::pageable_copy);
    return std::max(each_array(step, errors::pageable_copy, traffic), as_one * traffic.bytes / all);
  }

  void add(Phase phase, double time) { cost_.phases[phase] += Milliseconds{time}; }

  const Routine& routine_;
  const Costs& costs_;
  Bound bound_;
  Cost& cost_;
};

}  // namespace

std::optional<double> Cost::ms() const {
  if (!lacking.empty()) return std::nullopt;
  return context_ms + phases.total().count() - hidden_ms;
}

Prediction predict(const Routine& routine, Use use, const DeviceInfo& device, const Costs& costs,
                   Bound bound) {
  Prediction prediction;
  CostBuilder once{routine, costs, bound, prediction.once};
  CostBuilder call{routine, costs, bound, prediction.call};
  const bool cold = use == Use::cold;

  (use <= Use::cached ? call : once).context(cold ? "no-cache" : "driver-cache");
  auto& set_up = use <= Use::per_call ? call : once;
  set_up.memory("unpooled");
  if (use == Use::per_call) {
    // An API with a compiler that builds ahead loads a binary. Any other builds from source.
    const auto* const backend = detail::find_backend(device.backend);
    const bool builds_ahead = backend != nullptr && !backend->prebuilt_compiler.empty();
    set_up.compile(builds_ahead ? "our-cache" : "driver-cache");
  } else {
    set_up.compile(cold ? "no-cache" : "our-cache");
  }

  call.execute();
  if (use == Use::pinned || use == Use::overlap) {
    once.memory("pinned");
    call.pinned_copies();
    if (use == Use::overlap) call.overlap();
  } else {
    (use == Use::resident ? once : call).pageable_copies();
  }
  return prediction;
}

std::optional<Payoff> payoff_of(const Routine& routine, const Prediction& prediction) {
  const auto& [once, call] = prediction;
  const auto once_ms = once.ms();
  const auto call_ms = call.ms();
  if (!once_ms || !call_ms) return std::nullopt;
  const auto calls = static_cast<double>(routine.calls);

  Payoff payoff{.total_ms = *once_ms + calls * *call_ms};
  payoff.speedup = calls * routine.cpu_ms / payoff.total_ms;
  if (const auto share = routine.share) {
    payoff.whole_run_gain = 1 / (1 - *share + *share / payoff.speedup);
  }
  if (const double saved = routine.cpu_ms - *call_ms; saved > 0 && *once_ms / saved < 0x1p62) {
    payoff.break_even = static_cast<std::size_t>(*once_ms / saved) + 1;
  }

  payoff.bottleneck = "context";
  double most = once.context_ms + calls * call.context_ms;
  for (const auto phase : all_phases) {
    const double time = (once.phases[phase] + calls * call.phases[phase]).count();
    if (time <= most) continue;
    most = time;
    payoff.bottleneck = name(phase);
  }
  payoff.bottleneck_share = most / (payoff.total_ms + calls * call.hidden_ms);
  return payoff;
}

}  // namespace crosskern::advice
