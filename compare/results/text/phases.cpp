#include "compare/results/text/phases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "compare/results/table.hpp"

namespace crosskern::bench {
namespace {

std::string milliseconds(Milliseconds time) { return five_figures(std::max(0.0, time.count())); }

/// The interval's reach, or the number of samples where they are too few for one.
std::string spread_of(const Record& record) {
  if (const auto spread = record.wall_ms.spread()) {
    const double percent = 100 * *spread;
    if (percent > 999) return ">999%";
    return fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
  }
  std::size_t samples = 0;
  for (const auto& turn : record.samples_ms) samples += turn.size();
  return fmt::format("n={}", samples);
}

std::string ratio_figures(double ratio) { return ratio < 0.001 ? "<.001" : five_figures(ratio); }

Cells phase_row(const Record& record) {
  if (!record.ok()) return {record.contender};
  const auto& median = record.median;
  const auto& phases = record.serial ? record.serial->phases : median.phases;
  Cells cells{record.contender, milliseconds(phases.context)};
  for (const auto phase : all_phases) cells.push_back(milliseconds(phases.host[phase]));
  cells.insert(cells.end(), {record.serial ? "overlap" : milliseconds(median.other()),
                             milliseconds(median.wall), spread_of(record)});
  if (record.ratios.empty()) {
    cells.emplace_back("1");
  } else {
    const auto& ratio = record.ratios.front().estimate;
    cells.insert(cells.end(), {ratio_figures(ratio.value), name(verdict(ratio))});
  }
  return cells;
}

struct Dominance {
  std::string part;
  std::vector<std::string> contenders{};
  std::vector<double> percents{};
};

std::string describe(const Dominance& group, std::size_t rows) {
  const auto count = group.contenders.size();
  auto where = fmt::format("{}", fmt::join(group.contenders, " and "));
  if (count > 2) where = fmt::format("{} of the {} rows", count, rows);
  if (count > 1 && count == rows) where = "every row";
  const auto [least, most] = std::minmax_element(group.percents.begin(), group.percents.end());
  const auto low = fmt::format("{:.0f}", *least);
  const auto high = fmt::format("{:.0f}", *most);
  return fmt::format("{} dominates {} ({}%)", group.part, where,
                     low == high ? low : low + " to " + high);
}

std::string dominant_phases(const std::vector<const Record*>& records, std::size_t rows) {
  std::vector<Dominance> groups;
  for (const auto* record : records) {
    const auto& median = record->median;
    auto largest = std::max(std::pair{median.phases.context, std::string{"context"}},
                            std::pair{median.other(), std::string{"other"}});
    for (const auto phase : all_phases) {
      largest = std::max(largest, {median.phases.host[phase], name(phase)});
    }
    auto group = std::find_if(groups.begin(), groups.end(),
                              [&](const auto& each) { return each.part == largest.second; });
    if (group == groups.end()) group = groups.insert(group, {largest.second});
    group->contenders.push_back(record->contender);
    group->percents.push_back(100 * largest.first / median.wall);
  }
  std::vector<std::string> clauses;
  clauses.reserve(groups.size());
  for (const auto& group : groups) clauses.push_back(describe(group, rows));
  return fmt::format("Of the wall time, {}.", fmt::join(clauses, "; "));
}

std::string overlaps(const std::vector<const Record*>& records) {
  std::vector<std::string> clauses;
  for (const auto* record : records) {
    if (!record->serial) continue;
    clauses.push_back(
        fmt::format("{} ms for {}", milliseconds(record->serial->wall), record->contender));
  }
  return fmt::format(
      "Where phases overlap, they are the busy times of a separate call that waits between them, "
      "and do not add up to the wall time. That call takes {}.",
      fmt::join(clauses, ", "));
}

std::string describe(const Record& record, const Ratio& ratio) {
  const auto& estimate = ratio.estimate;
  const auto interval = estimate.interval
                            ? fmt::format("{} to {}", ratio_figures(estimate.interval->low),
                                          ratio_figures(estimate.interval->high))
                            : "few samples";
  return fmt::format("{}: {} takes {} of the time of {} ({}): {}.",
                     ratio.contrast == Contrast::api ? "APIs" : "Schemes", record.contender,
                     ratio_figures(estimate.value), ratio.against, interval,
                     name(verdict(estimate)));
}

}  // namespace

std::vector<std::string> phase_table(const std::vector<Record>& records) {
  Cells heading{"ms", "context"};
  for (const auto phase : all_phases) heading.emplace_back(name(phase));
  heading.insert(heading.end(), {"other", "wall", "+-", "ratio", "verdict"});
  std::vector<Cells> rows{heading};
  for (const auto& record : records) rows.push_back(phase_row(record));

  auto lines = align(rows);
  const auto first_column = lines.front().find("context");
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (records[row].ok()) continue;
    lines[row + 1].resize(first_column, ' ');
    lines[row + 1] += name(records[row].outcome);
  }
  return lines;
}

std::vector<std::string> kernel_table(const std::vector<Record>& records) {
  std::vector<Cells> rows{{"device time", "kernel", "us"}};
  for (const auto& record : records) {
    if (!record.profile) continue;
    auto label = record.contender;
    for (const auto& [kernel, time] : record.profile->kernels) {
      rows.push_back(
          {std::exchange(label, ""), kernel, fmt::format("{:.1f}", 1000 * time.count())});
    }
  }
  return rows.size() == 1 ? std::vector<std::string>{} : align(rows, 2);
}

std::vector<std::string> findings(const std::vector<Record>& records) {
  std::vector<std::string> sentences;
  std::vector<const Record*> timed;
  for (const auto& record : records) {
    if (record.ok()) {
      timed.push_back(&record);
    } else {
      sentences.push_back(fmt::format("{}: {}", record.contender, record.reason));
    }
  }

  auto phased = timed;
  std::erase_if(phased, [](const auto* record) { return record->serial.has_value(); });
  if (phased.size() < timed.size()) sentences.push_back(overlaps(timed));
  if (!phased.empty()) sentences.push_back(dominant_phases(phased, timed.size()));
  for (const auto* record : timed) {
    for (const auto& ratio : record->ratios) {
      if (ratio.contrast == Contrast::api || ratio.contrast == Contrast::scheme) {
        sentences.push_back(describe(*record, ratio));
      }
    }
  }
  return sentences;
}

std::vector<std::string> error_table(const std::vector<Record>& records) {
  std::vector<const Record*> worst;
  for (const auto& record : records) {
    if (!record.max_error) continue;
    const auto known = std::find_if(worst.begin(), worst.end(), [&](const auto* each) {
      return each->contender == record.contender;
    });
    if (known == worst.end()) {
      worst.push_back(&record);
    } else if ((*known)->ok() && (!record.ok() || record.max_error > (*known)->max_error)) {
      *known = &record;
    }
  }
  std::vector<Cells> rows;
  rows.reserve(worst.size());
  for (const auto* record : worst) {
    rows.push_back({record->contender, fmt::format("{:.1e}", *record->max_error),
                    record->ok() ? "right" : "WRONG"});
  }
  return align(rows);
}

}  // namespace crosskern::bench
