#pragma once
// A user's kernel in each of its settings, on every device that takes it.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/compare/comparison.hpp"
#include "bench/kernel/agreement.hpp"
#include "bench/kernel/problem.hpp"
#include "bench/kernel/worker.hpp"

namespace crosskern::user {

struct SweepOptions {
  std::vector<std::string> overrides;  ///< Those that the spec was read with
  std::vector<bench::Scenario> scenarios;
  Math math = Math::matched;
  std::optional<double> host_watts{};

  /// Its launcher starts a worker, and its gauge only says that energy is wanted.
  bench::ComparisonSettings comparison{};
};

class Sweep {
 public:
  /// The spec and its settings must outlive it. Throws Unsupported if no device takes its source.
  Sweep(const Spec& spec, const std::vector<Setting>& settings, Source source,
        SweepOptions options);

  /// Calls `report` with each scenario's rows. A device whose first, guarded run fails has that one
  /// row.
  void run(std::size_t setting,
           const std::function<void(bench::Scenario, std::vector<bench::Record>)>& report);

  /// Makes `wrong` those `ok` rows that later ones have shown to be: the rows of settings that
  /// disagree, and those of a setting that was wrong on the same device in another scenario.
  void revise(std::vector<bench::Record>& records) const;

  [[nodiscard]] const std::vector<DeviceInfo>& devices() const {
    return options_.comparison.devices;
  }
  [[nodiscard]] const bench::CompilerFlags& compiler_flags() const { return flags_; }

  /// Whether each failed row so far is a fault of the spec or the source, such as a compile error.
  [[nodiscard]] bool only_input_failed() const { return only_input_failed_; }

 private:
  class RemoteTrial;

  void write_expected(KernelProblem& problem, const Setting& setting);
  [[nodiscard]] std::size_t devices_passed() const;

  const Spec& spec_;
  const std::vector<Setting>& settings_;
  Source source_;
  SweepOptions options_;
  Agreement agreement_;
  std::map<bench::Parameters, std::size_t> setting_of_;  ///< By the parameters of its rows
  std::map<std::pair<std::size_t, std::string>, std::string> faults_;  ///< By setting and device
  std::map<std::string, std::unique_ptr<Worker>> workers_;  ///< By device; renewed after a failure
  std::map<std::string, bool> screened_;  ///< In this setting, and whether it passed
  std::string data_key_;                  ///< Of the references on disk
  bench::CompilerFlags flags_;
  bool only_input_failed_ = true;
};

}  // namespace crosskern::user
