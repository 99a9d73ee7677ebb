// A profile for a terminal. It reads the document, so a saved file prints as its run did.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/profile/profile.hpp"
#include "compare/results/field.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/text/tables.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::profile {
namespace {

using report::Cell;
using report::Field;
using report::Table;

constexpr std::size_t usual_rows = 10;
constexpr std::size_t longest_usual_name = 90;

Cell count_cell(const Field& count) { return count ? Cell{count.whole()} : Cell{}; }
Cell number_cell(const Field& number) { return report::cell_or_empty(number.optional_number()); }

std::string section(Table table, std::size_t text_columns, bool details) {
  if (table.rows.empty()) return {};
  const auto hidden = details ? 0 : table.rows.size() - std::min(table.rows.size(), usual_rows);
  table.rows.resize(table.rows.size() - hidden);
  return '\n' + to_text(table.without_empty_columns(), text_columns) +
         (hidden == 0 ? "" : fmt::format("and {} more, which --details lists\n", hidden));
}

Table phases_table(const Field& row) {
  Table table{{"ms"}, {{"host"}, {"% of all"}, {"on the device"}}};
  double wall_ms = 0;
  for (const auto part : all_parts) {
    const bool is_phase = part != Part::context && part != Part::other;
    const double ms =
        (is_phase ? row["phases_ms"][name(part)] : row[std::string{name(part)} + "_ms"]).number();
    wall_ms += ms;
    table.heading.emplace_back(name(part));
    table.rows[0].emplace_back(std::max(ms, 0.0));
    const double device_ms = row["device_phases_ms"][name(part)].optional_number().value_or(0);
    table.rows[2].push_back(device_ms > 0 ? Cell{device_ms} : Cell{});
  }
  table.heading.emplace_back("in all");
  table.rows[0].emplace_back(wall_ms);
  for (const auto& cell : std::span{table.rows[0]}.subspan(1)) {
    table.rows[1].emplace_back(fmt::format("{:.1f}", 100 * std::get<double>(cell) / wall_ms));
  }
  return table;
}

std::string sides_text(const Field& sides) {
  std::vector<std::size_t> all;
  for (const auto& side : sides.list()) all.push_back(side.whole());
  while (all.size() > 1 && all.back() == 1) all.pop_back();
  return fmt::to_string(fmt::join(all, "x"));
}

Table kernels_table(const Field& row, bool details) {
  Table table{{"kernel", "launches", "device ms", "items", "group", "registers", "spill B",
               "local B", "private B", "occupancy"}};
  for (const auto& kernel : row["kernels"].list()) {
    auto name = kernel["name"].text();
    if (!details && name.size() > longest_usual_name)
      name = name.substr(0, longest_usual_name) + "...";
    const auto resources = kernel["resources"];
    table.rows.push_back(
        {name, kernel["launches"].whole(), kernel["device_ms"].number(),
         (kernel["shape_varies"].is_true() ? "~" : "") + sides_text(kernel["items"]),
         sides_text(kernel["group"]), count_cell(resources["registers"]),
         count_cell(resources["spill_bytes"]), count_cell(resources["local_bytes"]),
         count_cell(resources["private_bytes"]),
         report::percent_cell(resources["occupancy"].optional_number())});
  }
  return table;
}

Table copies_table(const Field& row) {
  auto copies = row["copies"].list();
  std::ranges::stable_sort(copies, std::greater{},
                           [](const Field& each) { return each["ms"].number(); });
  Table table{{"copies", "memory", "count", "each", "in all", "ms", "GB/s", "link GB/s"}};
  for (const auto& each : copies) {
    const auto direction = each["direction"].text();
    const double bytes = each["bytes"].number();
    table.rows.push_back({direction, each["memory"].text(), each["count"].whole(),
                          report::bytes_text(bytes / each["count"].positive()),
                          report::bytes_text(bytes), each["ms"].number(), number_cell(each["gb_s"]),
                          number_cell(row["link"][direction + "_gb_s"])});
  }
  return table;
}

std::string calls_text(const Field& row, bool details) {
  Table table{{"call", "count", "host ms"}};
  std::vector<std::string> unclassified;
  for (const auto& call : row["calls"].list()) {
    table.rows.push_back({call["name"].text(), call["count"].whole(), call["host_ms"].number()});
    if (call["classified"].is_true()) continue;
    unclassified.push_back(fmt::format("{} ({})", call["name"].text(), call["count"].whole()));
  }
  auto text = details ? section(table, 1, true) : "";
  if (unclassified.empty()) return text;
  return text + '\n' +
         report::folded("", "Calls that are in no phase, and so count as other: " +
                                report::listed(unclassified, unclassified.size()) + ".");
}

std::string comparison_text(const report::Report& report, bool details) {
  const auto table = [&](const char* key, const std::vector<Table::Column>& columns) {
    const auto found = report.extras.find(key);
    if (found == report.extras.end()) return std::string{};
    return section(report::table_from_json(found->second).select(columns), 1, details);
  };
  const auto parts = table("phase_ratios", {{"part", "part"},
                                            {"a_ms", "A ms"},
                                            {"b_ms", "B ms"},
                                            {"ratio", "B / A"},
                                            {"low", "95% from"},
                                            {"high", "to"},
                                            {"verdict", "B is"}});
  constexpr auto remark =
      "These are plain medians. Each program's own table adjusts them to add up.\n";
  const auto text = parts + (parts.empty() ? "" : remark) +
                    table("kernel_pairs", {{"name", "kernel"},
                                           {"a_launches", "A launches"},
                                           {"b_launches", "B launches"},
                                           {"a_ms", "A ms"},
                                           {"b_ms", "B ms"},
                                           {"ratio", "B / A"}});
  return text.empty() ? text : "\n== B against A" + text;
}

}  // namespace

std::string text_of(const report::Report& report, bool details) {
  const auto& results = report.results;
  auto text = report::findings_text(results.findings) + comparison_text(report, details);
  const auto document = nlohmann::ordered_json::parse(report::to_compact_json(report));
  bool has_varying_shape = false;
  for (const auto& row : Field{document, ""}["results"].list()) {
    if (!row["kernels"]) continue;
    const auto title = report::device_title(report::device_of(results, row["device"].text()));
    text += '\n' + report::folded("== ", fmt::format("{}, {}: {}", row["contender"].text(), title,
                                                     row["description"].text_or_empty()));
    text += to_text(phases_table(row)) + section(kernels_table(row, details), 1, details) +
            section(copies_table(row), 2, details) + calls_text(row, details);
    for (const auto& kernel : row["kernels"].list()) {
      has_varying_shape = has_varying_shape || kernel["shape_varies"].is_true();
    }
  }
  return text + (has_varying_shape
                     ? "\n~ The shape varies between launches; the longest launch's is shown.\n"
                     : "");
}

}  // namespace crosskern::profile
