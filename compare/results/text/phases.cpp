// The tables of one scenario's rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compare/engine/statistics.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/ranking.hpp"
#include "compare/results/text/tables.hpp"

namespace crosskern::report {
namespace {

/// What is left of a wall time can be a rounding error, which a saved file does not keep.
std::string milliseconds(Milliseconds time) {
  return five_figures(time.count() < 1e-7 ? 0 : time.count());
}

std::string ratio_figures(double ratio) { return ratio < 0.001 ? "<.001" : five_figures(ratio); }

std::string text_if_any(const Table& table, std::size_t text_columns = 1) {
  return table.rows.empty() ? "" : to_text(table, text_columns);
}

/// The interval's reach, or the number of samples where they are too few for one.
std::string spread_of(const Record& row) {
  if (const auto spread = engine::spread(row.wall_ms)) {
    const double percent = 100 * *spread;
    if (percent > 999) return ">999%";
    return fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
  }
  std::size_t samples = 0;
  for (const auto& turn : row.samples) samples += turn.ms.size();
  return fmt::format("n={}", samples);
}

Row phase_row(const Record& row) {
  // "unsupported" would widen a column of figures.
  if (row.outcome == Outcome::unsupported) return {row.contender, "not run"};
  if (!row.ok()) return {row.contender, name(row.outcome)};
  const auto call = row.serial.value_or(row.median.value_or(Call{}));
  Row cells{row.contender, milliseconds(call.phases.context)};
  for (const auto phase : all_phases) cells.emplace_back(milliseconds(call.phases.host[phase]));
  cells.insert(cells.end(), {row.serial ? "overlap" : milliseconds(call.other()),
                             five_figures(row.wall_ms.value), spread_of(row)});
  if (row.ratios.empty()) {
    cells.emplace_back("1");
  } else {
    const auto& ratio = row.ratios.front();
    cells.insert(cells.end(), {ratio_figures(ratio.estimate.value), name(ratio.verdict)});
  }
  return cells;
}

std::string dominant_phases(const Rows& phased, std::size_t all) {
  std::string text;
  for (const auto& rows :
       grouped(phased, [](const Record& row) { return Key{largest_part(row).name}; })) {
    std::vector<std::string> names;
    std::vector<long> percents;
    for (const auto* row : rows) {
      names.push_back(row->contender);
      percents.push_back(std::lround(largest_part(*row).percent));
    }
    auto where =
        rows.size() > 2 ? fmt::format("{} of the {} rows", rows.size(), all) : listed(names);
    if (rows.size() > 1 && rows.size() == all) where = "every row";
    const auto [low, high] = std::ranges::minmax(percents);
    text += fmt::format("{} {} dominates {} ({}{}%)", text.empty() ? "," : ";",
                        largest_part(*rows.front()).name, where,
                        low == high ? "" : fmt::format("{} to ", low), high);
  }
  return "Of the wall time" + text + '.';
}

std::string overlaps(const Rows& rows) {
  std::vector<std::string> clauses;
  for (const auto* row : rows) {
    clauses.push_back(milliseconds(row->serial->wall) + " ms for " + row->contender);
  }
  return fmt::format(
      "Where phases overlap, their times come from a separate call that runs them one after "
      "another, and do not add up to the wall time. That call takes {}.",
      listed(clauses, clauses.size()));
}

/// `other` is the row that the ratio is against, if it is at hand.
std::string verdict_remark(const char* topic, const Record& row, const Ratio& ratio,
                           const Record* other) {
  const auto& ends = ratio.estimate.interval;
  const auto bound =
      ends ? ratio_figures(ends->low) + " to " + ratio_figures(ends->high) : "few samples";
  return fmt::format("{}: {} takes {} of the time of {} ({}): {}.{}", topic, row.contender,
                     ratio_figures(ratio.estimate.value), ratio.against, bound, name(ratio.verdict),
                     other != nullptr && flags_differ(row, *other) ? " Their flags differ." : "");
}

std::string share_of_copy(const Record& row, int decimals) {
  if (!row.gb_s || !row.ceiling_gb_s) return "-";
  return fmt::format("{:.{}f}%", 100 * *row.gb_s / *row.ceiling_gb_s, decimals);
}

}  // namespace

Table phase_table(const Rows& rows) {
  Table table{{"ms", "context"}};
  for (const auto phase : all_phases) table.heading.emplace_back(name(phase));
  table.heading.insert(table.heading.end(), {"other", "wall", "+-", "ratio", "verdict"});
  for (const auto* row : rows) table.rows.push_back(phase_row(*row));
  return table;
}

std::vector<std::string> phase_remarks(const Rows& rows) {
  std::vector<std::string> sentences;
  for (const auto* row : only(rows, std::not_fn(&Record::ok))) {
    sentences.push_back(
        fmt::format("{}: {}: {}", row->contender, name(row->outcome), without_log(row->reason)));
  }
  const auto with_times = timed(rows);
  const auto overlapped =
      only(with_times, [](const Record& row) { return row.serial.has_value(); });
  const auto phased = only(with_times, [](const Record& row) { return row.median && !row.serial; });
  if (!overlapped.empty()) sentences.push_back(overlaps(overlapped));
  if (!phased.empty()) sentences.push_back(dominant_phases(phased, with_times.size()));
  const std::map<Contrast, const char*> labels{
      {Contrast::api, "APIs"}, {Contrast::driver, "Drivers"}, {Contrast::scheme, "Schemes"}};
  for (const auto* row : with_times) {
    for (const auto& ratio : row->ratios) {
      if (!labels.contains(ratio.contrast)) continue;
      const auto other = std::ranges::find(with_times, ratio.against, &Record::contender);
      sentences.push_back(verdict_remark(labels.at(ratio.contrast), *row, ratio,
                                         other == with_times.end() ? nullptr : *other));
    }
  }
  return sentences;
}

std::string offload_table(const Rows& rows) {
  Table table{{"speed-up over"}};
  for (const auto* row : timed(rows)) {
    if (row->offload.empty()) continue;
    Row cells{row->contender};
    for (const auto& ratio : row->offload) {
      if (table.rows.empty()) table.heading.insert(table.heading.end(), {ratio.against, "verdict"});
      cells.insert(cells.end(), {ratio_figures(1 / ratio.estimate.value), name(ratio.verdict)});
    }
    table.rows.push_back(cells);
  }
  return text_if_any(table);
}

std::string ceiling_table(const Rows& rows) {
  Table table{{"inputs and outputs, once each", "GB/s", "device copy", "share"}};
  for (const auto* row : timed(rows)) {
    if (!row->gb_s || !row->ceiling_gb_s) continue;
    table.rows.push_back({row->contender, *row->gb_s, *row->ceiling_gb_s, share_of_copy(*row, 1)});
  }
  return text_if_any(table);
}

std::string error_table(const Rows& rows) {
  // A file does not keep an infinite error, so a wrong row counts with or without one.
  const auto error_of = [](const Record& row) {
    return row.max_error && std::isfinite(*row.max_error) ? row.max_error : std::nullopt;
  };
  const auto checked = only(rows, [&](const Record& row) {
    return row.ok() ? error_of(row).has_value() : row.outcome == Outcome::wrong;
  });
  Table table;
  for (const auto& own : grouped(checked, &Record::contender)) {
    const auto& worst = **std::ranges::max_element(own, {}, [&](const Record* row) {
      return std::pair{!row->ok(), error_of(*row)};
    });
    const auto error = error_of(worst);
    const bool is_unconfirmed = std::ranges::all_of(
        own, [](const Record* row) { return is_users_kernel(*row) && !row->warning.empty(); });
    const char* const passed = is_unconfirmed ? "unconfirmed" : "right";
    table.rows.push_back({worst.contender, error ? fmt::format("{:.1e}", *error) : "-",
                          worst.ok() ? passed : "WRONG"});
  }
  return to_text(table);
}

std::string sweep_table(const Rows& rows) {
  const auto best = best_of(rows);
  Table table{{"setting", "device", "wall, ms", "+-", "device, ms", "over best", "of a copy",
               "regs", "spill B", "occupancy"}};
  std::string notes;
  std::string last_reason;
  for (const auto* row : rows) {
    const auto setting = parameter(*row, "setting");
    auto& cells = table.rows.emplace_back(Row{setting, row->device});
    const auto own =
        std::ranges::find(best, row->device, [](auto& each) { return each.record->device; });
    if (!row->ok() || own == best.end()) {
      cells.emplace_back(name(row->outcome));
      const auto reason = without_log(row->reason);
      const bool repeats = std::exchange(last_reason, reason) == reason;
      notes += folded(
          "  ", fmt::format("{} on {}: {}.", setting, row->device, repeats ? "the same" : reason));
      continue;
    }
    const auto resources = row->resources.value_or(Resources{});
    cells.insert(cells.end(),
                 {figures(row->wall_ms.value), spread_of(*row),
                  row->profile ? figures(row->profile->device[Phase::execute].count()) : "-",
                  fmt::format("{:.2f}", row->wall_ms.value / own->record->wall_ms.value),
                  share_of_copy(*row, 0), cell_or_empty(resources.registers),
                  cell_or_empty(resources.spill_bytes), percent_cell(resources.occupancy)});
  }
  for (const auto& each : best) {
    std::string close;
    for (const auto& setting : each.close)
      close += (close.empty() ? ". Not clearly slower: " : "; ") + setting;
    notes += folded("  ", fmt::format("Best on {}: {}, {} ms{}.", each.record->device,
                                      parameter(*each.record, "setting"),
                                      figures(each.record->wall_ms.value), close));
  }
  for (const auto& [row, other, ratio] : best_pairs_of(rows)) {
    notes += folded("  ", verdict_remark("APIs, each at its best", *row, ratio, other));
  }
  return to_text(table.without_empty_columns(), 2) + notes;
}

}  // namespace crosskern::report
