#include "compare/results/diff/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "compare/results/diff/devices.hpp"

namespace crosskern::bench {
namespace {

using Runs = std::vector<const Record*>;

/// A row picks these for itself as it runs, so they are no part of what it is.
constexpr std::array chosen_parameters{"call", "launches", "method", "threads"};

/// With this many a side, the runs' medians alone give a range.
constexpr std::size_t fewest_bare_runs = 3;

struct Row {
  Runs before;
  Runs after;
};

using Key = std::tuple<std::string, std::string, std::size_t, std::string, Parameters>;

Key key_of(const Record& record, std::size_t device) {
  auto parameters = record.parameters;
  for (const char* name : chosen_parameters) parameters.erase(name);
  if (parameters.contains("input")) parameters["input"] = input_name(record);
  auto label = record.contender;
  if (label.starts_with(record.device)) label.erase(0, record.device.size());
  return {record.experiment, record.scenario, device, label, parameters};
}

Runs timed(Runs runs) {
  std::erase_if(runs, [](const auto* record) { return !record->ok(); });
  return runs;
}

std::optional<double> median_ms(const Runs& runs) {
  std::vector<double> medians;
  for (const auto* const record : timed(runs)) medians.push_back(record->wall_ms.value);
  return medians.empty() ? std::nullopt : std::optional{median(medians)};
}

std::vector<double> sorted_samples(const Record& record) {
  std::vector<double> all;
  for (const auto& turn : record.samples_ms) all.insert(all.end(), turn.begin(), turn.end());
  std::sort(all.begin(), all.end());
  return all;
}

/// Stands in for an interval where there are too few turns, so that a gross change still shows.
Interval rough_range(const Record& before, const Record& after) {
  const auto was = sorted_samples(before);
  const auto is = sorted_samples(after);
  const auto lower = [](const auto& values) { return values[values.size() / 4]; };
  const auto upper = [](const auto& values) { return values.rbegin()[values.size() / 4]; };
  const double slack = 1 + 1 / std::sqrt(static_cast<double>(std::min(was.size(), is.size())));
  return {lower(is) / upper(was) / slack, upper(is) / lower(was) * slack};
}

/// The hull of the intervals of every new run over every old one, which takes in how far processes
/// differ from each other.
std::optional<Interval> ratio_interval(const Runs& before, const Runs& after, bool& is_rough) {
  std::vector<double> ends;
  for (const auto* const earlier : before) {
    for (const auto* const later : after) {
      const double ratio = later->wall_ms.value / earlier->wall_ms.value;
      Interval range{ratio, ratio};
      // A measurement does not differ from its own copy, however noisy it was.
      if (ratio != 1 || later->samples_ms != earlier->samples_ms) {
        if (const auto pair = estimate_ratio(later->samples_ms, earlier->samples_ms);
            pair.interval) {
          range = *pair.interval;
        } else if (std::min(before.size(), after.size()) < fewest_bare_runs) {
          range = rough_range(*earlier, *later);
          is_rough = true;
        }
      }
      // A coarse clock can read zero.
      if (!std::isfinite(range.low + range.high)) return {};
      ends.insert(ends.end(), {range.low, ratio, range.high});
    }
  }
  const auto [low, high] = std::minmax_element(ends.begin(), ends.end());
  return Interval{*low, *high};
}

const Record* first_in(const Runs& runs, std::initializer_list<Outcome> outcomes) {
  for (const auto outcome : outcomes) {
    for (const auto* const record : runs) {
      if (record->outcome == outcome) return record;
    }
  }
  return nullptr;
}

void judge_times(const Row& row, double ratio, const Gate& gate, RowChange& change) {
  const Estimate estimate{ratio, ratio_interval(timed(row.before), row.after, change.is_rough)};
  change.ratio = estimate;
  change.verdict = name(verdict(estimate));
  const double limit = 1 + gate.threshold;
  change.fails = (estimate.interval && estimate.interval->low > limit) ||  //
                 (gate.strict && ratio > limit);
  change.in_doubt = !change.fails && ratio > limit;

  std::vector<std::string> notes;
  for (const char* name : chosen_parameters) {
    const auto was = parameter_text(*change.before, name);
    const auto is = parameter_text(*change.after, name);
    if (was != is) notes.push_back(fmt::format("{} was {}, is {}", name, was, is));
  }
  if (!change.after->warning.empty()) notes.push_back(change.after->warning);
  change.note = fmt::to_string(fmt::join(notes, "; "));
}

RowChange judge(const Row& row, const Gate& gate) {
  using enum Outcome;
  RowChange change{first_in(row.before, {ok, error, wrong, unsupported}),
                   first_in(row.after, {wrong, error, unsupported, ok}), median_ms(row.before),
                   median_ms(row.after)};
  const bool is_lost = change.before_ms && !gate.allows_missing;
  if (change.after == nullptr) {
    change.verdict = "missing";
    change.fails = is_lost;
  } else if (const auto outcome = change.after->outcome; outcome != ok) {
    const bool failed_before = change.before != nullptr && change.before->outcome == error;
    change.verdict = name(outcome);
    change.note = change.after->reason;
    change.fails = outcome == wrong || (outcome == error ? !failed_before : is_lost);
  } else if (change.before_ms && change.after_ms) {
    judge_times(row, *change.after_ms / *change.before_ms, gate, change);
  } else {
    change.verdict = change.before == nullptr ? "added" : "fixed";
  }
  return change;
}

void add_warnings(const ResultFile& file, std::vector<std::string>& warnings) {
  if (file.interrupted) warnings.push_back(file.path.string() + " is of an interrupted run.");
  if (file.document.at("system").contains("traced")) {
    warnings.push_back(file.path.string() + " is of a run that a trace slowed.");
  }
  if (const auto load = file.other_load.value_or(0); load > 0.2) {
    warnings.push_back(fmt::format("Other programs took {:.0f}% of the processors during {}.",
                                   100 * load, file.path.string()));
  }
}

}  // namespace

std::string parameter_text(const Record& record, const std::string& name) {
  const auto found = record.parameters.find(name);
  if (found == record.parameters.end()) return {};
  if (const auto* const text = std::get_if<std::string>(&found->second)) return *text;
  if (const auto* const count = std::get_if<std::size_t>(&found->second)) {
    return std::to_string(*count);
  }
  return fmt::to_string(fmt::join(std::get<std::vector<std::size_t>>(found->second), "x"));
}

std::string input_name(const Record& record) {
  const auto input = std::filesystem::path{parameter_text(record, "input")}.lexically_normal();
  return (input.has_filename() ? input : input.parent_path()).filename().string();
}

Diff diff(const std::vector<ResultFile>& before, const std::vector<ResultFile>& after,
          const Gate& gate) {
  Diff result;
  DeviceRegister devices;
  std::vector<Row> rows;
  std::map<std::pair<Key, std::size_t>, std::size_t> places;
  const auto enter = [&](const ResultFile& file, bool is_new) {
    const auto numbers = devices.enter(file, is_new);
    std::map<Key, std::size_t> seen;  // Rows that nothing tells apart are matched in order.
    for (const auto& record : file.records) {
      const auto key = key_of(record, numbers.at(record.device));
      const auto place = places.try_emplace({key, seen[key]++}, rows.size()).first->second;
      if (place == rows.size()) rows.emplace_back();
      (is_new ? rows[place].after : rows[place].before).push_back(&record);
    }
    add_warnings(file, result.warnings);
  };
  for (const auto& file : before) enter(file, false);
  for (const auto& file : after) enter(file, true);

  for (const auto& row : rows) result.rows.push_back(judge(row, gate));
  result.system = devices.changes();
  if (std::any_of(rows.begin(), rows.end(), [](const Row& row) {
        return std::min(timed(row.before).size(), timed(row.after).size()) == 1;
      })) {
    result.warnings.emplace_back(
        "With one run on a side, an interval leaves out how far processes differ. Add repeats with "
        "--old and --new.");
  }
  return result;
}

}  // namespace crosskern::bench
