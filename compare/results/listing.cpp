#include "compare/results/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compare/results/table.hpp"

namespace crosskern::bench {
namespace {

Cell cell_in(const Listing::Line& line, const std::string& key) {
  const auto found = line.find(key);
  return found == line.end() ? Cell{} : found->second;
}

std::string shown(const Cell& cell) {
  if (const auto* const text = std::get_if<std::string>(&cell)) return printable(*text);
  if (const auto* const count = std::get_if<std::size_t>(&cell)) return std::to_string(*count);
  const auto* const value = std::get_if<double>(&cell);
  if (value == nullptr) return "";
  if (std::abs(*value) >= 1e7) return fmt::format("{:.1e}", *value);
  return (*value < 0 ? "-" : "") + five_figures(std::abs(*value));
}

}  // namespace

Listing Listing::where(const std::string& key, const std::string& text) const {
  auto part = *this;
  std::erase_if(part.lines, [&](const Line& line) { return cell_in(line, key) != Cell{text}; });
  return part;
}

Sheet Listing::sheet() const {
  Sheet sheet{keys};
  for (const auto& line : lines) {
    auto& row = sheet.rows.emplace_back();
    for (const auto& key : keys) row.push_back(cell_in(line, key));
  }
  return sheet;
}

nlohmann::ordered_json Listing::json() const {
  auto list = nlohmann::ordered_json::array();
  for (const auto& line : lines) {
    auto& object = list.emplace_back();
    for (const auto& key : keys) {
      auto& value = object[key];
      std::visit(
          [&]<class T>(const T& held) {
            if constexpr (!std::is_same_v<T, std::monostate>) value = held;
          },
          cell_in(line, key));
    }
  }
  return list;
}

std::vector<std::string> Listing::text(const std::vector<Column>& columns,
                                       std::size_t text_columns) const {
  std::vector<Cells> rows(1 + lines.size());
  for (const auto& column : columns) {
    const auto lacks = [&](const Line& line) { return cell_in(line, column.key) == Cell{}; };
    if (std::all_of(lines.begin(), lines.end(), lacks)) continue;
    rows[0].push_back(column.heading);
    for (std::size_t at = 0; at < lines.size(); ++at) {
      rows[at + 1].push_back(shown(cell_in(lines[at], column.key)));
    }
  }
  return align(rows, text_columns);
}

}  // namespace crosskern::bench
