#include "bench/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "compare/engine/memory.hpp"
#include "compare/results/text/offload.hpp"
#include "crosskern/error.hpp"

namespace crosskern::bench {

struct Comparison::Row {
  Contender contender;
  std::optional<Failure> failure{};
  std::unique_ptr<Trial> trial{};
  Series series{};
  std::optional<PhaseReport> profile{};
  std::optional<Sample> serial{};
  std::optional<Energy> energy{};

  /// Does nothing once the row has failed.
  template <class Step>
  void attempt(Step step) {
    if (failure) return;
    try {
      step();
    } catch (...) {
      failure = classify(std::current_exception());
      trial.reset();
    }
  }
};

namespace {

/// The median of a few calls under a timing whose cost keeps them out of the wall times.
Sample profile(Trial& trial, Milliseconds call, Timing timing) {
  const auto calls = static_cast<std::size_t>(std::clamp(Milliseconds{100} / call, 1.0, 9.0));
  std::vector<Sample> samples;
  // The first may pay for events, or for the GPU's switch of context.
  if (calls > 1) trial.sample(timing);
  for (std::size_t count = 0; count < calls; ++count) {
    auto& sample = samples.emplace_back(trial.sample(timing));
    if (timing == Timing::device) sample.wall = sample.phases.device.total();
  }
  return Series{{samples}, nullptr}.median_sample();
}

}  // namespace

Comparison::Comparison(Task task, std::unique_ptr<Problem> problem, ComparisonSettings settings)
    : task_{std::move(task)},
      problem_{std::move(problem)},
      settings_{std::move(settings)},
      host_bytes_{available_host_bytes()} {}

void Comparison::require_room(const std::vector<Scenario>& scenarios) const {
  std::string reason = task_.ffts.empty() ? "there is no device" : "none has that --fft";
  for (const auto scenario : scenarios) {
    for (const auto& row : enter(scenario)) {
      if (!row.failure || !row.contender.missing.empty()) return;
      reason = fmt::format("on {}, {}", row.contender.device.id, row.failure->reason);
    }
  }
  throw Unsupported{fmt::format("no device can run {} ({}): {}; try a smaller size",
                                name(task_.workload), description(), reason)};
}

std::vector<Record> Comparison::run(Scenario scenario) {
  if (!task_.input.empty()) problem_->prepare();  // So that a bad file is refused before any row.
  auto rows = enter(scenario);
  if (scenario == Scenario::cached && !settings_.trials) fill_caches(rows);
  for (auto& row : rows) {
    announce(scenario, row, "warming up");
    row.attempt([&] {
      row.trial = make_trial_for(row.contender, scenario);
      row.trial->warm_up();
    });
  }
  take_samples(rows, scenario);
  if (settings_.gauge) take_energy(rows, scenario);

  std::vector<Contender> contenders;
  std::vector<Record> records;
  for (auto& row : rows) {
    announce(scenario, row, "checking");
    row.attempt([&] {
      const auto call = row.series.median_sample().wall;
      if (row.trial->own_timing() == Timing::off)
        row.serial = profile(*row.trial, call, Timing::host);
      const bool repeated = scenario == Scenario::warm || scenario == Scenario::resident;
      if (settings_.profile || (repeated && !settings_.brief)) {
        row.profile = profile(*row.trial, call, Timing::device).phases;
      }
      if (!settings_.brief) row.trial->check_again();
      if (row.contender.build != Build::ahead) {
        compiler_flags_[row.contender.device.id] = row.trial->compiler_flags();
      }
    });
    if (row.failure && row.failure->crashed) crashes_[row.contender.label()] = *row.failure;
    contenders.push_back(row.contender);
    records.push_back(record_of(row, scenario));
  }
  rows.clear();
  for (auto& kept : contexts_) kept.second.trim();
  add_ratios(contenders, records);
  if (task_.workload == Workload::turbulence) add_offload(contenders, records);
  add_gains(records);
  return records;
}

std::vector<Contender> Comparison::contenders_in(Scenario scenario) const {
  return settings_.contenders ? settings_.contenders(scenario)
                              : contenders_for(task_, scenario, settings_.devices);
}

std::vector<Comparison::Row> Comparison::enter(Scenario scenario) const {
  const auto contenders = contenders_in(scenario);
  const auto refusals = admit(contenders, problem_->footprint(scenario), scenario, host_bytes_);
  std::vector<Row> rows;
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    auto& row = rows.emplace_back(Row{contenders[index]});
    if (refusals[index]) row.failure = {Outcome::unsupported, *refusals[index]};
    const auto crash = crashes_.find(row.contender.label());
    if (crash != crashes_.end()) {
      row.failure = {Outcome::error, "not run, since earlier " + crash->second.reason};
    }
  }
  return rows;
}

std::unique_ptr<Trial> Comparison::make_trial_for(const Contender& contender, Scenario scenario) {
  if (settings_.trials) return settings_.trials(contender, scenario);
  if (needs_new_process(scenario)) {
    return std::make_unique<ChildTrial>(settings_.launcher, task_, contender, scenario);
  }
  const auto options = options_for(task_, contender, scenario);
  if (scenario == Scenario::per_call) {
    return make_trial(*problem_, contender, scenario, Context{contender.device.id, options});
  }
  const auto kept = contexts_.try_emplace(contender.label(), contender.device.id, options).first;
  return make_trial(*problem_, contender, scenario, kept->second);
}

void Comparison::fill_caches(std::vector<Row>& rows) {
  const auto room = room_for_children(contenders_in(Scenario::cached),
                                      problem_->footprint(Scenario::cached), host_bytes_);
  const auto at_once = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, room);

  // The first run builds our binaries. The second loads them, which drivers cache separately.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t first = 0; first < rows.size(); first += at_once) {
      std::map<Row*, ChildTrial> children;
      for (auto index = first; index < std::min(first + at_once, rows.size()); ++index) {
        auto& row = rows[index];
        auto& child =
            children.try_emplace(&row, settings_.launcher, task_, row.contender, Scenario::cached)
                .first->second;
        row.attempt([&] { child.start(Timing::host); });
      }
      for (auto& child : children) {
        announce(Scenario::cached, *child.first, "filling the caches");
        child.first->attempt([&] { child.second.finish(); });
      }
    }
  }
}

void Comparison::take_samples(std::vector<Row>& rows, Scenario scenario) {
  std::vector<Row*> running;
  std::vector<std::function<Sample()>> calls;
  for (auto& row : rows) {
    if (row.failure) continue;
    running.push_back(&row);
    calls.emplace_back([&row] { return row.trial->sample(row.trial->own_timing()); });
  }
  SamplingRule rule{.budget = settings_.budget};
  // A new process has nothing to settle.
  if (needs_new_process(scenario)) rule.quick = {};
  rule.before_turn = [&](std::size_t index) { announce(scenario, *running[index], "sampling"); };

  auto series = interleave(calls, rule);
  for (std::size_t index = 0; index < running.size(); ++index) {
    if (series[index].failure) running[index]->failure = classify(series[index].failure);
    running[index]->series = std::move(series[index]);
  }
}

void Comparison::take_energy(std::vector<Row>& rows, Scenario scenario) const {
  for (auto& row : rows) {
    announce(scenario, row, "metering");
    row.attempt([&] {
      const auto& device = row.contender.device;
      row.energy = row.trial->metered(*settings_.gauge, device);
      if (!row.energy) {
        row.energy = {.on_cpu = device.type == DeviceType::cpu,
                      .reason = "a meter cannot tell one call from the rest of a new process"};
      }
    });
  }
}

Record Comparison::record_of(const Row& row, Scenario scenario) const {
  const auto& contender = row.contender;
  Record record{name(task_.workload), name(scenario), contender.device.id, contender.label(),
                problem_->parameters()};
  auto& parameters = record.parameters;
  parameters["math"] = name(task_.math);
  const bool ahead = contender.build == Build::ahead || contender.device.dialect == Dialect::host;
  parameters["build"] = ahead ? "ahead" : "run-time";
  if (!contender.fft.empty()) parameters["fft"] = contender.fft;
  if (task_.workload == Workload::hartree_reduction) {
    parameters["scheme"] = contender.interleaved ? "interleaved" : "streaming";
  }
  // Only these have rows that differ in memory or threads.
  if (task_.workload == Workload::turbulence || settings_.contenders) {
    if (scenario != Scenario::resident)
      parameters["memory"] = contender.pinned ? "pinned" : "pageable";
    if (contender.device.dialect == Dialect::host) {
      parameters["threads"] = contender.one_core ? 1 : contender.device.compute_units;
    }
  }
  record.bytes = problem_->bytes();

  if (row.failure) {
    record.outcome = row.failure->outcome;
    record.reason = row.failure->reason;
    record.max_error = row.failure->max_error;
    return record;
  }
  record.max_error = row.trial->max_error();
  record.samples_ms = row.series.wall_ms();
  record.wall_ms = estimate_median(record.samples_ms);
  record.median = row.series.median_sample();
  record.profile = row.profile;
  record.serial = row.serial;
  record.energy = row.energy;
  return record;
}

void Comparison::announce(Scenario scenario, const Row& row, const char* step) const {
  settings_.progress(fmt::format("{}, {}: {}, {}", name(task_.workload), name(scenario), step,
                                 row.contender.label()));
}

}  // namespace crosskern::bench
