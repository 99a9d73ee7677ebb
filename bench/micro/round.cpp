#include "bench/micro/round.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/compare/contender.hpp"
#include "compare/engine/failure.hpp"

namespace crosskern::micro {
namespace {

using bench::Record;

struct Runner {
  Probe probe{};
  bench::Series series{};
  double error = 0;
  bool cut_short = false;  ///< Its failure came with the request to stop, which ends a child too

  [[nodiscard]] bool has_result() const { return series.failure || !series.turns.empty(); }

  template <class Work>
  void attempt(Work work) {
    try {
      if (!series.failure) work();
    } catch (...) {
      series.failure = std::current_exception();
    }
  }
};

void sample(std::vector<Runner>& runners, Milliseconds share,
            const std::function<bool()>& goes_on) {
  std::vector<Runner*> ready;
  std::vector<std::function<bench::Sample()>> calls;
  for (auto& runner : runners) {
    if (runner.series.failure) continue;
    ready.push_back(&runner);
    calls.emplace_back([&] {
      bench::Sample taken;
      try {
        taken.steps = runner.probe.sample();
      } catch (...) {
        runner.cut_short = !goes_on();
        throw;
      }
      for (const auto step : taken.steps) taken.wall += step;
      return taken;
    });
  }
  auto rule = sampling_rule(share, calls.size());
  rule.goes_on = goes_on;
  auto series = bench::interleave(calls, rule);
  for (std::size_t at = 0; at < ready.size(); ++at) {
    ready[at]->series = std::move(series[at]);
    if (ready[at]->cut_short) ready[at]->series.failure = nullptr;
  }
}

Record describe(const Round& round, std::size_t step, const Entry& entry, const Runner& runner) {
  Record record{.experiment = round.experiment,
                .scenario = round.scenarios[step],
                .device = entry.device.id,
                .contender = entry.device.id + " " + entry.variant,
                .parameters = runner.probe.parameters,
                .bytes = round.bytes};
  record.parameters["variant"] = entry.variant;
  if (round.size != 0) record.parameters["size"] = round.size;
  if (runner.series.failure) {
    const auto failure = bench::classify(runner.series.failure);
    record.outcome = failure.outcome;
    record.reason = failure.reason;
    record.max_error = failure.max_error;
    return record;
  }
  record.max_error = runner.error;
  for (const auto& turn : runner.series.turns) {
    auto& block = record.samples_ms.emplace_back();
    for (const auto& taken : turn) block.push_back(taken.steps.at(step).count());
  }
  record.wall_ms = bench::estimate_median(record.samples_ms);
  if (round.bytes == 0) return record;
  record.gb_s = static_cast<double>(round.bytes) / record.wall_ms.value / 1e6;
  if (entry.most_gb_s && *record.gb_s > *entry.most_gb_s) {
    record.warning = fmt::format("above the {:.1f} GB/s that the PCIe link can carry",  //
                                 *entry.most_gb_s);
  }
  return record;
}

std::optional<bench::Contrast> contrast(const Round& round, const Entry& row, const Entry& other) {
  using bench::Contrast;
  if (row.device.id == other.device.id) {
    if (row.baseline != other.variant) return std::nullopt;
    return round.experiment == "fft" ? Contrast::library : Contrast::scheme;
  }
  // Entries come in the order of the devices.
  if (row.variant != other.variant || &other > &row) return std::nullopt;
  if (!bench::same_hardware(row.device, other.device)) return std::nullopt;
  return row.alike_across_apis ? Contrast::api : Contrast::mixed;
}

/// `entries` and `records` are parallel.
void add_ratios(const Round& round, const std::vector<const Entry*>& entries,
                std::vector<Record>& records) {
  for (std::size_t row = 0; row < records.size(); ++row) {
    for (std::size_t other = 0; other < records.size(); ++other) {
      if (row == other || !records[row].ok() || !records[other].ok()) continue;
      if (const auto kind = contrast(round, *entries[row], *entries[other])) {
        records[row].ratios.push_back(
            {records[other].contender, *kind,
             bench::estimate_ratio(records[row].samples_ms, records[other].samples_ms)});
      }
    }
  }
}

}  // namespace

bench::SamplingRule sampling_rule(Milliseconds share, std::size_t contenders) {
  constexpr Milliseconds half_turn{2};
  return {.budget = share * static_cast<double>(contenders),
          .patience = 25 * share,
          .settling = half_turn,
          .turn = half_turn,
          .most_samples_in_turn = 8,
          .most_turns = static_cast<std::size_t>(std::clamp(share / (2 * half_turn), 1.0, 1000.0))};
}

std::vector<Record> run(const Round& round, Milliseconds share,
                        const std::function<bool()>& goes_on) {
  std::vector<Runner> runners(round.entries.size());
  for (std::size_t at = 0; at < runners.size(); ++at) {
    auto& runner = runners[at];
    runner.attempt([&] {
      runner.probe = round.entries[at].open();
      if (runner.probe.warms_up) runner.probe.sample();
    });
    if (!goes_on()) return {};
  }
  sample(runners, share * round.effort, goes_on);
  for (auto& runner : runners) {
    if (runner.has_result()) runner.attempt([&] { runner.error = runner.probe.check(); });
  }

  std::vector<Record> all;
  for (std::size_t step = 0; step < round.scenarios.size(); ++step) {
    if (round.scenarios[step].empty()) continue;
    std::vector<Record> records;
    std::vector<const Entry*> entries;
    for (std::size_t at = 0; at < runners.size(); ++at) {
      if (!runners[at].has_result()) continue;
      entries.push_back(&round.entries[at]);
      records.push_back(describe(round, step, round.entries[at], runners[at]));
    }
    add_ratios(round, entries, records);
    all.insert(all.end(), records.begin(), records.end());
  }
  return all;
}

const std::string& variant_of(const Record& record) {
  return std::get<std::string>(record.parameters.at("variant"));
}

std::size_t size_of(const Record& record) {
  const auto size = record.parameters.find("size");
  return size == record.parameters.end() ? 0 : std::get<std::size_t>(size->second);
}

}  // namespace crosskern::micro
