#include "compare/results/diff/time_change.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace crosskern::report {
namespace {

using engine::Unit;

// Every tuning constant of diff stands here. Each was chosen on the made-up runs of
// tests/verdicts/gate_test.cpp, whose spreads are those of a shared H100 host.

/// A run is disturbed if it took this many times as long as its typical repeat. Noise only adds
/// time. A run just under the limit still leaves a threefold slow-down looking twofold.
constexpr double disturbed_ratio = 1.5;

/// The quantiles of a row's units that must all have moved for it to fail. A row with a quick and a
/// slow mode can double its median by chance, but its quickest processes then stay where they were.
/// The slowest quarter is left out, as disturbed processes gather there.
constexpr std::array quantiles{0.0, 0.25, 0.5, 0.75};

/// The chance that some unchanged row fails on its interval. The rest of 1 in 20 is left for gross
/// changes, and for noise that is not normal.
constexpr double false_alarm_chance = 0.01;

/// A gross change fails without an interval, which few or noisy processes make too wide. It is one
/// of this many standard errors, but within the two ratios below.
constexpr double gross_errors = 3;
constexpr double least_gross_ratio = 1.5;  ///< An error from few units may be small by chance
constexpr double most_gross_ratio = 1.95;  ///< So that twice the time fails however noisy the row

/// Past this standard error, over 1 in 20 doublings land under the gross ratio.
constexpr double noisy_error = 0.1;

/// The range of a ratio of two single turns: three standard errors, at a spread of 10%.
constexpr double rough_ratio = 1.5;

/// A row may drift this much further than the host's work, in logarithms, as it does other work.
constexpr double drift_reach = 1.25;

/// Where the host got quicker, a row is expected to follow by only this share.
constexpr double speed_up_share = 0.5;

/// A row is bound by its device, and has no excuse in the host, if its spread is below both this
/// and a share of the spread of the host's work. Large kernels vary by 0.1%, and launches by 5%.
constexpr double steady_spread = 0.02;
constexpr double steady_share = 1.0 / 3;

/// A drift of this ratio is told even where its verdict is unclear.
constexpr double notable_drift = 1.1;

/// The value at that share of the sorted values, or the one below it.
double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

bool has_copy(const Repeats& runs, const Samples& samples) {
  return std::any_of(runs.begin(), runs.end(), [&](const Samples* run) {
    return std::equal(run->begin(), run->end(), samples.begin(), samples.end(),
                      [](const Turn& a, const Turn& b) { return a.ms == b.ms; });
  });
}

/// The runs of one side that count: neither copies nor disturbed.
struct Side {
  Repeats runs{};
  std::vector<double> medians{};  ///< Parallel to `runs`
  std::size_t disturbed_runs = 0;

  explicit Side(const Repeats& repeats) {
    Repeats distinct;
    for (const auto* const run : repeats) {
      if (!has_copy(distinct, *run)) distinct.push_back(run);
    }
    std::vector<double> all;
    for (const auto* const run : distinct) all.push_back(engine::median_ms(*run));
    const double typical = quantile(all, 0.5);
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (typical > 0 && all[at] > disturbed_ratio * typical) continue;
      runs.push_back(distinct[at]);
      medians.push_back(all[at]);
    }
    disturbed_runs = distinct.size() - runs.size();
  }

  [[nodiscard]] std::vector<double> units(Unit unit) const {
    std::vector<double> logs;
    for (const auto* const run : runs) {
      const auto own = engine::log_medians(*run, unit);
      logs.insert(logs.end(), own.begin(), own.end());
    }
    return logs;
  }
};

bool is_copy(const Side& before, const Side& after) {
  return before.runs.size() == after.runs.size() &&
         std::all_of(after.runs.begin(), after.runs.end(),
                     [&](const Samples* run) { return has_copy(before.runs, *run); });
}

/// Whole runs differ by more than their processes foretell, so the interval takes in the ratio of
/// every new run to every old one.
void span_runs(const Side& before, const Side& after, Interval& interval) {
  for (const double was : before.medians) {
    for (const double is : after.medians) {
      interval.low = std::min(interval.low, engine::quotient(is, was));
      interval.high = std::max(interval.high, engine::quotient(is, was));
    }
  }
}

/// The least and the most that the host's work moved, in logarithms, of the work that the row may
/// follow. Both are zero for a row that follows none.
Interval drift_for(const TimeChange& row, const HostChanges& host) {
  std::vector<double> drifts;
  for (const auto& [name, work] : host) {
    const bool is_steady = row.spread < std::min(steady_spread, steady_share * work.spread);
    if (work.ratio.interval && !is_steady) drifts.push_back(std::log(work.ratio.value));
  }
  if (drifts.empty()) return {};
  const auto [least, most] = std::minmax_element(drifts.begin(), drifts.end());
  return {*least, *most};
}

/// The median spread of each family that has a measured one.
std::map<std::string, double> family_spreads(const std::vector<TimeChange*>& rows) {
  std::map<std::string, std::vector<double>> spreads;
  for (const auto* const row : rows) {
    if (row->spread > 0 && !row->is_rough) spreads[row->family].push_back(row->spread);
  }
  std::map<std::string, double> medians;
  for (const auto& [family, own] : spreads) medians[family] = engine::median(own);
  return medians;
}

bool is_gross(const TimeChange& row, double family_spread, double drift) {
  // A few processes may lie close together by chance, but those of a whole family do not.
  const double error = std::max(row.spread, family_spread) * row.error_per_spread;
  const double bar =
      std::clamp(gross_errors * error, std::log(least_gross_ratio), std::log(most_gross_ratio));
  return row.least_shift - (drift > 0 ? drift : speed_up_share * drift) > bar;
}

/// A row whose whole interval is past the threshold, and the chance of that with no change.
struct Suspect {
  double chance;
  TimeChange* row;
};

/// Benjamini and Hochberg's rule: a lone suspect must be unlikely among all the rows, while many
/// suspects bear each other out.
void fail_unlikely(std::vector<Suspect> suspects, std::size_t row_count) {
  std::sort(suspects.begin(), suspects.end(),
            [](const Suspect& a, const Suspect& b) { return a.chance < b.chance; });
  const double step = false_alarm_chance / static_cast<double>(row_count);
  while (!suspects.empty() &&
         suspects.back().chance > step * static_cast<double>(suspects.size())) {
    suspects.pop_back();
  }
  for (const auto& suspect : suspects) suspect.row->fails = true;
}

}  // namespace

TimeChange measure_change(const Repeats& before_repeats, const Repeats& after_repeats) {
  const Side before{before_repeats};
  const Side after{after_repeats};
  TimeChange change{engine::median(before.medians), engine::median(after.medians)};
  const double ratio = engine::quotient(change.after_ms, change.before_ms);
  change.ratio = {ratio};
  change.disturbed_runs = before.disturbed_runs + after.disturbed_runs;
  if (std::min(change.before_ms, change.after_ms) <= 0) return change;

  change.has_one_process =
      before.units(Unit::process).size() == 1 && after.units(Unit::process).size() == 1;
  if (is_copy(before, after)) {
    // A measurement does not differ from itself, however noisy it was.
    change.ratio.interval = Interval{1, 1};
    return change;
  }

  const auto unit = change.has_one_process ? Unit::turn : Unit::process;
  const auto was = before.units(unit);
  const auto is = after.units(unit);
  if (const auto shift = engine::estimate_change(is, was)) {
    change.shift = *shift;
    change.ratio = shift->around(ratio);
    span_runs(before, after, *change.ratio.interval);
  } else {
    change.is_rough = true;
    change.shift = {std::log(ratio), std::log(rough_ratio) / gross_errors};
    change.ratio.interval = Interval{ratio / rough_ratio, ratio * rough_ratio};
  }
  change.error_per_spread =
      std::sqrt(1 / static_cast<double>(was.size()) + 1 / static_cast<double>(is.size()));
  change.spread = change.shift.error / change.error_per_spread;
  change.least_shift = std::numeric_limits<double>::infinity();
  for (const double share : quantiles) {
    change.least_shift = std::min(change.least_shift, quantile(is, share) - quantile(was, share));
  }
  return change;
}

bool has_drifted(const TimeChange& host) {
  if (!host.ratio.interval) return false;
  const auto verdict = engine::verdict(host.ratio);
  return verdict == Verdict::faster || verdict == Verdict::slower ||
         std::abs(std::log(host.ratio.value)) > std::log(notable_drift);
}

void apply_gate(const std::vector<TimeChange*>& rows, const HostChanges& host, const Gate& gate) {
  const double limit = 1 + gate.threshold_percent / 100;
  auto spreads = family_spreads(rows);
  std::vector<Suspect> suspects;
  for (auto* const row : rows) {
    row->fails = gate.strict && row->ratio.value > limit;
    if (!row->ratio.interval) continue;
    const auto drift = drift_for(*row, host);
    const double excuse = drift_reach * std::max(drift.high, 0.0);
    auto& interval = *row->ratio.interval;
    interval.low /= std::exp(excuse);
    interval.high /= std::exp(drift_reach * std::min(drift.low, 0.0));
    row->hides_a_doubling = row->shift.error > noisy_error;

    if (row->least_shift <= std::log(limit) || row->ratio.value <= limit) continue;
    row->fails = row->fails || is_gross(*row, spreads[row->family], drift.high);
    if (!row->is_rough && interval.low > limit) {
      suspects.push_back({row->shift.chance_given(excuse), row});
    }
  }
  if (!suspects.empty()) fail_unlikely(std::move(suspects), rows.size());
  for (auto* const row : rows) row->in_doubt = !row->fails && row->ratio.value > limit;
}

}  // namespace crosskern::report
