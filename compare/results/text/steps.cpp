// The tables of an experiment that times its own steps.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compare/results/findings/words.hpp"
#include "compare/results/fit.hpp"
#include "compare/results/text/tables.hpp"

namespace crosskern::report {
namespace {

using Devices = std::vector<std::string>;
using Sizes = std::map<const Record*, std::string>;

std::string duration(double ms) {
  return ms < 1 ? five_figures(1000 * ms) + " us" : five_figures(ms) + " ms";
}

bool is_on(const Ratio& ratio, const std::string& device) {
  return (ratio.against + ' ').starts_with(device + ' ');
}

/// The ratio to its baseline on the same device, or that to the same card through another API.
std::string ratio_cell(const Record& row, bool across_devices) {
  for (const auto& ratio : row.ratios) {
    if (is_on(ratio, row.device) == across_devices || ratio.contrast == Contrast::device) continue;
    const double value = ratio.estimate.value;
    // Where the methods differ too, the ratio says nothing of the APIs.
    const bool is_unlike =
        across_devices && ratio.contrast != Contrast::api && ratio.contrast != Contrast::driver;
    const bool is_extreme = value < 0.1 || value >= 100;
    return fmt::format("{} {:<7}", is_extreme ? figures(value) : fmt::format("{:.2f}", value),
                       is_unlike ? "unlike" : name(ratio.verdict));
  }
  return {};
}

/// The time, the rate, and the two ratios of the first of `rows`.
Row step_cells(const Rows& rows) {
  if (rows.empty()) return {"-", "", "", ""};
  const auto& row = *rows.front();
  if (!row.ok()) return {name(row.outcome), "", "", ""};
  return {duration(row.wall_ms.value),
          (row.warning.empty() ? "" : "!") + (row.gb_s ? figures(*row.gb_s) : ""),
          ratio_cell(row, false), ratio_cell(row, true)};
}

Table step_table(const Rows& of_step, const Devices& devices, const Sizes& sizes) {
  const auto rows =
      only(of_step, [&](const Record& row) { return std::ranges::count(devices, row.device) > 0; });
  Table table{{rows.front()->scenario, ""}};
  for (const auto& device : devices) {
    const bool is_driver = any(rows, [&](const Record& row) {
      return row.device == device &&
             std::ranges::count(row.ratios, Contrast::driver, &Ratio::contrast) > 0;
    });
    table.heading.insert(table.heading.end(), {device, "GB/s", "ratio       ",
                                               is_driver ? "driver ratio" : "API ratio   "});
  }
  for (const auto& own : grouped(rows, [](const Record& row) { return Key{variant_of(row)}; })) {
    const bool runs =
        any(own, [](const Record& row) { return row.outcome != Outcome::unsupported; });
    for (const auto& sized : grouped(own, [&](const Record& row) { return Key{sizes.at(&row)}; })) {
      auto& line = table.rows.emplace_back(
          Row{"  " + variant_of(*own.front()), runs ? sizes.at(sized.front()) : ""});
      for (const auto& device : devices) {
        const auto cells =
            step_cells(only(sized, [&](const Record& row) { return row.device == device; }));
        line.insert(line.end(), cells.begin(), cells.end());
      }
      if (!runs) break;
    }
  }
  return table.without_empty_columns();
}

/// Devices with ratios between them, which are one card, come together.
std::vector<Devices> cards_of(const Rows& rows) {
  std::vector<Devices> cards;
  for (const auto& own : grouped(rows, &Record::device)) {
    auto card = std::ranges::find_if(cards, [&](const Devices& devices) {
      return any(own, [&](const Record& row) {
        return std::ranges::any_of(row.ratios, [&](const Ratio& ratio) {
          return ratio.contrast != Contrast::device && is_on(ratio, devices.front());
        });
      });
    });
    if (card == cards.end()) card = cards.emplace(card);
    card->push_back(own.front()->device);
  }
  return cards;
}

std::string tables_of_step(const Rows& rows, const Sizes& sizes) {
  std::vector<Devices> tables;
  const auto joins_last = [&](Devices devices) {
    if (tables.empty()) return false;
    devices.insert(devices.begin(), tables.back().begin(), tables.back().end());
    if (width_of(step_table(rows, devices, sizes)) > line_width) return false;
    tables.back() = devices;
    return true;
  };
  for (const auto& card : cards_of(rows)) {
    if (joins_last(card)) continue;
    for (const auto& device : card) {
      if (device == card.front() || !joins_last({device})) tables.push_back({device});
    }
  }
  std::string text;
  for (const auto& devices : tables) text += '\n' + to_text(step_table(rows, devices, sizes));
  return text;
}

std::string fit_table(const std::vector<Fit>& fits) {
  Table table{{"fit", "", "", "latency", "GB/s", "half peak at", "error"}};
  for (const auto& fit : fits) {
    table.rows.push_back({"  " + fit.scenario, fit.variant, fit.device,
                          duration(fit.line.latency_ms), fit.line.gb_s,
                          five_figures(fit.line.half_peak_bytes / 1024) + " KiB",
                          fmt::format("{:.0f}%", 100 * fit.line.error)});
  }
  return fits.empty() ? "" : '\n' + to_text(table, 3);
}

/// For each text that `note` gives, the distinct names of its rows and then that text.
void add_notes(std::vector<std::string>& notes, const Rows& rows,
               const std::function<std::string(const Record&)>& name_of,
               const std::function<std::string(const Record&)>& note) {
  for (const auto& own : grouped(rows, [&](const Record& row) { return Key{note(row)}; })) {
    if (note(*own.front()).empty()) continue;
    std::string names;
    for (const auto& alike : grouped(own, [&](const Record& row) { return Key{name_of(row)}; })) {
      names += (names.empty() ? "" : ", ") + name_of(*alike.front());
    }
    notes.push_back(names + ": " + note(*own.front()));
  }
}

}  // namespace

std::string step_tables(const Experiment& experiment) {
  Sizes sizes;
  for (const auto& problem : experiment.problems) {
    for (const auto* row : problem.rows) sizes[row] = problem.size;
  }
  std::string text;
  for (const auto& rows : grouped(experiment.rows, &Record::scenario)) {
    text += tables_of_step(rows, sizes);
  }
  return text + fit_table(fit_transfers(experiment.rows));
}

std::vector<std::string> step_notes(const Rows& rows) {
  std::vector<std::string> notes;
  add_notes(notes, timed(rows), variant_of, [](const Record& row) -> std::string {
    for (const auto& ratio : row.ratios) {
      if (!is_on(ratio, row.device)) continue;
      const bool has_label = ratio.against.size() > row.device.size();
      return "the ratio is to " + ratio.against.substr(has_label ? row.device.size() + 1 : 0);
    }
    return {};
  });
  add_notes(notes, rows, &Record::contender, [](const Record& row) {
    if (!row.ok()) return without_log(row.reason);
    return row.warning.empty() ? "" : "! is " + row.warning;
  });
  return notes;
}

}  // namespace crosskern::report
