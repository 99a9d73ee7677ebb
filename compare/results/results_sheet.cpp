// A document's `results` as tables.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "compare/results/sheet.hpp"

namespace crosskern::bench {
namespace {

using Json = nlohmann::ordered_json;

struct Column {
  const char* name;
  const char* pointer;  ///< Into a row, as extended() makes it
  bool in_markdown = true;
};

constexpr std::array<Column, 32> columns{{{"experiment", "/experiment", false},
                                          {"scenario", "/scenario"},
                                          {"device", "/device", false},
                                          {"device_name", "/device_name", false},
                                          {"contender", "/contender"},
                                          {"size", "/parameters/size"},
                                          {"status", "/status"},
                                          {"wall_ms", "/wall_ms"},
                                          {"low_ms", "/interval_ms/0"},
                                          {"high_ms", "/interval_ms/1"},
                                          {"samples", "/samples", false},
                                          {"context_ms", "/context_ms"},
                                          {"alloc_ms", "/phases_ms/alloc"},
                                          {"copy_ms", "/phases_ms/copy"},
                                          {"compile_ms", "/phases_ms/compile"},
                                          {"execute_ms", "/phases_ms/execute"},
                                          {"read_ms", "/phases_ms/read"},
                                          {"free_ms", "/phases_ms/free"},
                                          {"other_ms", "/other_ms"},
                                          {"overlapped", "/overlapped"},
                                          {"bytes", "/bytes", false},
                                          {"gb_s", "/gb_s"},
                                          {"joules", "/joules"},
                                          {"mean_watts", "/energy/mean_watts"},
                                          {"peak_watts", "/energy/peak_watts"},
                                          {"max_error", "/max_error", false},
                                          {"against", "/ratio/against"},
                                          {"contrast", "/ratio/contrast"},
                                          {"ratio", "/ratio/ratio"},
                                          {"verdict", "/ratio/verdict"},
                                          {"warning", "/warning"},
                                          {"reason", "/reason"}}};

Cell cell_of(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_unsigned()) return value.get<std::size_t>();
  if (value.is_number()) return value.get<double>();
  if (!value.is_array()) return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::vector<std::string> sides;
  for (const auto& side : value) {
    sides.push_back(side.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  return fmt::to_string(fmt::join(sides, "x"));
}

/// Adds what a table shows and a row has only indirectly. Its ratio is to the other API, if any.
Json extended(Json row, const Json& devices) {
  const auto samples = row["samples_ms"].size();
  row["samples"] = samples;
  for (const auto& device : devices) {
    if (device["id"] == row["device"]) row["device_name"] = device["name"];
  }
  const auto ratios = row["ratios"];
  const auto api = std::find_if(ratios.begin(), ratios.end(),
                                [](const Json& ratio) { return ratio["contrast"] == "api"; });
  if (!ratios.empty()) row["ratio"] = api == ratios.end() ? ratios[0] : *api;
  return row;
}

Sheet sheet_of(const std::vector<const Json*>& rows, const Json& devices, bool for_markdown) {
  std::vector<Json::json_pointer> pointers;
  Sheet sheet;
  for (const auto& column : columns) {
    if (for_markdown && !column.in_markdown) continue;
    sheet.heading.emplace_back(column.name);
    pointers.emplace_back(column.pointer);
  }
  std::set<std::string> parameters;
  for (const auto* const row : rows) {
    for (const auto& item : row->at("parameters").items()) parameters.insert(item.key());
  }
  parameters.erase("size");
  for (const auto& key : parameters) {
    sheet.heading.push_back(for_markdown ? key : "parameters." + key);
    pointers.push_back(Json::json_pointer{"/parameters"} / key);
  }
  for (const auto* const source : rows) {
    const auto row = extended(*source, devices);
    auto& cells = sheet.rows.emplace_back();
    for (const auto& at : pointers) cells.push_back(row.contains(at) ? cell_of(row[at]) : Cell{});
  }
  return sheet;
}

}  // namespace

Sheet results_sheet(const Json& document) {
  std::vector<const Json*> rows;
  for (const auto& row : document.at("results")) rows.push_back(&row);
  return sheet_of(rows, document.at("system").at("devices"), false);
}

std::string results_markdown(const Json& document) {
  const auto& devices = document.at("system").at("devices");
  Sheet system{{"device", "name", "driver"}};
  for (const auto& each : devices) {
    system.rows.push_back({cell_of(each["id"]), cell_of(each["name"]), cell_of(each["driver"])});
  }
  std::vector<std::string> order;
  std::map<std::string, std::vector<const Json*>> experiments;
  for (const auto& row : document.at("results")) {
    const auto name = row.at("experiment").get<std::string>();
    if (!experiments.contains(name)) order.push_back(name);
    experiments[name].push_back(&row);
  }
  auto text = to_markdown(system);
  for (const auto& name : order) {
    text += fmt::format("\n### {}\n\n{}", markdown_text(name),
                        to_markdown(sheet_of(experiments[name], devices, true)));
  }
  if (document.value("interrupted", false))
    text += "\nInterrupted: these are the results so far.\n";
  return text;
}

}  // namespace crosskern::bench
