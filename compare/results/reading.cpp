// A saved document, read back.
#include <algorithm>
#include <set>

#include "compare/engine/statistics.hpp"
#include "compare/results/field.hpp"
#include "compare/results/kernels_json.hpp"
#include "compare/results/result_file.hpp"
#include "compare/results/rows.hpp"
#include "compare/results/system.hpp"
#include "formats/json_file.hpp"

namespace crosskern::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_devices = 256;

DeviceInfo read_device(const Field& json) {
  DeviceInfo device;
  device.id = json["id"].text();
  device.backend = device.id.substr(0, device.id.find(':'));
  device.name = json["name"].text();
  device.type = static_cast<DeviceType>(json["type"].index_in(device_type_names));
  device.driver = json["driver"].text_or_empty();
  if (const auto makers = json["has_makers_driver"]) device.has_makers_driver = makers.is_true();
  if (const auto rounds = json["rounds_correctly"]) device.rounds_correctly = rounds.is_true();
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

/// With no `turn_sizes`, nothing says that the samples are independent, so they are one turn.
Samples read_samples(const Field& json) {
  std::vector<double> all;
  for (const auto& sample : json["samples_ms"].list()) {
    // A coarse clock can read zero.
    if (all.emplace_back(sample.number()) < 0) sample.reject("a time");
  }
  const auto sizes = json["turn_sizes"];
  if (all.empty()) return {};
  if (!sizes) return {{0, all}};
  Samples samples;
  std::span rest{all};
  for (const auto& turn : sizes.list()) {
    const auto size = turn.whole();
    if (size == 0 || size > rest.size()) turn.reject("from 1 to the number of samples left");
    samples.push_back({0, {rest.begin(), rest.first(size).end()}});
    rest = rest.subspan(size);
  }
  if (!rest.empty()) sizes.reject("one that counts every sample");
  if (const auto processes = json["turn_processes"]) {
    const auto list = processes.list();
    if (list.size() != samples.size()) processes.reject("as long as turn_sizes");
    for (std::size_t at = 0; at < list.size(); ++at) samples[at].process = list[at].whole();
  }
  return samples;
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
    const auto estimate = read_estimate(each["ratio"], each["interval"]);
    const auto verdict = each["verdict"]
                             ? static_cast<Verdict>(each["verdict"].index_in(verdict_names))
                             : engine::verdict(estimate);
    ratios.push_back({each["against"].text(), contrast, estimate, verdict});
  }
  return ratios;
}

void read_times(const Field& json, Record& record) {
  record.wall_ms = read_estimate(json["wall_ms"], json["interval_ms"]);
  record.samples = read_samples(json);
  if (record.samples.empty()) json["samples_ms"].reject("a list of times, in a row that is ok");
  record.gb_s = json["gb_s"].optional_number();
  record.ceiling_gb_s = json["ceiling_gb_s"].optional_number();
  record.warning = json["warning"].text_or_empty();
  if (const auto phases = json["phases_ms"]) {
    const PhaseReport report{time_or_zero(json["context_ms"]), read_phases(phases), {}, {}};
    if (json["overlapped"].is_true()) {
      record.serial = Call{time_or_zero(json["serial_ms"]), report};
    } else {
      auto& call = record.median.emplace(Call{Milliseconds{record.wall_ms.value}, report});
      if (json["other_ms"]) call.wall += time_or_zero(json["other_ms"]) - call.other();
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
  record.description = json["description"].text_or_empty();
  record.outcome = static_cast<Outcome>(json["status"].index_in(outcome_names));
  record.reason = json["reason"].text_or_empty();
  // That of a wrong row can be any size.
  if (const auto error = json["max_error"]) {
    if (!error.json().is_number()) error.reject("a number");
    record.max_error = error.json().get<double>();
  }
  if (const auto bytes = json["bytes"]) record.bytes = bytes.whole();
  if (record.ok()) read_times(json, record);
  read_kernels(json, record);
  if (json["joules"] || json["energy"]) {
    record.energy = read_energy(json["joules"], json["energy"]);
    record.energy->on_cpu = device->type == DeviceType::cpu;
  }
  return record;
}

void check_version(const Field& json) {
  if (!json.json().is_object() || !json.json().contains("schema")) {
    throw InputError{"is JSON, but no result file: it has no 'schema'"};
  }
  const auto version = json["schema"].whole();
  if (version == 0) json["schema"].reject("1 or more");
  if (version > schema_version) {
    throw InputError{
        fmt::format("has schema {}, and this crosskern reads up to {}; use a newer one", version,
                    schema_version)};
  }
  if (!json["results"]) {
    throw InputError{
        "has no 'results'; give a file that a measuring command saved, as with compare --save "
        "FILE"};
  }
  if (json["results"].json().size() > most_result_rows) {
    throw InputError{fmt::format("is too large: it has over {} rows", most_result_rows)};
  }
}

Results read_run(const Field& json) {
  Results results;
  const auto devices = json["system"]["devices"];
  if (!devices || devices.json().size() > most_devices) {
    devices.reject(fmt::format("a list of up to {}", most_devices));
  }
  std::set<std::string> ids;
  for (const auto& each : devices.list()) {
    const auto& id = results.devices.emplace_back(read_device(each)).id;
    if (!ids.insert(id).second) each["id"].reject("unique");
    if (const auto flags = each["compiler_flags"]) results.compiler_flags[id] = flags.text();
  }
  for (const auto& each : json["unavailable"].list()) {
    results.unavailable.push_back({each["backend"].text(), each["reason"].text_or_empty()});
  }
  for (const auto& row : json["results"].list()) {
    results.records.push_back(read_record(row, results.devices));
  }
  for (const auto& work : json["host"].keys())
    results.host[work] = read_samples(json["host"][work]);
  for (const auto& each : json["findings"].list()) results.findings.push_back(each.text());
  results.interrupted = json["interrupted"].is_true();
  results.other_load = json["other_load"].optional_number();
  return results;
}

/// Version 0.1.0 gave the contrast `api` to two drivers of one API, to a build from source against
/// one made ahead, and to the start of one driver against that of all which a loader finds. Returns
/// whether any row with such a start in it had that contrast.
bool correct_contrasts(Results& results, Json& rows) {
  bool judges_start = false;
  for (const auto& experiment : experiments_of(results)) {
    for (const auto& problem : experiment.problems) {
      for (const auto& [row, other, ratio] : pairs_of(problem.rows, Contrast::api)) {
        const auto& scenario = row->scenario;
        auto contrast = scenario == "driver-start" ? Contrast::mixed : Contrast::api;
        if (parameter(*row, "build") != parameter(*other, "build")) contrast = Contrast::build;
        if (device_of(results, row->device).backend == device_of(results, other->device).backend) {
          contrast = Contrast::driver;
        }
        judges_start = judges_start || scenario == "cold" || scenario == "cached" ||
                       scenario == "driver-start";

        const std::size_t index = row - results.records.data();
        auto& ratios = results.records[index].ratios;
        for (std::size_t at = 0; at < ratios.size(); ++at) {
          if (ratios[at].against != ratio.against) continue;
          ratios[at].contrast = contrast;
          rows[index]["ratios"][at]["contrast"] = name(contrast);
        }
      }
    }
  }
  return judges_start;
}

Report read_report(Json& document) {
  const Field json{document, ""};
  check_version(json);
  Report report{.results = read_run(json), .time = json["time"].text_or_empty()};
  for (const auto& word : json["command"].list()) {
    report.command.push_back(word.json().is_string() ? word.text() : word.json().dump());
  }
  const std::set<std::string> derived{
      "schema",      "command", "time", "findings", "other_load", "interrupted", "results",
      "unavailable", "host",    "fits", "best",     "best_pairs", "gaps"};
  for (const auto& key : json.keys()) {
    if (!derived.contains(key)) report.extras[key] = document[key].dump();
  }

  // The rows of a profile have keys of their own.
  if (json["diagnoses"]) {
    for (auto row : document["results"]) {
      for (const char* key : {"samples_ms", "turn_sizes", "turn_processes"}) row.erase(key);
      report.row_extras.push_back(row.dump());
    }
  }

  auto& results = report.results;
  // Every later version writes `host`.
  const bool is_biased = !json["host"] && correct_contrasts(results, document["results"]);
  if (!json["findings"]) {
    results.findings = findings_of(results);
    if (is_biased) {
      results.findings.emplace_back(
          "Take care: The version that wrote this file let a new process start every installed "
          "driver of an API, so its start-up times may include other drivers' and are no verdict "
          "on the APIs.");
    }
    document["findings"] = results.findings;
  }
  return report;
}

}  // namespace

Table rows_of_document(const std::string& json_text) {
  const auto document = Json::parse(json_text, nullptr, false);
  check_version({document, ""});
  return results_table(read_run({document, ""}));
}

ResultFile read_results(const std::filesystem::path& path) {
  const auto document =
      std::make_shared<Json>(formats::read_json(path, {.rows = most_result_rows}));
  return formats::naming(path, [&] {
    return ResultFile{path, document, read_report(*document),
                      Field{*document, ""}["system"]["traced"].is_true()};
  });
}

}  // namespace crosskern::report
