#include "compare/results/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "compare/engine/statistics.hpp"
#include "compare/results/result_file.hpp"
#include "formats/sizes.hpp"

namespace crosskern::report {
namespace {

Key identity(const Record& row) { return {row.scenario, row.contender, parameter(row, "setting")}; }

std::string size_text(const Record& row) {
  const auto size = row.parameters.find("size");
  if (size == row.parameters.end()) return {};
  if (const auto* const count = std::get_if<std::size_t>(&size->second)) {
    const auto& name = row.experiment;
    if (name == "fft") return fmt::format("{}^3", *count);
    if (name == "transfer" || name == "alloc" || name == "bandwidth") {
      return formats::size_label(*count);
    }
  }
  return parameter(row, "size");
}

/// A record does not say which of its parameters are the benchmark's. They are those that differ
/// wherever one contender has several rows in one scenario.
std::set<std::string> telling_parameters(const Rows& of_one_size) {
  std::map<std::string, std::size_t> differing;
  std::size_t repeats = 0;
  for (const auto& namesakes : grouped(of_one_size, identity)) {
    if (namesakes.size() < 2) continue;
    ++repeats;
    for (const auto& each : namesakes.front()->parameters) {
      const auto first = parameter(*namesakes.front(), each.first);
      const auto differs = [&](const Record& row) { return parameter(row, each.first) != first; };
      if (any(namesakes, differs)) ++differing[each.first];
    }
  }
  std::set<std::string> names;
  for (const auto& [name, count] : differing) {
    if (count == repeats) names.insert(name);
  }
  return names;
}

void add_problems(Experiment& experiment, const Rows& of_one_size, const std::string& spec) {
  const auto names = telling_parameters(of_one_size);
  const auto size = [&](const Record& row) {
    auto text = size_text(row);
    for (const auto& name : names) {
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, parameter(row, name));
    }
    return Key{text};
  };
  for (auto& rows : grouped(of_one_size, size)) {
    const auto text = size(*rows.front()).front();
    auto title = parameter(*rows.front(), "kernel");
    if (title.empty()) title = experiment.name;
    if (!spec.empty()) title += " (" + spec + ')';
    if (!text.empty()) title += ' ' + text;
    experiment.problems.push_back({std::move(rows), text, title, spec});
  }
}

}  // namespace

std::string meaning_of(const std::string& scenario) {
  for (const auto& each : scenario_meanings) {
    if (scenario == each.name) return each.meaning;
  }
  return {};
}

Rows rows_of(const Results& results) {
  Rows rows;
  for (const auto& record : results.records) rows.push_back(&record);
  return rows;
}

Rows only(Rows rows, const RowTest& test) {
  std::erase_if(rows, [&](const Record* row) { return !test(*row); });
  return rows;
}

bool any(const Rows& rows, const RowTest& test) {
  return std::ranges::any_of(rows, [&](const Record* row) { return test(*row); });
}

Rows preferring(const Rows& rows, const RowTest& test) {
  return any(rows, test) ? only(rows, test) : rows;
}

Rows timed(const Rows& rows) {
  return only(rows, [](const Record& row) { return row.ok() && row.wall_ms.value > 0; });
}

Rows in_scenario(const Rows& rows, const std::string& scenario) {
  return only(rows, [&](const Record& row) { return row.scenario == scenario; });
}

std::vector<Rows> grouped(const Rows& rows, const std::function<Key(const Record&)>& key) {
  std::map<Key, std::size_t> places;
  std::vector<Rows> groups;
  for (const auto* row : rows) {
    const auto [place, is_new] = places.emplace(key(*row), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(row);
  }
  return groups;
}

std::vector<Rows> grouped(const Rows& rows, std::string Record::*member) {
  return grouped(rows, [member](const Record& row) { return Key{row.*member}; });
}

const Record& quickest(const Rows& rows) {
  return **std::ranges::min_element(rows, {}, [](const Record* row) { return row->wall_ms.value; });
}

bool on_host(const Record& row) { return row.device == "cpu"; }

bool is_steady(const Record& row) { return row.scenario == "warm" || row.scenario == "resident"; }

bool is_large_call(const Record& row) {
  constexpr std::size_t least_large_bytes = std::size_t{16} << 20U;
  constexpr double least_large_ms = 5;
  return row.bytes >= least_large_bytes || row.wall_ms.value >= least_large_ms;
}

Rows on_main_devices(const Results& results, const Rows& rows) {
  return preferring(preferring(rows, std::not_fn(on_host)), [&](const Record& row) {
    return device_of(results, row.device).type != DeviceType::cpu;
  });
}

std::vector<std::string> devices_with_inexact_math(const Results& results, const Rows& rows) {
  const auto is_inexact = [&](const Record& row) {
    const auto math = parameter(row, "math");
    return !math.empty() && math != "fast" && !device_of(results, row.device).rounds_correctly;
  };
  std::vector<std::string> ids;
  for (const auto& own : grouped(only(rows, is_inexact), &Record::device)) {
    ids.push_back(own.front()->device);
  }
  return ids;
}

std::string parameter(const Record& row, const std::string& name) {
  const auto found = row.parameters.find(name);
  if (found == row.parameters.end()) return {};
  const auto& value = found->second;
  if (const auto* const text = std::get_if<std::string>(&value)) return *text;
  if (const auto* const count = std::get_if<std::size_t>(&value)) return std::to_string(*count);
  std::string sides;
  for (const auto side : std::get<std::vector<std::size_t>>(value)) {
    sides += (sides.empty() ? "" : "x") + std::to_string(side);
  }
  return sides;
}

bool is_users_kernel(const Record& row) { return row.experiment == "kernel"; }

std::string spec_of(const Record& row) {
  return is_users_kernel(row) ? parameter(row, "input") : "";
}

bool flags_differ(const Record& row, const Record& other) {
  return parameter(row, "flags") != parameter(other, "flags");
}

bool has_several_specs(const Rows& rows) {
  const auto users = only(rows, is_users_kernel);
  return any(users, [&](const Record& row) { return spec_of(row) != spec_of(*users.front()); });
}

std::string variant_of(const Record& row) {
  if (row.parameters.contains("variant")) return parameter(row, "variant");
  if (!row.contender.starts_with(row.device)) return row.contender;
  return row.contender.substr(std::min(row.device.size() + 1, row.contender.size()));
}

std::string full_name(const Record& row) {
  const auto setting = parameter(row, "setting");
  const bool shows_it = row.contender.find(setting) != std::string::npos;
  return shows_it ? row.contender : row.contender + ' ' + setting;
}

double size_of(const Record& row) {
  const auto found = row.parameters.find("size");
  if (found == row.parameters.end()) return 0;
  if (const auto* const count = std::get_if<std::size_t>(&found->second)) {
    return static_cast<double>(*count);
  }
  const auto* const sides = std::get_if<std::vector<std::size_t>>(&found->second);
  if (sides == nullptr) return 0;
  double product = 1;
  for (const auto side : *sides) product *= static_cast<double>(side);
  return product;
}

std::vector<const Problem*> Experiment::by_size() const {
  std::multimap<std::pair<double, std::size_t>, const Problem*> sorted;
  for (const auto& problem : problems) {
    const auto& first = *problem.rows.front();
    if (!timed(problem.rows).empty()) sorted.insert({{size_of(first), first.bytes}, &problem});
  }
  std::vector<const Problem*> list;
  list.reserve(sorted.size());
  for (const auto& each : sorted) list.push_back(each.second);
  return list;
}

std::vector<Experiment> experiments_of(const Results& results) {
  const auto has_phases = [](const Record& row) { return row.median || row.serial; };
  const auto is_step = [](const Record& row) {
    return row.parameters.contains("variant") || meaning_of(row.scenario).empty();
  };
  std::vector<Experiment> experiments;
  const auto all = rows_of(results);
  const bool names_specs = has_several_specs(all);
  for (const auto& rows : grouped(all, [](const Record& row) {
         return Key{row.experiment, spec_of(row)};
       })) {
    auto& experiment = experiments.emplace_back(Experiment{rows.front()->experiment, rows});
    experiment.has_steps = !any(rows, has_phases) && is_step(*rows.front());
    for (const auto& of_one_size :
         grouped(rows, [](const Record& row) { return Key{parameter(row, "size")}; })) {
      add_problems(experiment, of_one_size, names_specs ? spec_of(*rows.front()) : "");
    }
  }
  return experiments;
}

std::vector<Pair> pairs_of(const Rows& rows, Contrast contrast) {
  std::map<Key, const Record*> named;
  const auto with_times = timed(rows);
  for (const auto* row : with_times) named.emplace(identity(*row), row);
  std::vector<Pair> pairs;
  for (const auto* row : with_times) {
    for (const auto& ratio : row->ratios) {
      if (ratio.contrast != contrast) continue;
      const auto other = named.find({row->scenario, ratio.against, parameter(*row, "setting")});
      if (other != named.end()) pairs.push_back({row, other->second, ratio});
    }
  }
  return pairs;
}

const Pair& quickest(const std::vector<Pair>& pairs) {
  return *std::ranges::min_element(pairs, {}, [](const Pair& pair) {
    return pair.row->wall_ms.value + pair.other->wall_ms.value;
  });
}

Pair pair_of(const Record& row, const Record& other) {
  const bool share_table =
      row.scenario == other.scenario && parameter(row, "setting") == parameter(other, "setting");
  for (const auto& ratio : row.offload) {
    if (share_table && ratio.against == other.contender) return {&row, &other, ratio};
  }
  const auto estimate = engine::estimate_ratio(row.samples, other.samples);
  return {&row, &other, {other.contender, Contrast::mixed, estimate, engine::verdict(estimate)}};
}

}  // namespace crosskern::report
