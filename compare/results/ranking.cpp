#include "compare/results/ranking.hpp"

namespace crosskern::report {

bool is_sweep(const Rows& rows) {
  return any(rows, [&](const Record& row) {
    return parameter(row, "setting") != parameter(*rows.front(), "setting");
  });
}

std::vector<Best> best_of(const Rows& rows) {
  const auto has_setting = [](const Record& row) { return row.parameters.contains("setting"); };
  const auto contest = [](const Record& row) {
    return Key{row.experiment, row.scenario, row.device, parameter(row, "size")};
  };
  std::vector<Best> all;
  for (const auto& rivals : grouped(only(timed(rows), has_setting), contest)) {
    auto& best = all.emplace_back(Best{&quickest(rivals), rivals});
    for (const auto* row : rivals) {
      if (row != best.record && pair_of(*row, *best.record).ratio.verdict != Verdict::slower) {
        best.close.push_back(parameter(*row, "setting"));
      }
    }
  }
  return all;
}

}  // namespace crosskern::report
