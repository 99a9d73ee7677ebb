#include "compare/results/text/steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/results/fit.hpp"
#include "compare/results/table.hpp"

namespace crosskern::micro {
namespace {

using bench::Cells;
using bench::five_figures;
using bench::Record;
using Rows = std::vector<const Record*>;

template <class T>
void add_once(std::vector<T>& list, const T& value) {
  if (std::find(list.begin(), list.end(), value) == list.end()) list.push_back(value);
}

/// The values of `key`, in the order in which they first appear.
template <class Key>
auto distinct(const Rows& rows, Key key) {
  std::vector<std::remove_cvref_t<decltype(key(*rows[0]))>> values;
  for (const auto* row : rows) add_once(values, key(*row));
  return values;
}

template <class Test>
Rows only(Rows rows, Test test) {
  std::erase_if(rows, [&](const Record* row) { return !test(*row); });
  return rows;
}

std::string duration(double ms) {
  return ms < 1 ? five_figures(1000 * ms) + " us" : five_figures(ms) + " ms";
}

bool is_on(const bench::Ratio& ratio, const std::string& device) {
  return ratio.against.starts_with(device + " ");
}

bool has_ratio_to(const Record& record, const std::string& device) {
  return std::any_of(record.ratios.begin(), record.ratios.end(),
                     [&](const auto& ratio) { return is_on(ratio, device); });
}

std::string ratio_cell(const Record& record, bool across_devices) {
  for (const auto& ratio : record.ratios) {
    if (is_on(ratio, record.device) == across_devices) continue;
    const double value = ratio.estimate.value;
    // Where the methods differ, the ratio says nothing of the APIs.
    const auto* word =
        ratio.contrast == bench::Contrast::mixed ? "unlike" : name(bench::verdict(ratio.estimate));
    const bool is_extreme = value < 0.1 || value >= 100;
    return fmt::format("{} {:<7}",
                       is_extreme ? bench::figures(value) : fmt::format("{:.2f}", value), word);
  }
  return {};
}

/// Time, rate, the ratio to its baseline, and the ratio to the other API.
Cells cells_of(const Record* record) {
  if (record == nullptr) return {"-", "", "", ""};
  if (!record->ok()) return {name(record->outcome), "", "", ""};
  const auto rate = record->gb_s ? bench::figures(*record->gb_s) : "";
  return {duration(record->wall_ms.value), record->warning.empty() ? rate : "!" + rate,
          ratio_cell(*record, false), ratio_cell(*record, true)};
}

void drop_empty_columns(std::vector<Cells>& table) {
  for (std::size_t column = table.front().size(); column-- > 1;) {
    const auto is_empty = [&](const Cells& row) { return row[column].empty(); };
    if (!std::all_of(table.begin() + 1, table.end(), is_empty)) continue;
    for (auto& row : table) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
}

std::vector<std::string> scenario_table(const Experiment& experiment, const Rows& rows,
                                        const std::vector<std::string>& devices) {
  std::vector<Cells> table{{rows.front()->scenario, ""}};
  for (const auto& device : devices) {
    table[0].insert(table[0].end(), {device, "GB/s", "ratio       ", "API ratio   "});
  }
  for (const auto& variant : distinct(rows, variant_of)) {
    const auto own = only(rows, [&](const Record& row) { return variant_of(row) == variant; });
    auto sizes = distinct(own, size_of);
    const bool runs = std::any_of(own.begin(), own.end(), [](const Record* row) {
      return row->outcome != bench::Outcome::unsupported;
    });
    if (!runs) sizes.resize(1);
    for (const auto size : sizes) {
      Cells line{"  " + variant, runs ? size_label(experiment, size) : ""};
      for (const auto& device : devices) {
        const auto found = only(
            own, [&](const Record& row) { return row.device == device && size_of(row) == size; });
        const auto cells = cells_of(found.empty() ? nullptr : found.front());
        line.insert(line.end(), cells.begin(), cells.end());
      }
      table.push_back(std::move(line));
    }
  }
  drop_empty_columns(table);
  return bench::align(table);
}

/// Those that have ratios to each other come together.
std::vector<std::vector<std::string>> device_groups(const Rows& rows) {
  std::vector<std::vector<std::string>> groups;
  for (const auto& device : distinct(rows, [](const Record& row) { return row.device; })) {
    const auto is_twin = [&](const std::vector<std::string>& group) {
      return std::any_of(rows.begin(), rows.end(), [&](const Record* row) {
        return row->device == device && has_ratio_to(*row, group.front());
      });
    };
    auto group = std::find_if(groups.begin(), groups.end(), is_twin);
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(device);
  }
  return groups;
}

std::vector<std::vector<std::string>> scenario_tables(const Experiment& experiment,
                                                      const Rows& rows) {
  std::vector<std::vector<std::string>> tables;
  std::vector<std::string> shown;  // In the last table.
  const auto table_of = [&](const std::vector<std::string>& devices) {
    const auto is_shown = [&](const Record& row) {
      return std::find(devices.begin(), devices.end(), row.device) != devices.end();
    };
    return scenario_table(experiment, only(rows, is_shown), devices);
  };
  const auto joins_last = [&](std::vector<std::string> devices) {
    if (tables.empty()) return false;
    devices.insert(devices.begin(), shown.begin(), shown.end());
    const auto wider = table_of(devices);
    const auto is_long = [](const std::string& line) { return line.size() > 100; };
    if (std::any_of(wider.begin(), wider.end(), is_long)) return false;
    tables.back() = wider;
    shown = devices;
    return true;
  };
  for (const auto& group : device_groups(rows)) {
    if (joins_last(group)) continue;
    for (const auto& device : group) {
      if (device != group.front() && joins_last({device})) continue;
      shown = {device};
      tables.push_back(table_of(shown));
    }
  }
  return tables;
}

/// Names that are listed under a key, both in the order of their coming.
class Lists {
 public:
  void add(const std::string& key, const std::string& name) {
    auto known = std::find_if(lists.begin(), lists.end(),
                              [&](const auto& each) { return each.first == key; });
    if (known == lists.end()) known = lists.insert(known, {key, {}});
    add_once(known->second, name);
  }

  std::vector<std::pair<std::string, std::vector<std::string>>> lists;
};

std::vector<std::string> fit_table(const std::vector<Fit>& fits) {
  std::vector<Cells> table{{"fit", "", "", "latency", "GB/s", "half peak at", "error"}};
  for (const auto& fit : fits) {
    table.push_back({"  " + fit.scenario, fit.variant, fit.device, duration(fit.line.latency_ms),
                     five_figures(fit.line.gb_s),
                     five_figures(fit.line.half_peak_bytes / kib) + " KiB",
                     fmt::format("{:.0f}%", 100 * fit.line.error)});
  }
  return bench::align(table, 3);
}

}  // namespace

std::vector<std::string> tables(const Experiment& experiment, const std::vector<Record>& records) {
  Rows rows;
  for (const auto& record : records) rows.push_back(&record);
  std::vector<std::string> lines;
  const auto add = [&](const std::vector<std::string>& table) {
    lines.emplace_back();
    lines.insert(lines.end(), table.begin(), table.end());
  };
  for (const auto& scenario : experiment.scenarios) {
    const auto own = only(rows, [&](const Record& row) { return row.scenario == scenario; });
    for (const auto& table : scenario_tables(experiment, own)) add(table);
  }
  if (const auto fits = fit_transfers(records); !fits.empty()) add(fit_table(fits));
  return lines;
}

std::vector<std::string> notes(const std::vector<Record>& records) {
  Lists baselines;
  Lists causes;
  for (const auto& record : records) {
    for (const auto& ratio : record.ratios) {
      if (!is_on(ratio, record.device)) continue;
      baselines.add(ratio.against.substr(record.device.size() + 1), variant_of(record));
    }
    if (!record.ok()) causes.add(record.reason, record.contender);
    if (!record.warning.empty()) causes.add("! is " + record.warning, record.contender);
  }
  std::vector<std::string> lines;
  lines.reserve(baselines.lists.size() + causes.lists.size());
  for (const auto& [baseline, variants] : baselines.lists) {
    lines.push_back(fmt::format("{}: the ratio is to {}", fmt::join(variants, ", "), baseline));
  }
  for (const auto& [cause, contenders] : causes.lists) {
    lines.push_back(fmt::format("{}: {}", fmt::join(contenders, ", "), cause));
  }
  return lines;
}

}  // namespace crosskern::micro
