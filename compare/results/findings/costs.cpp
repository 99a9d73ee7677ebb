// The findings by kind of cost.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compare/results/findings/parts.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::report {
namespace {

constexpr std::array topics{"Large kernels", "Large calls",  "Large copies", "Short kernels",
                            "Short calls",   "Small copies", "Each launch",  "Allocating",
                            "Setting up",    "Start-up",     "Compiling",    "Times"};

constexpr double least_large_copy = 1 << 20;

enum class Size { largest, large_copy, small_copy };

/// A row of `bench` that stands for a kind of cost.
struct Probe {
  const char* topic;
  const char* experiment;
  const char* scenario;
  std::string_view variant;  ///< Empty for any
  const char* subject;       ///< With {} for the size
  Size size = Size::largest;
};

constexpr std::array<Probe, 15> probes{{
    {"Large kernels", "bandwidth", "copy", "", "a kernel that copies {}"},
    {"Large kernels", "fft", "single", "", "a single-precision transform of {} and back"},
    {"Large copies", "transfer", "up", "pinned", "a pinned upload of {}", Size::large_copy},
    {"Large copies", "transfer", "down", "pinned", "a pinned download of {}", Size::large_copy},
    {"Large copies", "transfer", "up", "pageable", "a pageable upload of {}", Size::large_copy},
    {"Small copies", "transfer", "up", "pinned", "a pinned upload of {}", Size::small_copy},
    {"Each launch", "launch", "back-to-back", "queue", "a launch among many"},
    {"Each launch", "launch", "round-trip", "queue", "a launch and its wait"},
    {"Allocating", "alloc", "create", "unpooled", "a new buffer of {}"},
    {"Start-up", "context", "driver-start", "driver-cache", "starting the driver"},
    {"Start-up", "context", "create", "driver-cache", "creating a context"},
    {"Start-up", "context", "create", "no-cache", "a context with no cache"},
    {"Compiling", "compile", "build", "no-cache", "a build with no cache"},
    {"Compiling", "compile", "build", "driver-cache", "a build from the driver's cache"},
    {"Compiling", "compile", "build", "our-cache", "a build from our cache"},
}};

void add_probe(std::vector<Cost>& costs, const Probe& probe, const Experiment& experiment) {
  auto problems = experiment.by_size();
  if (probe.size != Size::small_copy) std::ranges::reverse(problems);
  for (const auto* problem : problems) {
    const auto rows = only(timed(problem->rows), [&](const Record& row) {
      const bool is_large = size_of(row) >= least_large_copy;
      return row.scenario == probe.scenario &&
             (probe.variant.empty() || variant_of(row) == probe.variant) &&
             (probe.size == Size::largest || is_large == (probe.size == Size::large_copy));
    });
    if (rows.empty()) continue;
    costs.push_back({probe.topic, fmt::format(fmt::runtime(probe.subject), problem->size), rows});
    return;
  }
}

std::string topic_of(const Rows& rows) {
  const auto& row = quickest(rows);
  if (row.scenario == "resident") return is_large_call(row) ? "Large kernels" : "Short kernels";
  if (row.scenario == "warm") return is_large_call(row) ? "Large calls" : "Short calls";
  if (row.scenario == "per-call") return "Setting up";
  if (row.scenario == "cached") return "Start-up";
  return row.scenario == "cold" ? "Compiling" : "Times";
}

/// Of several sizes under one topic, the smallest and the largest stand for the rest.
void add_scenarios(std::vector<Cost>& costs, const Experiment& experiment) {
  std::map<Key, std::vector<std::size_t>> places;
  for (const auto* problem : experiment.by_size()) {
    for (const auto& rows : grouped(timed(problem->rows), &Record::scenario)) {
      const auto& scenario = rows.front()->scenario;
      Cost cost{topic_of(rows), problem->title + (scenario.empty() ? "" : " in " + scenario), rows};
      auto& own = places[{cost.topic, scenario}];
      if (own.size() < 2) {
        own.push_back(costs.size());
        costs.emplace_back();
      }
      costs[own.back()] = std::move(cost);
    }
  }
}

/// The row's setting in a sweep, or its remedy in `reproduce`; nothing for any other row.
std::string choice_of(const Record& row) {
  return parameter(row, row.parameters.contains("remedy") ? "remedy" : "setting");
}

/// The subject, with what tells `row` from the other rows of its device, and its rate.
std::string subject_of(const Cost& cost, const Record& row, const Record& other) {
  std::vector<std::string> details;
  if (std::ranges::count(cost.rows, row.device, &Record::device) > 1) {
    auto label = choice_of(row);
    if (label.empty())
      label = std::min(variant_of(row), variant_of(other),
                       [](auto& a, auto& b) { return a.size() < b.size(); });
    if (!label.empty()) details.push_back(label);
  }
  const auto rate = std::max(row.gb_s, other.gb_s);
  if (rate && size_of(row) >= least_large_copy && row.parameters.contains("variant")) {
    details.push_back(number_text(*rate) + " GB/s");
  }
  return cost.subject + (details.empty() ? "" : " (" + listed(details) + ")");
}

/// With its cache off, a driver may compile for itself while it creates a context.
std::string cold_remark(const Pair& pair) {
  const auto& [row, other, ratio] = pair;
  const bool states_gap = !ratio.estimate.interval || ratio.verdict == Verdict::faster ||
                          ratio.verdict == Verdict::slower;
  if (!states_gap || row->scenario != "cold" || !row->median || !other->median) return {};
  const double share = (row->median->phases.context - other->median->phases.context) /
                       (row->median->wall - other->median->wall);
  return share > 0.5 ? ", mostly in opening the device" : "";
}

std::string introduction(const DeviceInfo& a, const DeviceInfo& b, Contrast contrast) {
  if (contrast == Contrast::api) {
    return finding("Two APIs", fmt::format("{} ({}) against {} ({}) on {}", api_label(a.backend),
                                           a.id, api_label(b.backend), b.id, a.name));
  }
  const auto both = a.backend == b.backend
                        ? device_title(a)
                        : fmt::format(
                              "on {}. At least one driver is not from the device's maker, so this "
                              "is no verdict on {} against {}",
                              a.name, api_label(a.backend), api_label(b.backend));
  return finding("Two drivers", fmt::format("{} ({}) against {} ({}), both {}", a.id, a.driver,
                                            b.id, b.driver, both));
}

/// The quickest pair, with words for its kernels. Where ours may differ by API there are two
/// answers: what each API lets them reach, and what its compiler and driver make of one text.
std::vector<std::pair<std::string, Pair>> answers_of(std::vector<Pair> pairs) {
  const auto same = std::ranges::find(pairs, "fused-same",
                                      [](const Pair& pair) { return parameter(*pair.row, "fft"); });
  if (same == pairs.end() || pairs.size() == 1) return {{"", quickest(pairs)}};
  const std::pair<std::string, Pair> same_text{" with the same source", *same};
  pairs.erase(same);
  return {{" with the best kernels of each", quickest(pairs)}, same_text};
}

/// What decides the binaries of a user's kernel: "matmul.toml (TILE=16)".
std::string spec_subject(const Record& row) {
  const auto spec = spec_of(row);
  const auto setting = parameter(row, "setting");
  return (spec.empty() ? row.experiment : spec) + (setting.empty() ? "" : " (" + setting + ')');
}

/// A block of findings for each two devices. Returns whether there was any.
bool add_verdicts(Findings& findings, const Results& results, const std::vector<Cost>& costs,
                  Contrast contrast) {
  std::map<std::pair<std::string, std::string>, std::map<const Cost*, std::vector<Pair>>> blocks;
  for (const auto& cost : costs) {
    for (const auto& pair : pairs_of(cost.rows, contrast)) {
      blocks[std::minmax(pair.row->device, pair.other->device)][&cost].push_back(pair);
    }
  }
  const auto name_of = [&](const Record& row) {
    return contrast == Contrast::api ? api_label(device_of(results, row.device).backend)
                                     : row.device;
  };
  for (const auto& [ids, block] : blocks) {
    findings.push_back(
        introduction(device_of(results, ids.first), device_of(results, ids.second), contrast));
    std::map<std::string, std::pair<std::string, Gap>> widest;  // With its subject, by experiment
    for (const auto& [cost, pairs] : block) {
      for (const auto& [lead, pair] : answers_of(pairs)) {
        const auto subject = subject_of(*cost, *pair.row, *pair.other) + lead;
        auto words =
            gap_words(pair, name_of(*pair.row), name_of(*pair.other), false) + cold_remark(pair);
        if (contrast == Contrast::api) words += gap_remark(pair) + flags_remark(results, pair);
        findings.push_back(finding(cost->topic, fmt::format("For {}, {}", subject, words)));

        auto gap = contrast == Contrast::api ? gap_of(pair) : std::nullopt;
        if (!gap || gap->kernels.empty()) continue;
        if (is_users_kernel(*pair.row)) {
          add_differences(findings, results, spec_subject(*pair.row), *gap);
          continue;
        }
        // Of any other experiment, one kernel stands for all, so that the findings stay short.
        gap->kernels.resize(1);
        const auto [known, is_new] = widest.try_emplace(pair.row->experiment, subject, *gap);
        if (gap->kernels[0].ms > known->second.second.kernels[0].ms)
          known->second = {subject, *gap};
      }
    }
    for (const auto& each : widest) {
      add_differences(findings, results, each.second.first, each.second.second);
    }
  }
  return !blocks.empty();
}

/// The quickest row of each device. Offloading has the CPU backend's time of a workload.
std::string times_of(const Results& results, const Cost& cost) {
  const bool has_phases = any(cost.rows, [](const Record& row) { return row.median.has_value(); });
  const auto devices =
      grouped(has_phases ? on_main_devices(results, cost.rows) : cost.rows, &Record::device);
  std::vector<std::string> clauses;
  for (const auto& rows : devices) {
    const auto& row = quickest(rows);
    auto name = short_name(results, row.device);
    const auto label = choice_of(row).empty() ? variant_of(row) : choice_of(row);
    if (devices.size() > 1 && rows.size() > 1 && !label.empty()) name += " (" + label + ')';
    clauses.push_back(name + (clauses.empty() ? " takes " : " ") + time_words(row));
  }
  if (devices.size() > 1) return fmt::format("For {}, {}", cost.subject, listed(clauses, 4));
  const auto& row = quickest(devices.front());
  auto text = fmt::format("For {}, {}", subject_of(cost, row, row), clauses.front());
  if (!row.median || row.serial) return text;
  const auto part = largest_part(row);
  return text + fmt::format("; {} is {:.0f}%", part.name, part.percent);
}

/// For the call with copies that moves most bytes, or else for any.
void add_largest_phase(Findings& findings, const Results& results, const std::vector<Cost>& costs) {
  std::map<std::pair<bool, std::size_t>, std::string> texts;
  for (const auto& cost : costs) {
    const auto& row = quickest(on_main_devices(results, cost.rows));
    if (!row.median || row.serial) continue;
    const auto part = largest_part(row);
    texts[{row.scenario == "warm", row.bytes}] =
        fmt::format("For {}, {} is {:.0f}% of the call through {}", cost.subject, part.name,
                    part.percent, short_name(results, row.device));
  }
  if (!texts.empty()) findings.push_back(finding("Largest phase", texts.rbegin()->second));
}

}  // namespace

std::vector<Cost> costs_of(const std::vector<Experiment>& experiments) {
  std::multimap<std::ptrdiff_t, Cost> by_topic;
  for (const auto& experiment : experiments) {
    std::vector<Cost> own;
    for (const auto& probe : probes) {
      if (experiment.name == probe.experiment) add_probe(own, probe, experiment);
    }
    if (own.empty()) add_scenarios(own, experiment);
    for (auto& cost : own) {
      const auto place = std::find(topics.begin(), topics.end(), cost.topic) - topics.begin();
      by_topic.emplace(place, std::move(cost));
    }
  }
  std::vector<Cost> costs;
  costs.reserve(by_topic.size());
  for (auto& each : by_topic) costs.push_back(std::move(each.second));
  return costs;
}

void add_costs(Findings& findings, const Results& results, const std::vector<Cost>& costs) {
  if (costs.empty()) return;
  const bool has_apis = add_verdicts(findings, results, costs, Contrast::api);
  const bool has_drivers = add_verdicts(findings, results, costs, Contrast::driver);
  if (has_apis || has_drivers) add_largest_phase(findings, results, costs);
  if (has_apis) return;
  if (!has_drivers) {
    std::vector<std::string> titles;
    for (const auto& rows : grouped(timed(rows_of(results)), &Record::device)) {
      titles.push_back(device_title(device_of(results, rows.front()->device)));
    }
    findings.push_back(finding("Measured", listed(titles, 4)));
    for (const auto& cost : costs) findings.push_back(finding(cost.topic, times_of(results, cost)));
  }
  findings.push_back(finding(
      "Two APIs", "There is no verdict on the APIs: no two rows differ in their API alone"));
}

}  // namespace crosskern::report
