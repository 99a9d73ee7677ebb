#include "compare/results/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compare/results/table.hpp"

namespace crosskern::user {
namespace {

bool are_rivals(const bench::Record& a, const bench::Record& b) {
  return a.scenario == b.scenario && a.device == b.device &&
         (!a.parameters.contains("size") || a.parameters.at("size") == b.parameters.at("size"));
}

}  // namespace

const std::string& setting_of(const bench::Record& record) {
  return std::get<std::string>(record.parameters.at("setting"));
}

std::vector<Best> best_of(const std::vector<bench::Record>& records) {
  std::vector<Best> all;
  for (const auto& record : records) {
    if (!record.ok()) continue;
    const auto known = std::ranges::find_if(
        all, [&](const Best& best) { return are_rivals(*best.record, record); });
    if (known == all.end()) {
      all.push_back({&record});
    } else if (record.wall_ms.value < known->record->wall_ms.value) {
      known->record = &record;
    }
  }
  for (auto& [best, close] : all) {
    for (const auto& record : records) {
      if (record.ok() && &record != best && are_rivals(*best, record) &&
          bench::verdict(bench::estimate_ratio(record.samples_ms, best->samples_ms)) !=
              bench::Verdict::slower) {
        close.push_back(setting_of(record));
      }
    }
  }
  return all;
}

std::vector<std::string> sweep_table(const std::vector<bench::Record>& records) {
  const auto best = best_of(records);
  std::vector<bench::Cells> table{
      {"setting", "device", "wall, ms", "device, ms", "over best", "of a copy"}};
  for (const auto& record : records) {
    auto& cells = table.emplace_back(bench::Cells{setting_of(record), record.device});
    if (!record.ok()) {
      cells.emplace_back(name(record.outcome));
      continue;
    }
    const auto& own = *std::ranges::find_if(
        best, [&](const Best& each) { return are_rivals(*each.record, record); });
    cells.push_back(bench::figures(record.wall_ms.value));
    cells.push_back(record.profile ? bench::figures(record.profile->device[Phase::execute].count())
                                   : "-");
    cells.push_back(fmt::format("{:.2f}", record.wall_ms.value / own.record->wall_ms.value));
    cells.push_back(record.gb_s && record.ceiling_gb_s
                        ? fmt::format("{:.0f}%", 100 * *record.gb_s / *record.ceiling_gb_s)
                        : "-");
  }
  return bench::align(table, 2);
}

}  // namespace crosskern::user
