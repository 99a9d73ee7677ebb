#include "compare/results/energy.hpp"

#include <nlohmann/json.hpp>

#include "compare/results/record.hpp"

namespace crosskern::bench {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json{}; }
Json or_null(const std::optional<Milliseconds>& time) {
  return time ? Json(time->count()) : Json{};
}
Json or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }

/// A device's wall time and energy.
struct Side {
  const Record* record;
  const Energy* energy;
};

Gain gain_of(const Side& gpu, const Side& cpu) {
  Gain gain{cpu.record->contender, cpu.record->wall_ms.value / gpu.record->wall_ms.value};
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

}  // namespace

void add_gains(std::vector<Record>& records) {
  Side cpu{};
  for (const auto& record : records) {
    const auto& energy = record.energy;
    if (!record.ok() || !energy || !energy->on_cpu) continue;
    if (cpu.record == nullptr || record.wall_ms.value < cpu.record->wall_ms.value) {
      cpu = {&record, &*energy};
    }
  }
  for (auto& record : records) {
    auto& energy = record.energy;
    if (!record.ok() || !energy || energy->on_cpu) continue;
    energy->gain = cpu.record == nullptr ? Gain{.reason = "no row ran on a CPU; add --device cpu"}
                                         : gain_of({&record, &*energy}, cpu);
  }
}

void add_energy(Json& result, const Energy& energy) {
  result["joules"] = or_null(energy.joules);
  auto& json = result["energy"] = {{"reason", or_null(energy.reason)},
                                   {"meter", or_null(energy.meter)},
                                   {"counter_joules", or_null(energy.counter_joules)},
                                   {"integrated_joules", or_null(energy.integrated_joules)},
                                   {"mean_watts", or_null(energy.mean_watts)},
                                   {"peak_watts", or_null(energy.peak_watts)},
                                   {"idle_watts", or_null(energy.idle_watts)},
                                   {"period_ms", or_null(energy.period)},
                                   {"throttling", energy.throttling},
                                   {"calls", energy.calls},
                                   {"call_ms", or_null(energy.call)},
                                   {"host_joules", or_null(energy.host_joules)},
                                   {"host_estimate", energy.host_estimate}};
  if (const auto& gain = energy.gain) {
    json["gain"] = {{"against", or_null(gain->against)},
                    {"speedup", or_null(gain->speedup)},
                    {"efficiency", or_null(gain->efficiency)},
                    {"efficiency_with_host", or_null(gain->efficiency_with_host)},
                    {"estimate", gain->estimate},
                    {"reason", or_null(gain->reason)}};
  }
}

}  // namespace crosskern::bench
