#pragma once
// One workload on every contender, scenario by scenario.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/compare/child.hpp"
#include "compare/engine/failure.hpp"
#include "bench/compare/problem.hpp"
#include "compare/results/record.hpp"
#include "compare/results/system.hpp"

namespace crosskern::bench {

struct ComparisonSettings {
  std::vector<DeviceInfo> devices{};
  Launcher launcher{};
  Milliseconds budget{};  ///< For the samples of one scenario
  bool profile = false;   ///< Device times in every scenario, and not only in warm and resident
  bool brief = false;     ///< No device times, and no second check after the samples
  std::shared_ptr<EnergyGauge> gauge{};  ///< Null unless energy is wanted

  /// If set, it gives a scenario's rows in place of contenders_for() on `devices`.
  std::function<std::vector<Contender>(Scenario)> contenders{};

  /// If set, it makes each row's trial, which then also fills the caches for `cached`.
  std::function<std::unique_ptr<Trial>(const Contender&, Scenario)> trials{};

  /// Hears of each step, outside the timed regions. It may throw, to end the comparison.
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

class Comparison {
 public:
  Comparison(Task task, std::unique_ptr<Problem> problem, ComparisonSettings settings);

  /// Throws Unsupported, having run nothing, if no contender can take the problem in any of these.
  void require_room(const std::vector<Scenario>& scenarios) const;

  /// One record for each contender. Throws InputError for data that the workload refuses.
  std::vector<Record> run(Scenario scenario);

  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] std::string description() const { return problem_->description(); }

  /// Of the devices on which kernels were compiled at run time so far.
  [[nodiscard]] const CompilerFlags& compiler_flags() const { return compiler_flags_; }

 private:
  struct Row;

  std::vector<Contender> contenders_in(Scenario scenario) const;
  std::vector<Row> enter(Scenario scenario) const;
  std::unique_ptr<Trial> make_trial_for(const Contender& contender, Scenario scenario);
  void fill_caches(std::vector<Row>& rows);
  void take_samples(std::vector<Row>& rows, Scenario scenario);
  void take_energy(std::vector<Row>& rows, Scenario scenario) const;
  Record record_of(const Row& row, Scenario scenario) const;
  void announce(Scenario scenario, const Row& row, const char* step) const;

  Task task_;
  std::unique_ptr<Problem> problem_;
  ComparisonSettings settings_;
  double host_bytes_;
  CompilerFlags compiler_flags_;
  std::map<std::string, Failure> crashes_;   ///< By contender
  std::map<std::string, Context> contexts_;  ///< By contender; warm and resident share them
};

}  // namespace crosskern::bench
