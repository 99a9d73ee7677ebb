#include "compare/results/text/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "compare/results/findings/parts.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/text/tables.hpp"

namespace crosskern::report {
namespace {

/// One scenario of a problem.
struct Section {
  const Problem* problem;
  Rows rows;
};

/// The pair that the finding on these rows is about, or else each main device's quickest row.
Rows main_rows(const Results& results, const Rows& rows, bool with_host) {
  Rows kept;
  auto pairs = pairs_of(rows, Contrast::api);
  if (pairs.empty()) pairs = pairs_of(rows, Contrast::driver);
  if (pairs.empty()) {
    for (const auto& own : grouped(on_main_devices(results, timed(rows)), &Record::device)) {
      kept.push_back(&quickest(own));
    }
  } else {
    kept = {quickest(pairs).row, quickest(pairs).other};
  }
  const auto hosts = only(timed(rows), on_host);
  if (with_host && !hosts.empty()) kept.push_back(&quickest(hosts));
  return only(rows, [&](const Record& row) { return std::ranges::count(kept, &row) > 0; });
}

/// One table, with a heading for each problem. It has no ratios, since a baseline may be left out.
std::string phases_text(const std::vector<Section>& sections) {
  std::size_t scenario_width = 0;
  for (const auto& section : sections) {
    for (const auto* row : section.rows)
      scenario_width = std::max(scenario_width, row->scenario.size());
  }
  Table table;
  const Problem* last = nullptr;
  for (const auto& [problem, rows] : sections) {
    auto own = phase_table(rows);
    const auto columns = own.heading.size() - 2;
    if (!rows.empty() && std::exchange(last, problem) != problem) {
      own.heading.front() = problem->title + ", ms";
      table.rows.emplace_back(own.heading.begin(), own.heading.end()).resize(columns);
    }
    for (std::size_t at = 0; at < rows.size(); ++at) {
      auto& row = table.rows.emplace_back(own.rows[at]);
      row.resize(columns);
      row.front() = fmt::format("  {:<{}} {}", at == 0 ? rows[at]->scenario : "", scenario_width,
                                rows[at]->contender);
    }
  }
  if (table.rows.empty()) return {};
  return '\n' + to_text(table) + '\n' +
         folded("",
                "cold is a new process with the caches off, and cached is one with them filled. "
                "per-call sets up in every call, warm keeps programs and buffers, and resident "
                "keeps the data on the device too.");
}

/// The times that the findings of `bench` compare.
std::string costs_text(const std::vector<Cost>& costs) {
  Rows all;
  for (const auto& cost : costs) all.insert(all.end(), cost.rows.begin(), cost.rows.end());
  Table table{{"median wall time"}};
  for (const auto& own : grouped(all, &Record::device))
    table.heading.push_back(own.front()->device);
  for (const auto& cost : costs) {
    std::map<std::string, Cell> cells{{table.heading.front(), cost.subject}};
    const auto pairs = pairs_of(cost.rows, Contrast::api);
    for (const auto& own : grouped(cost.rows, &Record::device)) {
      const auto compared = preferring(own, [&](const Record& row) {
        return !pairs.empty() && (&row == quickest(pairs).row || &row == quickest(pairs).other);
      });
      cells[own.front()->device] = "  " + duration_text(quickest(compared).wall_ms.value);
    }
    table.add(cells);
  }
  return costs.empty() ? "" : '\n' + to_text(table) + '\n';
}

/// As many sections as fit, in their order. The findings open with large repeated calls, so those
/// have the first claim. The first problem's set-up stands for that of the others.
std::vector<Section> sections_that_fit(
    const std::vector<Section>& all, std::size_t room,
    const std::function<bool(const std::vector<Section>&)>& fits) {
  std::vector<std::size_t> ranked(all.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater{}, [&](std::size_t at) {
    const auto repeated = only(all[at].rows, is_steady);
    return std::array{any(repeated, is_large_call), all[at].problem == all.front().problem,
                      !repeated.empty()};
  });
  ranked.resize(std::min(ranked.size(), room + 1));  // A section takes a line at least.
  for (;; ranked.pop_back()) {
    std::vector<Section> kept;
    for (const auto at : std::set(ranked.begin(), ranked.end())) kept.push_back(all[at]);
    if (kept.size() <= 1 || fits(kept)) return kept;
  }
}

}  // namespace

std::string summary_text(const Results& results, const std::vector<Experiment>& experiments,
                         std::size_t room) {
  std::vector<Experiment> stepped;
  std::vector<Section> all;
  for (const auto& experiment : experiments) {
    if (experiment.has_steps) {
      stepped.push_back(experiment);
      continue;
    }
    for (const auto& problem : experiment.problems) {
      for (const auto& rows : grouped(problem.rows, &Record::scenario))
        all.push_back({&problem, rows});
    }
  }
  const auto costs = costs_text(costs_of(stepped));
  const auto text_of = [&](const std::vector<Section>& sections) {
    return costs + phases_text(sections) +
           "Each time is of a checked result, and each bound is a 95% interval. --details prints "
           "every row.\n";
  };
  const auto fits = [&](const std::vector<Section>& sections) {
    return std::cmp_less_equal(std::ranges::count(text_of(sections), '\n'), room);
  };
  auto shown = all;
  for (const bool with_host : {true, false}) {
    if (fits(shown)) break;
    for (std::size_t at = 0; at < all.size(); ++at) {
      shown[at].rows = main_rows(results, all[at].rows, with_host);
    }
  }
  return text_of(sections_that_fit(shown, room, fits));
}

}  // namespace crosskern::report
