#include "compare/results/diff/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "compare/results/system.hpp"
#include "compare/results/table.hpp"
#include "cli/output.hpp"
#include "crosskern/error.hpp"

namespace crosskern::cli {
namespace {

using bench::printable;
using bench::RowChange;
using Json = nlohmann::ordered_json;

struct Arguments {
  std::string before;
  std::string after;
  std::vector<std::string> more_before;
  std::vector<std::string> more_after;
  double percent = 10;
  bench::Gate gate;
};

std::vector<bench::ResultFile> read_side(const std::string& first, std::vector<std::string> paths) {
  paths.insert(paths.begin(), first);
  std::vector<bench::ResultFile> files;
  for (const auto& path : paths) {
    auto file = bench::read_results(path);
    const auto is_same = [&](const auto& other) { return other.document == file.document; };
    // A run that is named twice, as by a shell's pattern, is no repeat.
    if (std::none_of(files.begin(), files.end(), is_same)) files.push_back(std::move(file));
  }
  return files;
}

/// What sets a row's problem apart, beyond its size.
std::string problem_of(const bench::Record& record) {
  std::vector<std::string> words;
  if (const auto input = input_name(record); input != "synthetic") words.push_back(input);
  for (const char* name : {"precision", "routine"}) words.push_back(parameter_text(record, name));
  if (const auto math = parameter_text(record, "math"); !math.empty() && math != "matched") {
    words.push_back(math + " math");
  }
  std::erase(words, "");
  return fmt::to_string(fmt::join(words, ", "));
}

std::string title_of(const bench::Record& record) {
  const auto problem = problem_of(record);
  return record.experiment + " " + record.scenario + (problem.empty() ? "" : " (" + problem + ")");
}

/// The rows of a user's kernel differ in their setting.
std::string label_of(const bench::Record& record) {
  const auto setting = parameter_text(record, "setting");
  return setting.empty() ? record.contender : record.contender + " " + setting;
}

const bench::Interval* interval_of(const RowChange& row) {
  return row.ratio && row.ratio->interval ? &*row.ratio->interval : nullptr;
}

template <class Value>
Value or_empty(const std::optional<double>& number) {
  return number ? Value(*number) : Value{};
}

bench::Sheet sheet_of(const bench::Diff& diff) {
  using bench::Cell;
  bench::Sheet sheet{{"experiment", "scenario", "contender", "size", "problem", "old_ms", "new_ms",
                      "ratio", "low", "high", "range", "verdict", "gate", "note"}};
  for (const auto& row : diff.rows) {
    const auto& record = row.record();
    const auto* const interval = interval_of(row);
    const auto* const passing = row.in_doubt ? "doubt" : "";
    sheet.rows.push_back(
        {record.experiment, record.scenario, label_of(record), parameter_text(record, "size"),
         problem_of(record), or_empty<Cell>(row.before_ms), or_empty<Cell>(row.after_ms),
         row.ratio ? Cell{row.ratio->value} : Cell{}, interval ? Cell{interval->low} : Cell{},
         interval ? Cell{interval->high} : Cell{}, std::string{row.is_rough ? "rough" : ""},
         row.verdict, std::string{row.fails ? "FAILS" : passing}, row.note});
  }
  return sheet;
}

Json describe(const RowChange& row) {
  const auto& record = row.record();
  const auto* const interval = interval_of(row);
  return {{"experiment", record.experiment},
          {"scenario", record.scenario},
          {"device", record.device},
          {"contender", record.contender},
          {"parameters", to_json(record).at("parameters")},
          {"old_ms", or_empty<Json>(row.before_ms)},
          {"new_ms", or_empty<Json>(row.after_ms)},
          {"ratio", row.ratio ? Json(row.ratio->value) : Json{}},
          {"interval", interval ? Json{interval->low, interval->high} : Json{}},
          {"rough", row.is_rough},
          {"verdict", row.verdict},
          {"fails", row.fails},
          {"in_doubt", row.in_doubt},
          {"note", row.note}};
}

/// The document's keys but `schema` and `system`.
void add_keys(Json& document, const bench::Diff& diff) {
  document["warnings"] = diff.warnings;
  for (const char* list : {"system_changes", "rows"}) document[list] = Json::array();
  for (const auto& change : diff.system) {
    document["system_changes"].push_back(
        {{"what", change.what}, {"old", change.before}, {"new", change.after}});
  }
  for (const auto& row : diff.rows) document["rows"].push_back(describe(row));
}

bench::Cells cells_of(const RowChange& row) {
  const auto figures = [](std::optional<double> value) {
    return value ? bench::figures(*value) : "-";
  };
  const auto& record = row.record();
  bench::Cells cells{"  " + printable(label_of(record)),
                     printable(parameter_text(record, "size")),
                     figures(row.before_ms),
                     figures(row.after_ms),
                     "",
                     "",
                     row.verdict};
  if (row.ratio) {
    const auto& interval = row.ratio->interval;
    cells[4] = figures(row.ratio->value);
    if (interval) {
      cells[5] = fmt::format("{}{} to {}", row.is_rough ? "~" : "", figures(interval->low),
                             figures(interval->high));
    }
  }
  if (row.fails || row.in_doubt) cells.emplace_back(row.fails ? "FAILS" : "doubt");
  return cells;
}

void print_rows(const std::vector<RowChange>& rows) {
  std::vector<std::string> order;
  std::map<std::string, std::vector<const RowChange*>> tables;
  for (const auto& row : rows) {
    if (!row.before_ms && !row.after_ms && !row.fails) continue;
    const auto title = title_of(row.record());
    if (!tables.contains(title)) order.push_back(title);
    tables[title].push_back(&row);
  }
  for (const auto& title : order) {
    const auto& own = tables[title];
    std::vector<bench::Cells> table{
        {"", "size", "old ms", "new ms", "ratio", "interval", "verdict"}};
    for (const auto* const row : own) table.push_back(cells_of(*row));
    const auto lines = bench::align(table);
    fmt::print("{}\n{}\n", printable(title), lines[0]);
    for (std::size_t at = 0; at < own.size(); ++at) {
      fmt::print("{}\n", lines[at + 1]);
      if (!own[at]->note.empty()) print_folded("    ", printable(own[at]->note));
    }
    fmt::print("\n");
  }
}

/// Names the worst, since the end of a long log is what gets read.
void add_failures(std::vector<RowChange> rows, std::vector<std::string>& lines) {
  constexpr std::size_t most = 5;
  std::erase_if(rows, [](const RowChange& row) { return !row.fails; });
  std::stable_sort(rows.begin(), rows.end(), [](const RowChange& a, const RowChange& b) {
    return b.ratio && (!a.ratio || a.ratio->value > b.ratio->value);
  });
  rows.resize(std::min(rows.size(), most));
  for (const auto& row : rows) {
    const auto size = parameter_text(row.record(), "size");
    lines.push_back(
        fmt::format("Fails: {}{}, {}: {}.", title_of(row.record()),
                    size.empty() ? "" : " at " + size, label_of(row.record()),
                    row.ratio ? bench::figures(row.ratio->value) + " times as long" : row.verdict));
  }
}

/// The sentences that follow the table.
std::vector<std::string> summary(const bench::Diff& diff, const Arguments& arguments) {
  std::vector<std::string> lines;
  lines.reserve(diff.system.size());
  const auto shown = [](const std::string& text) { return text.empty() ? "absent" : text; };
  for (const auto& change : diff.system) {
    lines.push_back(fmt::format("System: {} was {}, and is {}.", change.what, shown(change.before),
                                shown(change.after)));
  }
  if (lines.empty()) lines.emplace_back("System: nothing changed.");
  lines.insert(lines.end(), diff.warnings.begin(), diff.warnings.end());

  std::map<std::string, std::size_t> counts;
  std::size_t failing = 0;
  std::size_t rough = 0;
  std::size_t doubtful = 0;
  for (const auto& row : diff.rows) {
    ++counts[row.verdict];
    failing += row.fails ? 1 : 0;
    rough += row.is_rough ? 1 : 0;
    doubtful += row.in_doubt ? 1 : 0;
  }
  if (rough > 0) {
    lines.push_back(fmt::format(
        "Rows with too few turns for an interval, and so with only a rough range (~): {}.", rough));
  }
  if (doubtful > 0) {
    lines.push_back(fmt::format(
        "Rows whose median is past the threshold, but not their whole interval: {}. Measure for "
        "longer, or let them fail with --strict.",
        doubtful));
  }
  add_failures(diff.rows, lines);
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, verdict));
  lines.push_back(fmt::format("Rows: {}.", fmt::join(parts, ", ")));
  lines.push_back(fmt::format("{} at a threshold of {}%: {} of {} rows fail.",
                              failing > 0 ? "FAILED" : "Passed", arguments.percent, failing,
                              diff.rows.size()));
  return lines;
}

Status run(Arguments arguments, const Invocation& invocation) {
  if (!(arguments.percent >= 0 && arguments.percent <= 1e6)) {
    throw InputError{fmt::format("--threshold takes 0 to 1000000, not {}", arguments.percent)};
  }
  arguments.gate.threshold = arguments.percent / 100;
  const auto before = read_side(arguments.before, arguments.more_before);
  const auto after = read_side(arguments.after, arguments.more_after);
  const auto diff = bench::diff(before, after, arguments.gate);
  const auto any = [&](auto holds) {
    return std::any_of(diff.rows.begin(), diff.rows.end(), holds);
  };
  const bool fails = any([](const RowChange& row) { return row.fails; });
  if (!any([](const RowChange& row) { return row.before != nullptr && row.after != nullptr; })) {
    throw InputError{fmt::format(
        "no row of {} matches one of {} in experiment, scenario, size, options and kind of device; "
        "save the same command's results twice",
        printable(arguments.before), printable(arguments.after))};
  }
  if (!fails && !any([](const RowChange& row) { return row.ratio.has_value(); })) {
    throw InputError{"no row has a time on both sides, so there is nothing to judge"};
  }

  Json document{{"schema", bench::schema_version},
                {"system", after.front().document.at("system")},
                {"threshold_percent", arguments.percent},
                {"passed", !fails}};
  add_keys(document, diff);
  const Output output{invocation};
  output.deliver(document, sheet_of(diff));
  if (output.is_text()) print_rows(diff.rows);
  if (invocation.markdown) fmt::print("\n");
  for (const auto& line : summary(diff, arguments)) {
    if (output.is_text()) print_folded("", printable(line));
    if (invocation.markdown) fmt::print("- {}\n", bench::markdown_text(line));
  }
  return fails ? Status::wrong_result : Status::done;
}

}  // namespace

void add_diff(CLI::App& app, Invocation& invocation) {
  const auto arguments = std::make_shared<Arguments>();
  auto& command =
      add_command(app, invocation, "diff", "Say what got faster or slower between two result files",
                  [arguments, &invocation] { return run(*arguments, invocation); });
  add_path_option(command, "OLD", arguments->before, "The earlier results").required();
  add_path_option(command, "NEW", arguments->after, "The later results").required();
  command.add_option("--old", arguments->more_before, "Repeats of the earlier run")
      ->type_name("PATH");
  command.add_option("--new", arguments->more_after, "Repeats of the later run")->type_name("PATH");
  command
      .add_option("--threshold", arguments->percent, "A slow-down past this gives exit status 1")
      ->type_name("PERCENT")
      ->capture_default_str();
  command.add_flag("--strict", arguments->gate.strict,
                   "Fail on the median, and not only on its whole interval");
  command.add_flag("--allow-missing", arguments->gate.allows_missing,
                   "Let rows vanish or become unsupported");
  add_format_options(command, invocation);
}

}  // namespace crosskern::cli
