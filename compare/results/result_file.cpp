#include "compare/results/result_file.hpp"

#include <algorithm>
#include <array>

#include "compare/results/json_file.hpp"
#include "compare/results/system.hpp"
#include "formats/input_file.hpp"

namespace crosskern::bench {
namespace {

constexpr std::size_t most_devices = 256;

DeviceInfo read_device(const Field& json) {
  DeviceInfo device;
  device.id = json["id"].text();
  device.backend = device.id.substr(0, device.id.find(':'));
  device.name = json["name"].text();
  device.type = static_cast<DeviceType>(json["type"].index_in(device_type_names));
  device.driver = json["driver"].text_or_empty();
  device.uuid = json["uuid"].text_or_empty();
  device.pci_address = json["pci_address"].text_or_empty();
  if (const auto bytes = json["memory_bytes"]) device.memory_bytes = bytes.whole();
  if (const auto units = json["compute_units"]) device.compute_units = units.whole();
  return device;
}

Parameters read_parameters(const Field& json) {
  const auto is_whole = [](const auto& value) { return value.is_number_unsigned(); };
  Parameters parameters;
  for (const auto& key : json.keys()) {
    const auto& value = json.json()[key];
    if (is_whole(value)) {
      parameters[key] = value.get<std::size_t>();
    } else if (value.is_array() && std::all_of(value.begin(), value.end(), is_whole)) {
      parameters[key] = value.get<std::vector<std::size_t>>();
    } else {
      parameters[key] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  return parameters;
}

Estimate read_estimate(const Field& value, const Field& interval) {
  Estimate estimate{value.positive()};
  if (!interval) return estimate;
  const auto ends = interval.list();
  if (ends.size() != 2 || ends[0].positive() > ends[1].positive()) {
    interval.reject("a low and a high end");
  }
  estimate.interval = {ends[0].number(), ends[1].number()};
  return estimate;
}

/// With no `turn_sizes`, nothing says that the samples are independent, so they are one block.
Blocks read_samples(const Field& samples, const Field& turns) {
  std::vector<double> all;
  for (const auto& sample : samples.list()) {
    // A coarse clock can read zero.
    if (all.emplace_back(sample.number()) < 0) sample.reject("a time");
  }
  if (all.empty()) samples.reject("a list of times, in a row that is ok");
  if (!turns) return {all};
  Blocks blocks;
  std::span rest{all};
  for (const auto& turn : turns.list()) {
    const auto size = turn.whole();
    if (size == 0 || size > rest.size()) turn.reject("from 1 to the number of samples left");
    blocks.emplace_back(rest.begin(), rest.first(size).end());
    rest = rest.subspan(size);
  }
  if (!rest.empty()) turns.reject("one that counts every sample");
  return blocks;
}

Milliseconds time_or_zero(const Field& json) {
  return Milliseconds{json.optional_number().value_or(0)};
}

PhaseTimes read_phases(const Field& json) {
  PhaseTimes times;
  for (const auto phase : all_phases) times[phase] = time_or_zero(json[name(phase)]);
  return times;
}

std::vector<Ratio> read_ratios(const Field& json) {
  std::vector<Ratio> ratios;
  for (const auto& each : json.list()) {
    const auto* const known =
        std::find(contrast_names.begin(), contrast_names.end(), each["contrast"].text());
    // A contrast that a later version adds is a verdict on nothing that this one knows.
    const auto contrast = known == contrast_names.end()
                              ? Contrast::mixed
                              : static_cast<Contrast>(known - contrast_names.begin());
    ratios.push_back(
        {each["against"].text(), contrast, read_estimate(each["ratio"], each["interval"])});
  }
  return ratios;
}

void read_times(const Field& json, Record& record) {
  record.wall_ms = read_estimate(json["wall_ms"], json["interval_ms"]);
  record.samples_ms = read_samples(json["samples_ms"], json["turn_sizes"]);
  record.gb_s = json["gb_s"].optional_number();
  record.ceiling_gb_s = json["ceiling_gb_s"].optional_number();
  record.warning = json["warning"].text_or_empty();
  if (const auto phases = json["phases_ms"]) {
    record.median.wall = Milliseconds{record.wall_ms.value};
    const PhaseReport report{time_or_zero(json["context_ms"]), read_phases(phases), {}, {}};
    if (json["overlapped"].is_true()) {
      record.serial = Sample{time_or_zero(json["serial_ms"]), report};
    } else {
      record.median.phases = report;
    }
  }
  const auto kernels = json["kernels_ms"];
  if (kernels || json["device_phases_ms"]) {
    auto& profile = record.profile.emplace();
    profile.device = read_phases(json["device_phases_ms"]);
    for (const auto& key : kernels.keys()) profile.kernels[key] = time_or_zero(kernels[key]);
  }
  record.ratios = read_ratios(json["ratios"]);
  record.offload = read_ratios(json["offload"]);
}

Energy read_energy(const Field& joules, const Field& json) {
  const auto optional_time = [](const Field& time) {
    return time ? std::optional{Milliseconds{time.number()}} : std::nullopt;
  };
  Energy energy{.reason = json["reason"].text_or_empty(),
                .meter = json["meter"].text_or_empty(),
                .joules = joules.optional_number(),
                .counter_joules = json["counter_joules"].optional_number(),
                .integrated_joules = json["integrated_joules"].optional_number(),
                .mean_watts = json["mean_watts"].optional_number(),
                .peak_watts = json["peak_watts"].optional_number(),
                .idle_watts = json["idle_watts"].optional_number(),
                .period = optional_time(json["period_ms"]),
                .calls = json["calls"] ? json["calls"].whole() : 0,
                .call = optional_time(json["call_ms"]),
                .host_joules = json["host_joules"].optional_number(),
                .host_estimate = json["host_estimate"].is_true()};
  for (const auto& cause : json["throttling"].list()) energy.throttling.insert(cause.text());
  if (const auto gain = json["gain"]) {
    energy.gain =
        Gain{gain["against"].text_or_empty(),      gain["speedup"].optional_number(),
             gain["efficiency"].optional_number(), gain["efficiency_with_host"].optional_number(),
             gain["estimate"].is_true(),           gain["reason"].text_or_empty()};
  }
  return energy;
}

Record read_record(const Field& json, const std::vector<DeviceInfo>& devices) {
  Record record{json["experiment"].text(), json["scenario"].text_or_empty(), json["device"].text(),
                json["contender"].text_or_empty(), read_parameters(json["parameters"])};
  const auto device = std::find_if(devices.begin(), devices.end(),
                                   [&](const auto& each) { return each.id == record.device; });
  if (device == devices.end()) json["device"].reject("an id in system.devices");
  if (record.contender.empty()) record.contender = record.device;
  record.outcome = static_cast<Outcome>(json["status"].index_in(outcome_names));
  record.reason = json["reason"].text_or_empty();
  // That of a wrong row can be any size.
  if (const auto error = json["max_error"]) {
    if (!error.json().is_number()) error.reject("a number");
    record.max_error = error.json().get<double>();
  }
  if (const auto bytes = json["bytes"]) record.bytes = bytes.whole();
  if (record.ok()) read_times(json, record);
  if (json["joules"] || json["energy"]) {
    record.energy = read_energy(json["joules"], json["energy"]);
    record.energy->on_cpu = device->type == DeviceType::cpu;
  }
  return record;
}

void read_content(ResultFile& file) {
  if (!file.document.is_object() || !file.document.contains("schema")) {
    throw InputError{"is JSON, but no result file: it has no 'schema'"};
  }
  const Field json{file.document, ""};
  const auto version = json["schema"].whole();
  if (version == 0) json["schema"].reject("1 or more");
  if (version > schema_version) {
    throw InputError{
        fmt::format("has schema {}, and this crosskern reads up to {}; use a newer one", version,
                    schema_version)};
  }
  if (!json["results"]) {
    throw InputError{"has no 'results'; save a measuring command's, as in compare --save FILE"};
  }
  if (json["results"].json().size() > most_result_rows) {
    throw InputError{fmt::format("is too large: it has over {} rows", most_result_rows)};
  }
  const auto devices = json["system"]["devices"];
  if (!devices || devices.json().size() > most_devices) {
    devices.reject(fmt::format("a list of up to {}", most_devices));
  }
  for (const auto& each : devices.list()) {
    auto device = read_device(each);
    for (const auto& known : file.devices) {
      if (known.id == device.id) each["id"].reject("unique");
    }
    file.devices.push_back(std::move(device));
  }
  for (const auto& row : json["results"].list()) {
    file.records.push_back(read_record(row, file.devices));
  }
  file.interrupted = json["interrupted"].is_true();
  file.other_load = json["other_load"].optional_number();
}

}  // namespace

const DeviceInfo& ResultFile::device(const std::string& id) const {
  return *std::find_if(devices.begin(), devices.end(),
                       [&](const auto& each) { return each.id == id; });
}

ResultFile read_results(const std::filesystem::path& path) {
  ResultFile file{path, read_json(path)};
  formats::naming(path, [&] { read_content(file); });
  return file;
}

}  // namespace crosskern::bench
