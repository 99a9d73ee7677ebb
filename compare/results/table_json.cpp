// The part of table.hpp that needs the JSON library.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "compare/results/table.hpp"
#include "crosskern/error.hpp"

namespace crosskern::report {
namespace {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Cell cell_of(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_number_unsigned()) return value.get<std::size_t>();
  if (value.is_number()) return value.get<double>();
  return value.is_string() ? value.get<std::string>() : dumped(value);
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return Json::parse(dumped(std::string{text})).get<std::string>();
}

std::string to_json(const Cell& cell) {
  if (const auto* const text = std::get_if<std::string>(&cell)) return dumped(*text);
  if (const auto* const count = std::get_if<std::size_t>(&cell)) return dumped(*count);
  const auto* const value = std::get_if<double>(&cell);
  return value == nullptr ? "null" : dumped(*value);
}

std::string to_json(const Table& table) {
  std::string list;
  for (const auto& row : table.rows) {
    std::string object;
    for (const auto& key : table.heading) {
      object += (object.empty() ? "" : ",") + dumped(key) + ':' + to_json(table.at(row, key));
    }
    list += (list.empty() ? "{" : ",{") + object + '}';
  }
  return '[' + list + ']';
}

Table table_from_json(const std::string& json) {
  constexpr std::size_t most_columns = 200;
  auto list = Json::parse(json, nullptr, false);
  if (!list.is_array()) list = Json::array({list});
  Table table;
  for (const auto& object : list) {
    if (!object.is_object()) throw InputError{"is damaged: a table must be a list of objects"};
    std::map<std::string, Cell> cells;
    for (const auto& item : object.items()) {
      if (std::ranges::count(table.heading, item.key()) == 0) table.heading.push_back(item.key());
      cells[item.key()] = cell_of(item.value());
    }
    if (table.heading.size() > most_columns) {
      throw InputError{"is too large: a table has over 200 columns"};
    }
    table.add(cells);
  }
  return table;
}

}  // namespace crosskern::report
