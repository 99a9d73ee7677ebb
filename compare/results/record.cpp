#include "compare/results/record.hpp"

#include <nlohmann/json.hpp>

#include "compare/results/system.hpp"

namespace crosskern::bench {
namespace {

using Json = nlohmann::ordered_json;

Json interval_of(const Estimate& estimate) {
  if (!estimate.interval) return nullptr;
  return {estimate.interval->low, estimate.interval->high};
}

Json describe(const Ratio& ratio) {
  return {{"against", ratio.against},
          {"contrast", contrast_names.at(static_cast<std::size_t>(ratio.contrast))},
          {"ratio", ratio.estimate.value},
          {"interval", interval_of(ratio.estimate)},
          {"verdict", name(verdict(ratio.estimate))}};
}

void add_times(Json& json, const Record& record) {
  json["wall_ms"] = record.wall_ms.value;
  json["interval_ms"] = interval_of(record.wall_ms);
  for (const auto& turn : record.samples_ms) {
    for (const double sample : turn) json["samples_ms"].push_back(sample);
    json["turn_sizes"].push_back(turn.size());
  }
  if (record.gb_s) json["gb_s"] = *record.gb_s;
  if (record.ceiling_gb_s) json["ceiling_gb_s"] = *record.ceiling_gb_s;
  if (!record.warning.empty()) json["warning"] = record.warning;
  if (record.serial) {
    json["overlapped"] = true;
    json["context_ms"] = 0.0;
    json["phases_ms"] = to_json(record.serial->phases.host);
    json["serial_ms"] = record.serial->wall.count();
  } else if (record.median.wall.count() > 0) {
    json["context_ms"] = record.median.phases.context.count();
    json["phases_ms"] = to_json(record.median.phases.host);
    json["other_ms"] = record.median.other().count();
  }
  if (record.profile) {
    json["device_phases_ms"] = to_json(record.profile->device);
    auto& kernels = json["kernels_ms"] = Json::object();
    for (const auto& [kernel, time] : record.profile->kernels) kernels[kernel] = time.count();
  }
  auto& ratios = json["ratios"] = Json::array();
  for (const auto& ratio : record.ratios) ratios.push_back(describe(ratio));
  for (const auto& ratio : record.offload) json["offload"].push_back(describe(ratio));
}

}  // namespace

const char* name(Outcome outcome) { return outcome_names.at(static_cast<std::size_t>(outcome)); }

Json to_json(const Record& record) {
  auto parameters = Json::object();
  for (const auto& parameter : record.parameters) {
    std::visit([&](const auto& value) { parameters[parameter.first] = value; }, parameter.second);
  }
  Json json{{"experiment", record.experiment}, {"scenario", record.scenario},
            {"device", record.device},         {"contender", record.contender},
            {"parameters", parameters},        {"status", name(record.outcome)}};
  if (!record.ok()) json["reason"] = record.reason;
  if (record.max_error) json["max_error"] = *record.max_error;
  json["bytes"] = record.bytes;
  json["wall_ms"] = nullptr;
  json["samples_ms"] = Json::array();
  if (record.ok()) add_times(json, record);
  if (record.energy) add_energy(json, *record.energy);
  return json;
}

}  // namespace crosskern::bench
