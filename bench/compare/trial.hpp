#pragma once
// One contender in one scenario: the one place that says what a timed call holds.

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "bench/compare/problem.hpp"
#include "bench/energy_gauge.hpp"
#include "bench/sampling.hpp"

namespace crosskern::bench {

class WrongResult : public std::runtime_error {
 public:
  explicit WrongResult(double relative_error);
  double error;
};

/// Its calls throw WrongResult, and whatever the library throws.
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  /// Untimed checks of the result, before and after the samples.
  virtual void warm_up() {}
  virtual void check_again() {}

  virtual Sample sample(Timing timing) = 0;

  /// An untimed check of what the last `sample` computed.
  virtual void check_last_call() {}

  /// That of the calls whose wall time counts: off where waits would keep phases from overlapping.
  [[nodiscard]] virtual Timing own_timing() const { return Timing::host; }

  /// The timed region of `sample`, to be repeated under a meter. A new process has none.
  virtual std::optional<SteadyWork> steady_work() { return std::nullopt; }

  /// That region's energy, if it has one.
  virtual std::optional<Energy> metered(EnergyGauge& gauge, const DeviceInfo& device) {
    const auto work = steady_work();
    return work ? std::optional{gauge.measure(device, *work)} : std::nullopt;
  }

  /// Known after the first call.
  [[nodiscard]] virtual std::string compiler_flags() const = 0;

  /// The largest error of any checked call.
  [[nodiscard]] double max_error() const { return max_error_; }

 protected:
  void accept(const Check& check);

 private:
  double max_error_ = 0;
};

ContextOptions options_for(const Task& task, const Contender& contender, Scenario scenario);

/// For `per-call`, `warm` and `resident`, on a context that was opened with options_for().
std::unique_ptr<Trial> make_trial(Problem& problem, const Contender& contender, Scenario scenario,
                                  Context context);

/// Opens a context, makes the solver, calls it once and releases it, all of which is timed. Each
/// further call does the same in that context. This must be the process's first use of the driver.
std::vector<Sample> first_calls(Problem& problem, const Contender& contender,
                                const ContextOptions& options, std::size_t calls,
                                std::string& compiler_flags);

}  // namespace crosskern::bench
