#include "compare/results/energy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/results/rows.hpp"

namespace crosskern::report {
namespace {

Gain gain_of(const Record& gpu, const Record& cpu) {
  Gain gain{cpu.contender, cpu.wall_ms.value / gpu.wall_ms.value};
  const auto& own = *gpu.energy;
  const auto& cpu_joules = cpu.energy->host_joules;
  if (!own.joules) {
    gain.reason = "the GPU's energy was not measured";
  } else if (!cpu_joules) {
    gain.reason = "the CPU's energy was not measured; --host-watts gives an estimate";
  } else {
    gain.efficiency = *cpu_joules / *own.joules;
    if (own.host_joules) gain.efficiency_with_host = *cpu_joules / (*own.joules + *own.host_joules);
    gain.estimate = cpu.energy->host_estimate;
  }
  return gain;
}

/// A remark is said once, with the rows that it concerns.
struct Remark {
  std::string lead;
  std::string rest;
  Rows rows{};
};

/// Names devices where a remark holds for all of their rows, since that is shorter.
std::string sentence_of(const Remark& remark, const Rows& metered) {
  const auto on_its_devices = only(metered, [&](const Record& row) {
    return any(remark.rows, [&](const Record& own) { return own.device == row.device; });
  });
  const auto member = on_its_devices == remark.rows ? &Record::device : &Record::contender;
  std::string names;
  for (const auto& group : grouped(remark.rows, member)) {
    names += (names.empty() ? "" : ", ") + group.front()->*member;
  }
  return fmt::format("{} {}: {}.", remark.lead, names, remark.rest);
}

}  // namespace

void add_gains(std::span<Record> records) {
  Rows on_cpu;
  for (const auto& record : records) {
    if (record.ok() && record.energy && record.energy->on_cpu) on_cpu.push_back(&record);
  }
  for (auto& record : records) {
    auto& energy = record.energy;
    if (!record.ok() || !energy || energy->on_cpu) continue;
    energy->gain = on_cpu.empty() ? Gain{.reason = "no row ran on a CPU; add --device cpu"}
                                  : gain_of(record, quickest(on_cpu));
  }
}

std::vector<std::string> energy_remarks(const std::vector<const Record*>& records) {
  const auto metered = only(records, [](const Record& row) { return row.energy.has_value(); });
  std::vector<Remark> remarks;
  for (const auto* row : metered) {
    const auto add = [&](const std::string& lead, const std::string& rest) {
      auto known = std::ranges::find_if(
          remarks, [&](const Remark& each) { return each.lead == lead && each.rest == rest; });
      if (known == remarks.end()) known = remarks.insert(known, {lead, rest});
      known->rows.push_back(row);
    };
    const auto& energy = *row->energy;
    if (!energy.joules) {
      add("Energy not measured on", energy.reason);
      continue;
    }
    add("Meter of", energy.meter);
    if (energy.gain && !energy.gain->efficiency) {
      add("Efficiency not measured on", energy.gain->reason);
    }
    std::string causes;
    for (const auto& cause : energy.throttling) causes += (causes.empty() ? "" : ", ") + cause;
    if (!causes.empty()) add("Clocks throttled on", causes);
    if (energy.integrated_joules &&
        std::abs(*energy.integrated_joules / *energy.joules - 1) > 0.1) {
      add("Distrust the energy of", "the counter and integrated power differ by more than 10%");
    }
  }
  std::vector<std::string> sentences;
  sentences.reserve(remarks.size());
  for (const auto& remark : remarks) sentences.push_back(sentence_of(remark, metered));
  return sentences;
}

}  // namespace crosskern::report
