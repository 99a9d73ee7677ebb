// The findings on what a program can change, other than its API.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "compare/results/findings/parts.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/ranking.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/table.hpp"
#include "compare/results/text/text.hpp"

namespace crosskern::report {
namespace {

/// A change of scenario for any benchmark, or of variant for one of `bench`.
struct Remedy {
  const char* before;
  const char* after;
  const char* words;  ///< With {0} for the problem's title and {1} for its size
  const char* experiment = nullptr;
  const char* scenario = nullptr;
};

constexpr std::array<Remedy, 6> remedies{{
    {"per-call", "warm", "With buffers and programs kept between calls, {0}"},
    {"warm", "resident", "With its data kept on the device, {0}"},
    {"no-cache", "our-cache", "With its binary kept in our cache, a build", "compile", "build"},
    {"unpooled", "pooled", "With buffers kept in a pool, allocating {1}", "alloc", "create"},
    {"pageable", "pinned", "With pinned memory, an upload of {1}", "transfer", "up"},
    {"queue", "graph", "In a graph, a launch", "launch", "back-to-back"},
}};

/// For each device, a row after the change against its like before. Of several, it is the one that
/// was quickest before.
std::vector<Pair> pairs_for(const Remedy& remedy, const Rows& rows) {
  const bool by_variant = remedy.scenario != nullptr;
  const auto state = [&](const Record& row) { return by_variant ? variant_of(row) : row.scenario; };
  const auto kind = [&](const Record& row) { return Key{by_variant ? "" : full_name(row)}; };
  std::vector<Pair> pairs;
  for (const auto& own :
       grouped(by_variant ? in_scenario(rows, remedy.scenario) : rows, &Record::device)) {
    std::map<double, std::pair<const Record*, const Record*>> found;
    for (const auto& alike : grouped(own, kind)) {
      const auto before =
          only(alike, [&](const Record& row) { return state(row) == remedy.before; });
      const auto after = only(alike, [&](const Record& row) { return state(row) == remedy.after; });
      if (!before.empty() && !after.empty())
        found[before[0]->wall_ms.value] = {after[0], before[0]};
    }
    if (found.empty()) continue;
    pairs.push_back(pair_of(*found.begin()->second.first, *found.begin()->second.second));
  }
  return pairs;
}

bool gains(const Pair& pair) {
  // With no interval, only a gap that noise hardly explains counts.
  const auto& estimate = pair.ratio.estimate;
  return estimate.interval ? pair.ratio.verdict == Verdict::faster : estimate.value < 0.5;
}

/// The pair with the widest gap among those that are faster or slower, or else among all.
const Pair& widest(const std::vector<Pair>& pairs) {
  return *std::ranges::max_element(pairs, {}, [](const Pair& pair) {
    const bool is_clear =
        pair.ratio.verdict == Verdict::faster || pair.ratio.verdict == Verdict::slower;
    return std::pair{is_clear, std::abs(std::log(pair.ratio.estimate.value))};
  });
}

/// As "is 3 times as fast (2.9 to 3.1) through CUDA and 15 (14 to 16) through OpenCL".
std::string gains_words(const Results& results, const std::vector<Pair>& pairs) {
  constexpr std::string_view repeated = " times as fast";
  const bool all_gain = std::ranges::all_of(pairs, gains);
  std::vector<std::string> clauses;
  for (const auto& pair : pairs) {
    auto words = factor_words(pair.ratio);
    if (all_gain && !clauses.empty()) {
      words = words.erase(words.find(repeated), repeated.size()).substr(words.find(' ') + 1);
    }
    clauses.push_back(words + " through " + short_name(results, pair.row->device));
  }
  return listed(clauses, 4);
}

void add_other_drivers(Findings& findings, const Results& results, const Experiment& context) {
  const Remedy all_drivers{"driver-cache", "all-drivers", "", "context", "driver-start"};
  for (const auto& pair : pairs_for(all_drivers, timed(context.rows))) {
    findings.push_back(finding(
        "Other drivers",
        fmt::format("To start {}, {}", short_name(results, pair.row->device),
                    gap_words(pair, "loading every installed driver", "loading its own", true))));
  }
}

void add_contrast(Findings& findings, const Results& results,
                  const std::vector<Experiment>& experiments, Contrast contrast,
                  const char* topic) {
  std::vector<Pair> pairs;
  std::map<const Record*, const Problem*> problem_of;
  for (const auto& experiment : experiments) {
    // The variants of `bench` have remedies of their own.
    if (experiment.rows.front()->parameters.contains("variant") && contrast != Contrast::library) {
      continue;
    }
    auto problems = experiment.by_size();
    if (contrast != Contrast::build && !problems.empty()) problems = {problems.back()};
    for (const auto* problem : problems) {
      auto rows = timed(problem->rows);
      if (contrast != Contrast::threads) rows = on_main_devices(results, rows);
      if (contrast != Contrast::build) rows = preferring(rows, is_steady);
      for (const auto& pair : pairs_of(rows, contrast)) {
        pairs.push_back(pair);
        problem_of[pair.row] = problem;
      }
    }
  }
  if (pairs.empty()) return;
  const auto crosses_devices = [](const Pair& pair) {
    return pair.row->device != pair.other->device;
  };
  if (contrast == Contrast::library && !std::ranges::all_of(pairs, crosses_devices)) {
    std::erase_if(pairs, crosses_devices);
  }
  const auto& pair = widest(pairs);
  const auto name_of = [&](const Record& row) {
    const auto remedy = parameter(row, "remedy");
    auto name = remedy.empty() ? full_name(row) : fmt::format("{} ({})", row.device, remedy);
    if (contrast != Contrast::build) return name;
    return name + (parameter(row, "build") == "ahead" ? " built ahead" : " from source");
  };
  findings.push_back(finding(
      topic, fmt::format("For {} in {}, {}", problem_of[pair.row]->title, pair.row->scenario,
                         gap_words(pair, name_of(*pair.row), name_of(*pair.other), true))));
}

/// The quickest row of a GPU, or else of any device, against the CPU backend's quickest.
std::optional<Pair> offload_pair(const Results& results, const Problem& problem,
                                 const std::string& scenario) {
  const auto rows = timed(problem.rows);
  const auto devices = only(in_scenario(rows, scenario), std::not_fn(on_host));
  auto hosts = only(in_scenario(rows, scenario), on_host);
  // The host's data are always resident.
  if (hosts.empty() && scenario == "resident") hosts = only(in_scenario(rows, "warm"), on_host);
  if (devices.empty() || hosts.empty()) return std::nullopt;
  return pair_of(quickest(on_main_devices(results, devices)), quickest(hosts));
}

/// From which of several sizes on offloading pays, if it does at the largest.
std::string break_even(const Results& results, const std::vector<const Problem*>& problems,
                       const std::string& scenario) {
  const Problem* least = nullptr;
  std::size_t sizes = 0;
  for (const auto* problem : std::vector(problems.rbegin(), problems.rend())) {
    const auto pair = offload_pair(results, *problem, scenario);
    if (!pair) continue;
    ++sizes;
    if (!gains(*pair)) {
      if (least == nullptr) return {};
      return fmt::format(" In {}, it pays from {} on, and {} at {}.", scenario, least->size,
                         pair->ratio.verdict == Verdict::unclear ? "may not" : "not",
                         problem->size);
    }
    least = problem;
  }
  return sizes < 2 ? "" : fmt::format(" In {}, it pays at {} already.", scenario, least->size);
}

}  // namespace

void add_contrasts(Findings& findings, const Results& results,
                   const std::vector<Experiment>& experiments) {
  for (const auto& experiment : experiments) {
    if (experiment.name == "context") add_other_drivers(findings, results, experiment);
  }
  add_contrast(findings, results, experiments, Contrast::build, "Two builds");
  add_contrast(findings, results, experiments, Contrast::library, "Libraries");
  add_contrast(findings, results, experiments, Contrast::scheme, "Methods");
  add_contrast(findings, results, experiments, Contrast::memory, "Host memory");
  add_contrast(findings, results, experiments, Contrast::threads, "Cores");
}

void add_remedies(Findings& findings, const Results& results,
                  const std::vector<Experiment>& experiments) {
  std::multimap<double, std::string> by_gain;
  for (const auto& remedy : remedies) {
    std::map<double, std::string> cases;
    for (const auto& experiment : experiments) {
      if (remedy.experiment != nullptr && experiment.name != remedy.experiment) continue;
      auto problems = experiment.by_size();
      if (remedy.experiment != nullptr && !problems.empty()) problems = {problems.back()};
      for (const auto* problem : problems) {
        const auto pairs = pairs_for(remedy, on_main_devices(results, timed(problem->rows)));
        std::optional<double> rank;
        for (const auto& pair : pairs) {
          if (!gains(pair)) continue;
          // The variants of `bench` change unlike operations, so the time saved ranks them.
          const double own = remedy.experiment == nullptr
                                 ? pair.ratio.estimate.value
                                 : pair.row->wall_ms.value - pair.other->wall_ms.value;
          rank = std::min(own, rank.value_or(own));
        }
        if (!rank) continue;
        auto text = fmt::format(fmt::runtime(remedy.words), problem->title, problem->size) + ' ' +
                    gains_words(results, pairs);
        if (remedy.experiment != nullptr) text += ", which saves up to " + duration_text(-*rank);
        cases[*rank] = text;
      }
    }
    if (!cases.empty()) by_gain.insert(*cases.begin());
  }
  const char* topic = "Biggest gain";
  for (const auto& each : by_gain) {
    findings.push_back(finding(std::exchange(topic, "Other gains"), each.second));
  }
}

void add_offloading(Findings& findings, const Results& results, const Experiment& experiment) {
  const auto problems = experiment.by_size();
  const bool is_transform = experiment.name == "fft" && experiment.has_steps;
  if (problems.empty()) return;
  std::string text;
  std::string sizes;
  std::string last_device;
  for (const auto& scenario : is_transform ? Key{"single"} : Key{"warm", "resident"}) {
    const auto pair = offload_pair(results, *problems.back(), scenario);
    if (!pair) continue;
    const bool repeats = std::exchange(last_device, pair->row->device) == pair->row->device;
    if (text.empty()) sizes = break_even(results, problems, scenario);
    text += fmt::format("{}{}{} in {}", text.empty() ? "" : ", and ",
                        repeats ? "" : short_name(results, last_device) + ' ',
                        factor_words(pair->ratio), scenario);
    if (parameter(*pair->row, "memory") == "pinned") text += " with pinned arrays";
  }
  if (text.empty()) return;
  findings.push_back(finding(
      "Offloading",
      fmt::format("For {} against {}, {}{}.{}", problems.back()->title, short_name(results, "cpu"),
                  text, is_transform ? " precision, with no copies" : "", sizes)));
}

void add_best_settings(Findings& findings, const Results& results, const Experiment& experiment) {
  const auto problems = experiment.by_size();
  if (problems.empty()) return;
  for (const auto& [best, rivals, close] : best_of(preferring(problems.back()->rows, is_steady))) {
    if (rivals.size() < 2) continue;
    const auto& worst = **std::ranges::max_element(
        rivals, {}, [](const Record* row) { return row->wall_ms.value; });
    auto text = fmt::format(
        "For {} in {}, {} is quickest with {}, at {}. The slowest of {} {}", problems.back()->title,
        best->scenario, short_name(results, best->device), parameter(*best, "setting"),
        time_words(*best), rivals.size(), factor_words(pair_of(worst, *best).ratio));
    if (!close.empty()) text += ". Not clearly slower: " + listed(close, 4);
    findings.push_back(finding("Best setting", text));
  }
}

void add_best_pairs(Findings& findings, const Results& results, const Experiment& experiment) {
  for (const auto* problem : experiment.by_size()) {
    const auto pairs = best_pairs_of(preferring(problem->rows, is_steady));
    // An API's name is enough, unless several cards have such a pair.
    const bool has_one_card = std::ranges::all_of(
        pairs, [&](const Pair& pair) { return pair.row->device == pairs.front().row->device; });
    const auto name_of = [&](const Record& row) {
      return has_one_card ? api_label(device_of(results, row.device).backend) : row.device;
    };
    for (const auto& pair : pairs) {
      const auto& [row, other, ratio] = pair;
      findings.push_back(finding(
          "Best of each", fmt::format("For {} in {}, with {} on {} and {} on {}, {}{}",
                                      problem->title, row->scenario, parameter(*other, "setting"),
                                      name_of(*other), parameter(*row, "setting"), name_of(*row),
                                      gap_words(pair, name_of(*row), name_of(*other), false),
                                      flags_remark(results, pair))));
    }
  }
}

void add_energy(Findings& findings, const Experiment& experiment) {
  const auto problems = experiment.by_size();
  if (problems.empty()) return;
  const auto asked =
      only(timed(problems.back()->rows), [](const Record& row) { return row.energy.has_value(); });
  const auto metered = only(asked, [](const Record& row) { return row.energy->joules > 0.0; });
  if (metered.empty() && !asked.empty()) {
    const auto text = finding("Energy", "Not measured: " + asked.back()->energy->reason);
    if (std::ranges::count(findings, text) == 0) findings.push_back(text);
  }
  const auto joules = [](const Record* row) { return *row->energy->joules; };
  for (const auto& rows : grouped(preferring(metered, is_steady), &Record::scenario)) {
    const auto* best = *std::ranges::min_element(rows, {}, joules);
    auto text = fmt::format(
        "For {} in {}, {} takes the least energy of the metered rows, {} mJ a call",
        problems.back()->title, best->scenario, full_name(*best), number_text(1000 * joules(best)));
    std::vector<std::string> close;
    for (const auto* row : rows) {
      if (row != best && joules(row) < 1.02 * joules(best)) close.push_back(full_name(*row));
    }
    if (!close.empty()) text += ", with " + listed(close, 4) + " within 2%";
    if (const auto& gain = best->energy->gain; gain && gain->efficiency) {
      text += fmt::format("; {} takes {}{} times as much", gain->against,
                          gain->estimate ? "an estimated " : "", number_text(*gain->efficiency));
    }
    findings.push_back(finding("Energy", text));
  }
}

}  // namespace crosskern::report
