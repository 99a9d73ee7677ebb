// All that diff reads from JSON or writes as JSON. It is one file, since the library is slow to
// build.

#include <nlohmann/json.hpp>

#include "compare/results/diff/devices.hpp"
#include "compare/results/diff/diff.hpp"
#include "compare/results/system.hpp"

namespace crosskern::report {
namespace {

using Json = nlohmann::ordered_json;

void add_facts(const Json& value, const std::string& name, Facts& facts) {
  if (value.is_object()) {
    for (const auto& item : value.items()) {
      add_facts(item.value(), name.empty() ? item.key() : name + "." + item.key(), facts);
    }
  } else if (!value.is_null()) {
    facts.emplace(name, value.is_string() ? value.get<std::string>() : value.dump());
  }
}

Json time_or_null(const std::optional<double>& number) { return number ? Json(*number) : Json{}; }

Json interval_json(const Estimate& ratio) {
  return ratio.interval ? Json{ratio.interval->low, ratio.interval->high} : Json{};
}

Json row_json(const RowChange& row) {
  const auto& record = row.record();
  return {{"experiment", record.experiment},
          {"scenario", record.scenario},
          {"device", record.device},
          {"contender", record.contender},
          {"parameters", Json::parse(to_json(record.parameters))},
          {"old_ms", time_or_null(row.before_ms)},
          {"new_ms", time_or_null(row.after_ms)},
          {"ratio", row.time ? Json(row.time->ratio.value) : Json{}},
          {"interval", row.time ? interval_json(row.time->ratio) : Json{}},
          {"rough", row.is_rough()},
          {"verdict", row.verdict},
          {"fails", row.fails},
          {"in_doubt", row.in_doubt()},
          {"note", row.note}};
}

}  // namespace

SystemFacts system_facts(const ResultFile& file) {
  SystemFacts facts;
  for (const auto& item : file.document->at("system").items()) {
    if (item.key() != "devices") {
      add_facts(item.value(), item.key(), facts.rest);
      continue;
    }
    for (const auto& device : item.value()) add_facts(device, "", facts.devices.emplace_back());
  }
  for (const auto& absent : file.report.results.unavailable) {
    facts.rest.emplace("unavailable." + absent.backend, absent.reason);
  }
  return facts;
}

std::string to_json(const Diff& diff, const ResultFile& newer,
                    const std::vector<std::string>& command) {
  Json document{{"schema", schema_version},
                {"system", newer.document->at("system")},
                {"findings", findings_of(diff)},
                {"threshold_percent", diff.gate.threshold_percent},
                {"passed", diff.passed()},
                {"warnings", diff.warnings},
                {"host_changes", Json::array()},
                {"system_changes", Json::array()},
                {"rows", Json::array()},
                {"command", command},
                {"time", time_now()}};
  for (const auto& [name, work] : diff.host) {
    document["host_changes"].push_back({{"what", name},
                                        {"old_ms", work.before_ms},
                                        {"new_ms", work.after_ms},
                                        {"ratio", work.ratio.value},
                                        {"interval", interval_json(work.ratio)},
                                        {"drifted", has_drifted(work)}});
  }
  for (const auto& change : diff.system) {
    document["system_changes"].push_back(
        {{"what", change.what}, {"old", change.before}, {"new", change.after}});
  }
  for (const auto& row : diff.rows) document["rows"].push_back(row_json(row));
  return json_text(document);
}

}  // namespace crosskern::report
