// A diff as sentences and tables.

#include "compare/results/text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/results/diff/diff.hpp"

namespace crosskern::report {
namespace {

using Sentences = std::vector<std::string>;

/// What sets a row's problem apart, beyond its size.
std::string problem_of(const Record& record) {
  std::vector<std::string> words;
  if (const auto input = input_name(record); input != "synthetic") words.push_back(input);
  for (const char* name : {"precision", "routine"}) words.push_back(parameter_text(record, name));
  if (const auto math = parameter_text(record, "math"); !math.empty() && math != "matched") {
    words.push_back(math + " math");
  }
  std::erase(words, "");
  return fmt::to_string(fmt::join(words, ", "));
}

std::string title_of(const Record& record) {
  const auto problem = problem_of(record);
  return record.experiment + " " + record.scenario + (problem.empty() ? "" : " (" + problem + ")");
}

/// The rows of a user's kernel differ in their setting.
std::string label_of(const Record& record) {
  const auto setting = parameter_text(record, "setting");
  return setting.empty() ? record.contender : record.contender + " " + setting;
}

std::optional<Interval> interval_text(const RowChange& row) {
  return row.time ? row.time->ratio.interval : std::nullopt;
}

std::string gate_mark(const RowChange& row) {
  if (row.fails) return "FAILS";
  return row.in_doubt() ? "doubt" : "";
}

bool has_changed(const RowChange& row) {
  if (row.fails) return true;
  if (!row.time) return row.before_ms || row.after_ms;
  const auto verdict = engine::verdict(row.time->ratio);
  return verdict == Verdict::faster || verdict == Verdict::slower;
}

/// Broken rows come first, and then the largest ratios.
void add_worst_rows(std::vector<const RowChange*> failing, Sentences& findings) {
  constexpr std::size_t most = 5;
  std::stable_sort(failing.begin(), failing.end(), [](const RowChange* a, const RowChange* b) {
    return b->time && (!a->time || a->time->ratio.value > b->time->ratio.value);
  });
  failing.resize(std::min(failing.size(), most));
  for (const auto* const row : failing) {
    const auto size = parameter_text(row->record(), "size");
    findings.push_back(
        fmt::format("Fails: {}{}, {}: {}.", title_of(row->record()),
                    size.empty() ? "" : " at " + size, label_of(row->record()),
                    row->time ? figures(row->time->ratio.value) + " times as long" : row->verdict));
  }
}

void add_counts(const Diff& diff, Sentences& findings) {
  std::map<std::string, std::size_t> counts;
  std::size_t doubtful = 0;
  for (const auto& row : diff.rows) {
    ++counts[row.verdict];
    doubtful += row.in_doubt() ? 1 : 0;
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, verdict));
  findings.push_back(fmt::format("Rows: {}.", fmt::join(parts, ", ")));
  if (doubtful == 0) return;
  findings.push_back(fmt::format(
      "Doubt: the median is past the threshold in {} of the rows that pass, but noise or the host "
      "may explain it. Add repeats, or let them fail with --strict.",
      doubtful));
}

void add_drift(const HostChanges& host, Sentences& findings) {
  std::vector<std::string> parts;
  for (const auto& [name, work] : host) {
    if (!has_drifted(work)) continue;
    parts.push_back(fmt::format("{} {:+.0f}%", name, 100 * (work.ratio.value - 1)));
  }
  if (parts.empty()) return;
  findings.push_back(
      fmt::format("Host: the host itself drifted between the runs, as timed on work that uses no "
                  "driver ({}). Rows that vary with the host get an allowance for that.",
                  fmt::join(parts, ", ")));
}

Row change_cells(const RowChange& row) {
  const auto shown = [](std::optional<double> ms) { return ms ? figures(*ms) : "-"; };
  std::string range;
  if (const auto interval = interval_text(row)) {
    range = fmt::format("{}{} to {}", row.is_rough() ? "~" : "", figures(interval->low),
                        figures(interval->high));
  }
  return {"  " + label_of(row.record()),
          parameter_text(row.record(), "size"),
          shown(row.before_ms),
          shown(row.after_ms),
          row.time ? figures(row.time->ratio.value) : "",
          range,
          row.verdict,
          gate_mark(row)};
}

/// The rows, each with its note under it.
std::string table_text(const std::vector<const RowChange*>& rows) {
  Table table{{"", "size", "old ms", "new ms", "ratio", "interval", "verdict", ""}};
  for (const auto* const row : rows) table.rows.push_back(change_cells(*row));
  const auto lines = to_text(table);
  auto start = lines.find('\n') + 1;
  auto text = lines.substr(0, start);
  for (const auto* const row : rows) {
    const auto end = lines.find('\n', start) + 1;
    text += lines.substr(start, end - start);
    if (!row->note.empty()) text += folded("    ", row->note);
    start = end;
  }
  return text;
}

Sentences findings_and_warnings(const Diff& diff) {
  auto sentences = findings_of(diff);
  for (const auto& warning : diff.warnings) sentences.push_back("Warning: " + warning);
  return sentences;
}

}  // namespace

std::vector<std::string> findings_of(const Diff& diff) {
  std::vector<const RowChange*> failing;
  for (const auto& row : diff.rows) {
    if (row.fails) failing.push_back(&row);
  }
  Sentences findings{fmt::format("{} at a threshold of {}%: {} of {} rows fail.",
                                 failing.empty() ? "Passed" : "FAILED", diff.gate.threshold_percent,
                                 failing.size(), diff.rows.size())};
  add_worst_rows(std::move(failing), findings);
  add_counts(diff, findings);
  add_drift(diff.host, findings);
  const auto shown = [](const std::string& text) { return text.empty() ? "absent" : text; };
  for (const auto& change : diff.system) {
    findings.push_back(fmt::format("System: {} was {}, and is {}.", change.what,
                                   shown(change.before), shown(change.after)));
  }
  if (diff.system.empty()) findings.emplace_back("System: nothing changed.");
  return findings;
}

std::string to_text(const Diff& diff, bool details) {
  std::vector<std::string> titles;
  std::map<std::string, std::vector<const RowChange*>> tables;
  std::size_t left_out = diff.rows.size();
  for (const auto& row : diff.rows) {
    if (!details && !has_changed(row)) continue;
    const auto title = title_of(row.record());
    if (!tables.contains(title)) titles.push_back(title);
    tables[title].push_back(&row);
    --left_out;
  }
  const auto findings = findings_and_warnings(diff);
  auto text = folded("", findings.front()) + findings_text({findings.begin() + 1, findings.end()});
  for (const auto& title : titles) text += '\n' + folded("", title) + table_text(tables[title]);
  if (left_out > 0) text += "\n--details also lists the rows that show no change.\n";
  return text;
}

std::string to_markdown(const Diff& diff) {
  return findings_markdown(findings_and_warnings(diff)) + "\n" + to_markdown(rows_table(diff));
}

Table rows_table(const Diff& diff) {
  Table table{{"experiment", "scenario", "contender", "size", "problem", "old_ms", "new_ms",
               "ratio", "low", "high", "range", "verdict", "gate", "note"}};
  for (const auto& row : diff.rows) {
    const auto& record = row.record();
    const auto interval = interval_text(row);
    table.rows.push_back(
        {record.experiment, record.scenario, label_of(record), parameter_text(record, "size"),
         problem_of(record), cell_or_empty(row.before_ms), cell_or_empty(row.after_ms),
         row.time ? Cell{row.time->ratio.value} : Cell{}, interval ? Cell{interval->low} : Cell{},
         interval ? Cell{interval->high} : Cell{}, std::string{row.is_rough() ? "rough" : ""},
         row.verdict, gate_mark(row), row.note});
  }
  return table;
}

}  // namespace crosskern::report
