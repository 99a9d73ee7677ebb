#include "compare/results/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>
#include <utility>

#include "compare/results/energy.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/ranking.hpp"
#include "compare/results/text/summary.hpp"
#include "compare/results/text/tables.hpp"

namespace crosskern::report {
namespace {

/// What a terminal shows with little scrolling.
constexpr std::size_t most_lines = 70;

std::size_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

std::string paragraphs(std::string_view label, const std::vector<std::string>& sentences) {
  std::string text;
  for (const auto& sentence : sentences) text += folded(label, sentence);
  return text;
}

std::string after_empty_line(const std::string& text) { return text.empty() ? text : '\n' + text; }

/// The setting's name, unless some rows did not get what it stands for.
std::string math_words(const Results& results, const Rows& rows) {
  const auto setting = parameter(*rows.front(), "math");
  const auto has_own = [](const Record& row) {
    return parameter(row, "flags").find("own math") != std::string::npos;
  };
  if (setting.empty() || any(rows, has_own)) return {};
  const auto inexact = devices_with_inexact_math(results, rows);
  if (inexact.empty()) return setting + " math";
  return fmt::format("{}inexact division and roots on {}",
                     setting == "strict" ? "no fused multiply-add, " : "", listed(inexact));
}

/// A file of version 0.1.0 has no descriptions, so the parameters stand in.
std::string heading_of(const Results& results, const Problem& problem) {
  const auto& row = *problem.rows.front();
  std::string text = row.description;
  const auto add = [&](const std::string& words) {
    if (words.empty() || text.find(words) != std::string::npos) return;
    text += (text.empty() ? "" : ", ") + words;
  };
  if (text.empty()) {
    add(parameter(row, "kernel"));
    if (problem.spec.empty()) add(std::filesystem::path{parameter(row, "input")}.filename());
    add(problem.size);
    add(parameter(row, "routine"));
    add(parameter(row, "precision"));
  } else if (problem.size != parameter(row, "size") || !row.parameters.contains("kernel")) {
    add(problem.size);
  }
  add(problem.spec);
  add(math_words(results, problem.rows));
  // A kernel's description starts with its name.
  if (row.parameters.contains("kernel")) return '\n' + folded("== ", text);
  return '\n' + folded("== ", row.experiment + (text.empty() ? "" : ": ") + text);
}

/// The kernels of one scenario's rows. Unless they are asked for, only a user's are shown: in one
/// scenario, and of a sweep for its best settings. Instructions are the same in every scenario.
std::string kernel_tables(const Problem& problem, const std::string& scenario, bool is_asked) {
  const auto is_timed = [](const Record& row) { return row.profile.has_value(); };
  const auto known = preferring(
      only(problem.rows, [&](const Record& row) { return is_timed(row) || !row.kernels.empty(); }),
      is_timed);
  if (known.empty()) return {};
  const bool is_last = known.back()->scenario == scenario;
  if (!is_asked && !(is_last && is_users_kernel(*known.back()))) return {};
  auto shown = in_scenario(known, scenario);
  if (!is_asked && is_sweep(problem.rows)) {
    for (const auto& best : best_of(std::exchange(shown, {}))) shown.push_back(best.record);
  }
  return after_empty_line(kernel_table(shown)) + (is_last ? instruction_tables(shown) : "");
}

/// The tables of a user's kernels, and those that --kernels and --energy ask for.
std::string asked_tables(const Problem& problem, const Rows& rows, bool kernels) {
  return kernel_tables(problem, rows.front()->scenario, kernels) +
         after_empty_line(energy_table(rows)) + after_empty_line(gain_table(rows)) +
         paragraphs("  ", energy_remarks(rows));
}

std::string scenario_heading(const Record& row) {
  const auto meaning = meaning_of(row.scenario);
  return '\n' + folded("", row.scenario + (meaning.empty() ? "" : ": ") + meaning);
}

std::string problem_text(const Results& results, const Problem& problem, bool kernels) {
  auto text = heading_of(results, problem);
  const bool is_ranked = is_sweep(problem.rows);
  for (const auto& rows : grouped(problem.rows, &Record::scenario)) {
    text += scenario_heading(*rows.front());
    if (is_ranked) {
      text += sweep_table(rows) + asked_tables(problem, rows, kernels);
      continue;
    }
    text += to_text(phase_table(rows)) + paragraphs("  ", phase_remarks(rows)) +
            after_empty_line(offload_table(rows)) + after_empty_line(ceiling_table(rows)) +
            asked_tables(problem, rows, kernels);
  }
  const auto errors = is_ranked ? "" : error_table(problem.rows);
  if (errors.empty()) return text;
  return text + "\nLargest error, relative to the largest expected value\n" + errors;
}

std::string key_of(const Rows& rows, const std::vector<Experiment>& experiments) {
  if (!any(rows, &Record::ok)) return {};
  std::vector<std::string> sentences;
  if (!std::ranges::all_of(experiments, &Experiment::has_steps)) {
    sentences.emplace_back(
        "Times are those of the median call, and +- gives its 95% interval. n= counts the samples "
        "if too few for an interval: raise --seconds. Ratio and verdict (beyond 2%) compare a row "
        "with the first, which may be other hardware: only a line marked APIs is a verdict on the "
        "APIs.");
  }
  if (any(rows, [](const Record& row) { return row.empty_kernel && is_users_kernel(row); })) {
    sentences.emplace_back(
        "The column 'net us' is a kernel's time minus that of an empty kernel on the same API. "
        "Each instruction counts once, however often it runs.");
  }
  if (std::ranges::any_of(experiments, &Experiment::has_steps)) {
    sentences.emplace_back(
        "Times are medians of the host's wall time. A ratio is this time over another; API ratio "
        "is to the same row through the other API on the same device. Faster and slower mean that "
        "its 95% interval lies beyond 2%, and same that it lies within. Unlike means that the APIs "
        "use different methods. If many are unclear, raise --seconds.");
  }
  return '\n' + paragraphs("", sentences) + paragraphs("", energy_key(rows));
}

/// Each compiler's log once, with its lines as they are.
std::string logs_of(const Rows& rows) {
  std::set<std::string> known{""};
  std::string text;
  for (const auto* row : only(rows, std::not_fn(&Record::ok))) {
    const auto [log, is_new] = known.insert(log_in(row->reason));
    if (!is_new) continue;
    text += '\n';
    std::istringstream lines{*log};
    for (std::string line; std::getline(lines, line);) text += printable(line) + '\n';
  }
  return text;
}

std::string all_tables(const Results& results, bool kernels) {
  const auto experiments = experiments_of(results);
  std::string text;
  for (const auto& experiment : experiments) {
    if (experiment.has_steps) {
      const auto& description = experiment.rows.front()->description;
      text +=
          '\n' + folded("== ", experiment.name + (description.empty() ? "" : ": ") + description) +
          step_tables(experiment) + after_empty_line(paragraphs("- ", step_notes(experiment.rows)));
      continue;
    }
    // Where the data stay on the device throughout, the kernels are all that there is to see.
    const bool is_resident =
        !any(experiment.rows, [](const Record& row) { return row.scenario != "resident"; });
    const bool with_kernels = kernels || (is_resident && !is_sweep(experiment.rows));
    for (const auto& problem : experiment.problems) {
      text += problem_text(results, problem, with_kernels);
    }
  }
  const auto rows = rows_of(results);
  return text + logs_of(rows) + key_of(rows, experiments);
}

/// Whether the tables are what the run was for: one experiment of `bench`, a sweep, or one workload
/// in one or two scenarios. Several specs count as one experiment.
bool asks_for_tables(const std::vector<Experiment>& experiments) {
  return !experiments.empty() && std::ranges::all_of(experiments, [&](const Experiment& each) {
    return each.name == experiments.front().name &&
           (each.has_steps || is_sweep(each.rows) ||
            grouped(each.rows, &Record::scenario).size() <= 2);
  });
}

}  // namespace

std::string findings_text(const std::vector<std::string>& findings) {
  std::size_t width = 0;
  for (const auto& each : findings) width = std::max(width, split_finding(each).topic.size());
  std::string text;
  std::string last_topic;
  for (const auto& each : findings) {
    const auto [topic, sentence] = split_finding(each);
    const bool repeats = std::exchange(last_topic, topic) == topic;
    text += folded(topic.empty() ? "- " : fmt::format("{:<{}}  ", repeats ? "" : topic, width),
                   sentence);
  }
  return text;
}

std::string findings_markdown(const std::vector<std::string>& findings) {
  std::string text;
  for (const auto& each : findings) text += "- " + markdown_text(each) + '\n';
  return text;
}

std::string devices_text(const Results& results) {
  std::string text;
  for (const auto& device : results.devices) {
    text += folded(fmt::format("{:<9} ", device.id),
                   device.name + (device.driver.empty() ? "" : " (" + device.driver + ")"));
  }
  for (const auto& backend : results.unavailable) {
    text += folded(fmt::format("{:<9} ", backend.backend), "absent: " + backend.reason);
  }
  return text;
}

std::string tables_text(const Report& report) { return all_tables(report.results, true); }

std::string to_text(const Report& report, bool details) {
  const auto& results = report.results;
  const auto rows = rows_of(results);
  const auto experiments = experiments_of(results);
  const bool kernels = std::ranges::count(report.command, "--kernels") > 0;
  auto opening = findings_text(results.findings);
  opening += (opening.empty() ? "" : "\n") + devices_text(results);
  auto whole = opening + all_tables(results, details || kernels);
  if (details || asks_for_tables(experiments) || lines_in(whole) <= most_lines) return whole;

  std::string asked;
  for (const auto& experiment : experiments) {
    for (const auto& problem : experiment.problems) {
      for (const auto& own : grouped(problem.rows, &Record::scenario)) {
        const auto tables = asked_tables(problem, own, kernels);
        if (tables.empty()) continue;
        asked += '\n' + folded("== ", problem.title + " in " + own.front()->scenario) +
                 tables.substr(tables.starts_with('\n') ? 1 : 0);
      }
    }
  }
  const auto room = most_lines - std::min(most_lines, lines_in(opening));
  return opening + summary_text(results, experiments, room) + asked +
         after_empty_line(paragraphs("", energy_key(rows))) + logs_of(rows);
}

}  // namespace crosskern::report
