#include "compare/engine/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

namespace crosskern::engine {
namespace {

/// Ratios this close to 1 count as the same.
constexpr double margin = 0.02;

/// One unit in this many is trimmed from each end. So one disturbed process does no harm from five
/// processes on. Trimming one of four would leave a single degree of freedom.
constexpr std::size_t units_per_trimmed = 5;

/// Pairing halves the degrees of freedom, which fewer pairs cannot afford: at a spread of 10%,
/// three pairs settle a ratio of 1.5 in 68 of 100 simulated runs, and the same units unpaired
/// in 87.
constexpr std::size_t fewest_pairs = 4;

/// No clock counts finer.
constexpr double nanosecond_ms = 1e-6;

/// The largest half-width in logarithms, a factor of 5e8. It keeps every interval finite.
constexpr double widest = 20;

using Student = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

double above_zero(double ms) { return ms > 0 ? ms : nanosecond_ms; }

/// The logarithm of each unit's median, by the number of the process or the turn.
using Units = std::map<std::size_t, double>;

Units units_of(const Samples& samples, Unit unit) {
  std::map<std::size_t, std::vector<double>> groups;
  for (std::size_t turn = 0; turn < samples.size(); ++turn) {
    auto& group = groups[unit == Unit::process ? samples[turn].process : turn];
    group.insert(group.end(), samples[turn].ms.begin(), samples[turn].ms.end());
  }
  Units units;
  for (auto& [number, ms] : groups) units[number] = std::log(above_zero(median(std::move(ms))));
  return units;
}

Unit unit_of(const Samples& samples) {
  const auto is_first = [&](const Turn& turn) { return turn.process == samples.front().process; };
  return std::all_of(samples.begin(), samples.end(), is_first) ? Unit::turn : Unit::process;
}

/// The trimmed mean, with what Yuen's test needs for its error.
struct Trimmed {
  double mean = 0;
  double squares = 0;  ///< The sum of squared deviations, with trimmed values moved to the ends
  double kept = 0;

  explicit Trimmed(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    const auto count = values.size();
    const auto cut = count / units_per_trimmed;
    kept = static_cast<double>(count - 2 * cut);
    for (std::size_t at = cut; at < count - cut; ++at) mean += values[at] / kept;

    const double lowest = values[cut];
    const double highest = values[count - 1 - cut];
    const double moved_mean =
        (mean * kept + (lowest + highest) * static_cast<double>(cut)) / static_cast<double>(count);
    for (const double value : values) {
      squares += std::pow(std::clamp(value, lowest, highest) - moved_mean, 2);
    }
  }

  /// It needs two units.
  [[nodiscard]] LogEstimate estimate() const {
    return {mean, std::sqrt(squares / (kept * (kept - 1))), kept - 1};
  }
};

/// Two rows may differ in spread, so the degrees of freedom are Welch's.
LogEstimate unpaired(const LogEstimate& a, const LogEstimate& b) {
  const double error = std::hypot(a.error, b.error);
  if (error == 0) return {a.centre - b.centre};
  const auto weight = [&](const LogEstimate& side) {
    return std::pow(side.error / error, 4) / side.freedom;
  };
  return {a.centre - b.centre, error, 1 / (weight(a) + weight(b))};
}

/// The logarithm of the ratio within each process that took samples of both rows. In a single
/// process the rows take turns, so equally many turns are pairs too.
std::vector<double> paired_logs(const Samples& times, const Samples& baseline) {
  const bool pairs_turns = unit_of(times) == Unit::turn && unit_of(baseline) == Unit::turn &&
                           times.front().process == baseline.front().process &&
                           times.size() == baseline.size();
  const auto unit = pairs_turns ? Unit::turn : Unit::process;
  const auto partners = units_of(baseline, unit);
  std::vector<double> logs;
  for (const auto& [number, value] : units_of(times, unit)) {
    if (partners.contains(number)) logs.push_back(value - partners.at(number));
  }
  return logs;
}

LogEstimate own_estimate(const Samples& samples) {
  return Trimmed{log_medians(samples, unit_of(samples))}.estimate();
}

}  // namespace

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return (*std::max_element(values.begin(), middle) + *middle) / 2;
}

double median_ms(const Samples& samples) {
  std::vector<double> all;
  for (const auto& turn : samples) all.insert(all.end(), turn.ms.begin(), turn.ms.end());
  return all.empty() ? 0 : median(std::move(all));
}

double quotient(double ms, double baseline_ms) { return above_zero(ms) / above_zero(baseline_ms); }

std::vector<double> log_medians(const Samples& samples, Unit unit) {
  std::vector<double> logs;
  for (const auto& [number, value] : units_of(samples, unit)) logs.push_back(value);
  return logs;
}

Estimate LogEstimate::around(double value) const {
  const double half = std::min(quantile(Student{freedom}, 0.975) * error, widest);
  return {value, Interval{std::min(std::exp(centre - half), value),
                          std::max(std::exp(centre + half), value)}};
}

double LogEstimate::chance_given(double truth) const {
  if (error == 0) return centre > truth ? 0 : 1;
  return cdf(Student{freedom}, (truth - centre) / error);
}

Estimate estimate_median(const Samples& samples) {
  const double value = median_ms(samples);
  if (samples.size() < 2 || value <= 0) return {value};
  return own_estimate(samples).around(value);
}

Estimate estimate_ratio(const Samples& times, const Samples& baseline) {
  const double ms = median_ms(times);
  const double baseline_ms = median_ms(baseline);
  const double value = quotient(ms, baseline_ms);
  if (std::min(times.size(), baseline.size()) < 2 || std::min(ms, baseline_ms) <= 0) return {value};
  auto pairs = paired_logs(times, baseline);
  if (pairs.size() >= fewest_pairs) return Trimmed{std::move(pairs)}.estimate().around(value);
  return unpaired(own_estimate(times), own_estimate(baseline)).around(value);
}

std::optional<LogEstimate> estimate_change(std::vector<double> after, std::vector<double> before) {
  const Trimmed is{std::move(after)};
  const Trimmed was{std::move(before)};
  const double freedom = is.kept + was.kept - 2;
  if (freedom == 0) return std::nullopt;
  const double variance = (is.squares + was.squares) / freedom;
  return LogEstimate{is.mean - was.mean, std::sqrt(variance / is.kept + variance / was.kept),
                     freedom};
}

Verdict verdict(const Estimate& ratio) {
  if (!ratio.interval) return Verdict::unclear;
  const auto [low, high] = *ratio.interval;
  if (high < 1 - margin) return Verdict::faster;
  if (low > 1 + margin) return Verdict::slower;
  return low >= 1 - margin && high <= 1 + margin ? Verdict::same : Verdict::unclear;
}

std::optional<double> spread(const Estimate& estimate) {
  if (!estimate.interval || estimate.value <= 0) return std::nullopt;
  const auto [low, high] = *estimate.interval;
  return std::max(estimate.value - low, high - estimate.value) / estimate.value;
}

}  // namespace crosskern::engine
