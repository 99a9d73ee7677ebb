// Energy as tables and in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compare/results/energy.hpp"
#include "compare/results/record.hpp"
#include "compare/results/table.hpp"

namespace crosskern::bench {
namespace {

constexpr const char* not_measured = "not measured";

std::string cell(const std::optional<double>& value, double scale = 1) {
  return value ? figures(*value * scale) : "-";
}

std::string marked(const std::optional<double>& value, bool estimate, double scale = 1) {
  if (!value) return not_measured;
  return (estimate ? "est. " : "") + figures(*value * scale);
}

Cells energy_row(const Record& record, const Energy& energy) {
  const auto call = energy.call ? figures(energy.call->count()) : "-";
  if (!energy.joules) {
    return {record.contender, call,
            marked(energy.on_cpu ? energy.host_joules : std::nullopt, energy.host_estimate, 1000)};
  }
  return {record.contender,          call,
          cell(energy.joules, 1000), cell(energy.integrated_joules, 1000),
          cell(energy.mean_watts),   cell(energy.peak_watts),
          cell(energy.idle_watts)};
}

/// A remark is said once, with the rows that it concerns.
class Remarks {
 public:
  void add(const Record& record, std::string lead, std::string rest) {
    auto known = std::find_if(remarks_.begin(), remarks_.end(), [&](const Remark& remark) {
      return remark.lead == lead && remark.rest == rest;
    });
    if (known == remarks_.end()) known = remarks_.insert(known, {std::move(lead), std::move(rest)});
    known->rows.push_back(record.contender);
    auto& devices = known->devices;
    if (devices.empty() || devices.back() != record.device) devices.push_back(record.device);
  }

  /// Names devices where a remark holds for all of their rows, since that is shorter.
  [[nodiscard]] std::vector<std::string> sentences(const std::vector<Record>& records) const {
    std::vector<std::string> lines;
    for (const auto& remark : remarks_) {
      const auto& devices = remark.devices;
      const auto rows = std::count_if(records.begin(), records.end(), [&](const Record& record) {
        return record.energy && std::count(devices.begin(), devices.end(), record.device) > 0;
      });
      const auto& names = std::cmp_equal(rows, remark.rows.size()) ? devices : remark.rows;
      lines.push_back(fmt::format("{} {}: {}.", remark.lead, fmt::join(names, ", "), remark.rest));
    }
    return lines;
  }

 private:
  struct Remark {
    std::string lead;
    std::string rest;
    std::vector<std::string> rows{};
    std::vector<std::string> devices{};
  };
  std::vector<Remark> remarks_;
};

}  // namespace

std::vector<std::string> energy_table(const std::vector<Record>& records) {
  std::vector<Cells> rows{
      {"energy of a call", "ms", " mJ", " integrated mJ", " mean W", " peak W", " idle W"}};
  bool looped = false;
  for (const auto& record : records) {
    if (!record.energy) continue;
    looped = looped || record.energy->call;
    rows.push_back(energy_row(record, *record.energy));
  }
  return looped ? align(rows) : std::vector<std::string>{};
}

std::vector<std::string> gain_table(const std::vector<Record>& records) {
  std::vector<Cells> rows;
  for (const auto& record : records) {
    if (!record.energy || !record.energy->gain || !record.energy->gain->speedup) continue;
    const auto& gain = *record.energy->gain;
    if (rows.empty()) {
      rows.push_back(
          {"against " + gain.against, " speed-up", " energy efficiency", "  with the host"});
    }
    rows.push_back({record.contender, cell(gain.speedup), marked(gain.efficiency, gain.estimate),
                    marked(gain.efficiency_with_host, gain.estimate)});
  }
  return align(rows);
}

std::vector<std::string> energy_findings(const std::vector<Record>& records) {
  Remarks remarks;
  for (const auto& record : records) {
    if (!record.energy) continue;
    const auto& energy = *record.energy;
    if (!energy.joules) {
      remarks.add(record, "Energy not measured on", energy.reason);
      continue;
    }
    remarks.add(record, "Meter of", energy.meter);
    if (energy.gain && !energy.gain->efficiency) {
      remarks.add(record, "Efficiency not measured on", energy.gain->reason);
    }
    if (!energy.throttling.empty()) {
      remarks.add(record, "Clocks throttled on",
                  fmt::format("{}", fmt::join(energy.throttling, ", ")));
    }
    if (energy.integrated_joules &&
        std::abs(*energy.integrated_joules / *energy.joules - 1) > 0.1) {
      remarks.add(record, "Distrust the energy of",
                  "the counter and integrated power differ by more than 10%");
    }
  }
  return remarks.sentences(records);
}

}  // namespace crosskern::bench
