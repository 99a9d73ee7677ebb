#include "compare/results/diff/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "compare/results/diff/devices.hpp"
#include "compare/results/text/text.hpp"
#include "crosskern/error.hpp"

namespace crosskern::report {
namespace {

/// A row's record in each run of a side that has it.
using Records = std::vector<const Record*>;

/// These are no part of what a row is. It picks them for itself as it runs, but for a spec's
/// `flags`, whose change is one that `diff` is there to judge.
constexpr std::array chosen_parameters{"call", "flags", "launches", "method", "threads"};

struct MatchedRow {
  Records before;
  Records after;
};

struct RunCounts {
  std::size_t before;
  std::size_t after;
};

using Key = std::tuple<std::string, std::string, std::size_t, std::string, Parameters>;

Key match_key(const Record& record, std::size_t device) {
  auto parameters = record.parameters;
  for (const char* name : chosen_parameters) parameters.erase(name);
  if (parameters.contains("input")) parameters["input"] = input_name(record);
  auto label = record.contender;
  if (label.starts_with(record.device)) label.erase(0, record.device.size());
  return {record.experiment, record.scenario, device, label, parameters};
}

std::vector<MatchedRow> match_rows(const std::vector<ResultFile>& before,
                                   const std::vector<ResultFile>& after, DeviceRegister& devices) {
  std::vector<MatchedRow> rows;
  std::map<std::pair<Key, std::size_t>, std::size_t> places;
  const auto enter = [&](const ResultFile& file, bool is_new) {
    const auto numbers = devices.enter(file, is_new);
    std::map<Key, std::size_t> seen;  // Rows that nothing tells apart are matched in order.
    for (const auto& record : file.report.results.records) {
      const auto key = match_key(record, numbers.at(record.device));
      const auto place = places.try_emplace({key, seen[key]++}, rows.size()).first->second;
      if (place == rows.size()) rows.emplace_back();
      (is_new ? rows[place].after : rows[place].before).push_back(&record);
    }
  };
  for (const auto& file : before) enter(file, false);
  for (const auto& file : after) enter(file, true);
  return rows;
}

Repeats samples_of(const Records& records) {
  Repeats repeats;
  for (const auto* const record : records) {
    if (record->ok()) repeats.push_back(&record->samples);
  }
  return repeats;
}

std::optional<double> median_ms(const Records& records) {
  std::vector<double> medians;
  for (const auto* const run : samples_of(records)) medians.push_back(engine::median_ms(*run));
  return medians.empty() ? std::nullopt : std::optional{engine::median(medians)};
}

const Record* first_in(const Records& records, std::initializer_list<Outcome> outcomes) {
  for (const auto outcome : outcomes) {
    for (const auto* const record : records) {
      if (record->outcome == outcome) return record;
    }
  }
  return nullptr;
}

/// A row that the old runs lacked just as often has not gone.
bool is_mostly_gone(const MatchedRow& row, RunCounts runs) {
  return 2 * row.after.size() < runs.after &&
         row.after.size() * runs.before < row.before.size() * runs.after;
}

std::string note_on_times(const RowChange& change) {
  std::vector<std::string> notes;
  for (const char* name : chosen_parameters) {
    const auto was = parameter_text(*change.before, name);
    const auto is = parameter_text(*change.after, name);
    if (was != is) notes.push_back(fmt::format("{} was {}, is {}", name, was, is));
  }
  if (const auto count = change.time->disturbed_runs; count > 0) {
    notes.push_back(fmt::format("runs left out as far slower than their repeats: {}", count));
  }
  if (!change.after->warning.empty()) notes.push_back(change.after->warning);
  return fmt::to_string(fmt::join(notes, "; "));
}

/// Judges all but the times, which wait for the other rows.
RowChange judge_outcome(const MatchedRow& row, RunCounts runs, const Gate& gate) {
  using enum Outcome;
  RowChange change{first_in(row.before, {ok, error, wrong, unsupported}),
                   first_in(row.after, {wrong, error, unsupported, ok}), median_ms(row.before),
                   median_ms(row.after)};
  const bool must_stay = change.before_ms && !gate.allows_missing;
  if (change.after == nullptr) {
    change.verdict = "missing";
    change.fails = must_stay;
  } else if (const auto outcome = change.after->outcome; outcome != ok) {
    const bool failed_before = change.before != nullptr && change.before->outcome == error;
    change.verdict = name(outcome);
    change.note = change.after->reason;
    change.fails = outcome == wrong || (outcome == error ? !failed_before : must_stay);
  } else if (must_stay && is_mostly_gone(row, runs)) {
    change.verdict = "missing";
    change.note = fmt::format("only {} of the {} new runs had it", row.after.size(), runs.after);
    change.fails = true;
  } else if (change.before_ms) {
    change.time = measure_change(samples_of(row.before), samples_of(row.after));
    change.time->family = change.after->experiment + " " + change.after->scenario;
    change.before_ms = change.time->before_ms;
    change.after_ms = change.time->after_ms;
    change.note = note_on_times(change);
  } else {
    change.verdict = change.before == nullptr ? "added" : "fixed";
  }
  return change;
}

void judge_times(Diff& result) {
  std::vector<TimeChange*> times;
  for (auto& row : result.rows) {
    if (row.time) times.push_back(&*row.time);
  }
  apply_gate(times, result.host, result.gate);
  for (auto& row : result.rows) {
    if (!row.time) continue;
    row.verdict = name(engine::verdict(row.time->ratio));
    row.fails = row.time->fails;
  }
}

std::map<std::string, Repeats> host_samples(const std::vector<ResultFile>& files) {
  std::map<std::string, Repeats> all;
  for (const auto& file : files) {
    for (const auto& [name, samples] : file.report.results.host) {
      if (!samples.empty()) all[name].push_back(&samples);
    }
  }
  return all;
}

HostChanges host_changes(const std::vector<ResultFile>& before,
                         const std::vector<ResultFile>& after) {
  HostChanges changes;
  const auto later = host_samples(after);
  for (const auto& [name, earlier] : host_samples(before)) {
    if (later.contains(name)) changes[name] = measure_change(earlier, later.at(name));
  }
  return changes;
}

void warn_of_files(const std::vector<ResultFile>& files, std::vector<std::string>& warnings) {
  for (const auto& file : files) {
    const auto& results = file.report.results;
    const auto path = file.path.string();
    if (results.interrupted) warnings.push_back(path + " comes from an interrupted run.");
    if (file.traced) warnings.push_back(path + " comes from a run that a trace slowed.");
    if (!load_warning(results.other_load).empty()) {
      warnings.push_back(fmt::format("Other programs took {:.0f}% of the processors during {}.",
                                     100 * *results.other_load, path));
    }
  }
}

void warn_of_rows(Diff& result) {
  const auto warn = [&](bool TimeChange::*holds, fmt::format_string<std::ptrdiff_t> sentence) {
    auto count = std::count_if(result.rows.begin(), result.rows.end(),
                               [&](const RowChange& row) { return row.time && *row.time.*holds; });
    if (count > 0) result.warnings.push_back(fmt::format(sentence, std::ptrdiff_t{count}));
  };
  warn(&TimeChange::has_one_process,
       "Rows from one process on each side: {}. Their intervals cannot show how far processes "
       "differ, so noise may be called a change. Add repeats with --old and --new.");
  warn(&TimeChange::is_rough,
       "Rows with one turn on each side, and so only a rough range (~): {}.");
  warn(&TimeChange::hides_a_doubling,
       "Rows so noisy that a doubled time could pass unnoticed: {}. Add repeats, or measure with "
       "more --seconds, or for profile more --runs.");
  if (result.host.empty()) {
    result.warnings.emplace_back(
        "The old or the new results do not record the host's own speed, so a drift of the host "
        "cannot be told from a change in the rows.");
  }
}

}  // namespace

bool Diff::passed() const {
  return std::none_of(rows.begin(), rows.end(), [](const RowChange& row) { return row.fails; });
}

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
  if (record.experiment == "kernel") return parameter_text(record, "input");
  const auto input = std::filesystem::path{parameter_text(record, "input")}.lexically_normal();
  return (input.has_filename() ? input : input.parent_path()).filename().string();
}

std::vector<ResultFile> read_runs(const std::vector<std::filesystem::path>& paths) {
  std::vector<ResultFile> files;
  for (const auto& path : paths) {
    const auto is_same = [&](const ResultFile& file) {
      std::error_code unreadable;  // read_results() says why.
      return std::filesystem::equivalent(file.path, path, unreadable);
    };
    if (std::none_of(files.begin(), files.end(), is_same)) files.push_back(read_results(path));
  }
  return files;
}

Diff diff(const std::vector<ResultFile>& before, const std::vector<ResultFile>& after,
          const Gate& gate) {
  Diff result{.gate = gate, .host = host_changes(before, after)};
  DeviceRegister devices;
  for (const auto& row : match_rows(before, after, devices)) {
    result.rows.push_back(judge_outcome(row, {before.size(), after.size()}, gate));
  }
  judge_times(result);

  const auto any = [&](auto holds) {
    return std::any_of(result.rows.begin(), result.rows.end(), holds);
  };
  if (!any([](const RowChange& row) { return row.before != nullptr && row.after != nullptr; })) {
    throw InputError{fmt::format(
        "no row of {} matches one of {} in experiment, scenario, size, options and kind of device; "
        "save the same command's results twice",
        printable(before.front().path.string()), printable(after.front().path.string()))};
  }
  if (result.passed() && !any([](const RowChange& row) { return row.time.has_value(); })) {
    throw InputError{"no row has a time on both sides, so there is nothing to judge"};
  }

  result.system = devices.changes();
  warn_of_files(before, result.warnings);
  warn_of_files(after, result.warnings);
  warn_of_rows(result);
  return result;
}

}  // namespace crosskern::report
