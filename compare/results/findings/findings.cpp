// The order of the findings, and those on failures and doubts.
#include <fmt/format.h>

#include <algorithm>

#include "compare/results/findings/parts.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::report {
namespace {

constexpr double most_other_load = 0.2;

/// A finding for each of the first causes among the rows that pass the test, with the rows that it
/// concerns.
void add_causes(Findings& findings, std::string_view topic, const Rows& all, const RowTest& test,
                std::string Record::*cause, std::size_t most) {
  const auto rows = only(all, test);
  const auto work = [](const Record& row) {
    return is_users_kernel(row) ? spec_of(row) : row.experiment;
  };
  const auto groups =
      grouped(rows, [&](const Record& row) { return Key{without_log(row.*cause)}; });
  for (std::size_t at = 0; at < std::min(groups.size(), most); ++at) {
    const auto& own = groups[at];
    const auto distinct = [&](const std::function<std::string(const Record&)>& word) {
      std::vector<std::string> words;
      for (const auto& alike : grouped(own, [&](const Record& row) { return Key{word(row)}; })) {
        words.push_back(word(*alike.front()));
      }
      return words;
    };
    findings.push_back(finding(
        topic, fmt::format("For {} in {}, on {}: {}", listed(distinct(work), 3),
                           listed(distinct(&Record::scenario), 5), listed(distinct(full_name), 3),
                           without_log(own.front()->*cause))));
  }
  if (groups.size() > most) {
    findings.push_back(finding(topic, "The tables of --details give other rows and their causes"));
  }
}

RowTest has_outcome(Outcome outcome) {
  return [outcome](const Record& row) { return row.outcome == outcome; };
}

void add_failures(Findings& findings, const Rows& rows) {
  add_causes(findings, wrong_topic, rows, has_outcome(Outcome::wrong), &Record::reason, 4);
  add_causes(findings, failed_topic, rows, has_outcome(Outcome::error), &Record::reason, 4);
}

/// Every sample of a row that times a start had a process of its own, whatever an older file says.
bool has_one_process(const Record& row) {
  const bool starts = row.scenario == "cold" || row.scenario == "cached" ||
                      row.experiment == "context" || row.experiment == "compile";
  return !starts && std::ranges::all_of(row.samples, [&](const Turn& turn) {
    return turn.process == row.samples.front().process;
  });
}

void add_doubts(Findings& findings, const Results& results) {
  const auto rows = rows_of(results);
  const auto add = [&](const std::string& text) { findings.push_back(finding(doubt_topic, text)); };
  add_causes(
      findings, doubt_topic, rows,
      [](const Record& row) { return row.ok() && !row.warning.empty(); }, &Record::warning, 2);
  if (const auto inexact = devices_with_inexact_math(results, timed(rows)); !inexact.empty()) {
    add(fmt::format(
        "The math is not matched on {}, whose driver cannot round single-precision division and "
        "square roots correctly",
        listed(inexact)));
  }
  if (!any(rows, &Record::ok)) add("No row has a time");
  if (const auto warning = load_warning(results.other_load); !warning.empty()) add(warning);

  const auto bounded = only(timed(rows), [](const Record& row) {
    return row.wall_ms.interval && row.scenario != "cold" && row.scenario != "cached";
  });
  const auto& host = results.host;
  const bool had_workers = std::ranges::any_of(host, [](const auto& work) {
    return !work.second.empty() && work.second.front().process != work.second.back().process;
  });
  if (!had_workers && 2 * only(bounded, has_one_process).size() > bounded.size()) {
    add("Most rows were sampled in one process only, so another run may differ by more than the "
        "bounds");
  }
  if (results.interrupted)
    findings.push_back(finding("Interrupted", "These are the results so far"));
}

}  // namespace

std::string load_warning(std::optional<double> other_load) {
  if (!other_load || *other_load <= most_other_load) return {};
  return fmt::format(
      "Other programs took {:.0f}% of the processors during this run. Distrust its times, above "
      "all those of CPU devices.",
      100 * *other_load);
}

std::vector<std::string> failures_and_doubts(const Results& results) {
  Findings findings;
  add_failures(findings, rows_of(results));
  add_doubts(findings, results);
  return findings;
}

std::vector<std::string> findings_of(const Results& results) {
  const auto rows = rows_of(results);
  const auto experiments = experiments_of(results);
  Findings findings;
  add_failures(findings, rows);
  for (const auto& experiment : experiments) add_best_settings(findings, results, experiment);
  for (const auto& experiment : experiments) add_best_pairs(findings, results, experiment);
  add_costs(findings, results, costs_of(experiments));
  add_contrasts(findings, results, experiments);
  add_remedies(findings, results, experiments);
  for (const auto& experiment : experiments) add_offloading(findings, results, experiment);
  for (const auto& experiment : experiments) add_energy(findings, experiment);

  // Each API lacks some variants of `bench`, which is no news.
  const bool has_times = any(rows, &Record::ok);
  const auto is_news = [&](const Record& row) {
    return row.outcome == Outcome::unsupported &&
           (!has_times || !row.parameters.contains("variant"));
  };
  add_causes(findings, "Not run", rows, is_news, &Record::reason, 2);
  add_uncounted(findings, results);
  const auto lacks_bound = [](const std::string& text) {
    return text.find(std::string{no_bound} + ')') != std::string::npos;
  };
  if (std::ranges::any_of(findings, lacks_bound)) {
    findings.push_back(
        finding(doubt_topic, "A figure with no bound has too few samples; raise --seconds"));
  }
  add_doubts(findings, results);
  return findings;
}

}  // namespace crosskern::report
