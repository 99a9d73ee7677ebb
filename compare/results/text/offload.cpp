#include "compare/results/text/offload.hpp"

#include "compare/results/table.hpp"

namespace crosskern::bench {

void add_offload(const std::vector<Contender>& contenders, std::vector<Record>& records) {
  const auto on_host = [&](std::size_t row) {
    return contenders[row].device.dialect == Dialect::host;
  };
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (on_host(row) || !records[row].ok()) continue;
    for (std::size_t cpu = 0; cpu < records.size(); ++cpu) {
      if (!on_host(cpu) || !records[cpu].ok()) continue;
      records[row].offload.push_back(
          {records[cpu].contender, Contrast::device,
           estimate_ratio(records[row].samples_ms, records[cpu].samples_ms)});
    }
  }
}

std::vector<std::string> offload_table(const std::vector<Record>& records) {
  std::vector<Cells> rows;
  for (const auto& record : records) {
    if (record.offload.empty()) continue;
    Cells heading{"speed-up over"};
    Cells cells{record.contender};
    for (const auto& ratio : record.offload) {
      heading.insert(heading.end(), {ratio.against, "verdict"});
      const double speedup = 1 / ratio.estimate.value;
      cells.insert(cells.end(), {speedup < 0.001 ? "<.001" : five_figures(speedup),
                                 name(verdict(ratio.estimate))});
    }
    if (rows.empty()) rows.push_back(heading);
    rows.push_back(cells);
  }
  return rows.empty() ? std::vector<std::string>{} : align(rows);
}

}  // namespace crosskern::bench
