#include "compare/results/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <stdexcept>

namespace crosskern::report {
namespace {

using Texts = std::vector<std::string>;

bool is_empty(const Cell& cell) { return cell == Cell{} || cell == Cell{""}; }

std::size_t length_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

/// The row's cells, as many as `columns` or more.
Texts spelled(const Row& row, std::size_t columns, std::string (*text)(std::string_view),
              std::string (*number)(double)) {
  Texts texts;
  for (const auto& cell : row) {
    auto& spelling = texts.emplace_back();
    if (const auto* const words = std::get_if<std::string>(&cell)) spelling = text(*words);
    if (const auto* const count = std::get_if<std::size_t>(&cell))
      spelling = fmt::to_string(*count);
    const auto* const value = std::get_if<double>(&cell);
    if (value != nullptr && std::isfinite(*value)) spelling = number(*value);
  }
  texts.resize(std::max(columns, texts.size()));
  return texts;
}

std::vector<Texts> spelled(const Table& table, std::string (*text)(std::string_view),
                           std::string (*number)(double)) {
  const auto columns = table.heading.size();
  std::vector<Texts> lines;
  if (columns > 0) {
    lines.push_back(spelled({table.heading.begin(), table.heading.end()}, 0, text, number));
  }
  for (const auto& row : table.rows) lines.push_back(spelled(row, columns, text, number));
  return lines;
}

std::vector<Texts> for_terminal(const Table& table) {
  return spelled(table, printable, [](double value) {
    if (std::abs(value) >= 1e7) return fmt::format("{:.1e}", value);
    return (value < 0 ? "-" : "") + five_figures(std::abs(value));
  });
}

std::vector<std::size_t> column_widths(const std::vector<Texts>& lines) {
  std::vector<std::size_t> widths;
  for (const auto& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t column = 0; column < line.size(); ++column) {
      widths[column] = std::max(widths[column], length_of(line[column]));
    }
  }
  return widths;
}

std::size_t total_of(const std::vector<std::size_t>& widths) {
  return widths.empty() ? 0 : std::accumulate(widths.begin(), widths.end(), widths.size() - 1);
}

/// A spreadsheet may also split at a semicolon, whatever the quotes say, so a cell can start there.
std::string csv_text(std::string_view text) {
  std::string field;
  bool starts_cell = true;
  for (const char letter : printable(text)) {
    if (starts_cell && std::string_view{"=+-@"}.find(letter) != std::string_view::npos) {
      field += '\'';
    }
    field.append(letter == '"' ? 2 : 1, letter);
    starts_cell = letter == ';' || (starts_cell && (letter == ' ' || letter == '"'));
  }
  return field.find_first_of(",;\"") == std::string::npos ? field : '"' + field + '"';
}

}  // namespace

void Table::add(const std::map<std::string, Cell>& cells) {
  auto& row = rows.emplace_back(heading.size());
  for (const auto& [key, cell] : cells) {
    const auto column = std::ranges::find(heading, key);
    if (column == heading.end()) throw std::logic_error{"the table has no column " + key};
    row[column - heading.begin()] = cell;
  }
}

Cell Table::at(const Row& row, const std::string& key) const {
  const std::size_t column = std::ranges::find(heading, key) - heading.begin();
  return column < std::min(heading.size(), row.size()) ? row[column] : Cell{};
}

Table Table::where(const std::string& key, const Cell& value) const {
  auto part = *this;
  std::erase_if(part.rows, [&](const Row& row) { return at(row, key) != value; });
  return part;
}

Table Table::select(const std::vector<Column>& columns) const {
  Table part{{}, std::vector<Row>(rows.size())};
  for (const auto& column : columns) {
    part.heading.push_back(column.heading);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      part.rows[row].push_back(at(rows[row], column.key));
    }
  }
  return part.without_empty_columns();
}

Table Table::without_empty_columns() const {
  Table part{{}, std::vector<Row>(rows.size())};
  for (std::size_t column = 0; column < heading.size(); ++column) {
    const auto fills = [&](const Row& row) {
      return column < row.size() && !is_empty(row[column]);
    };
    if (!rows.empty() && std::ranges::none_of(rows, fills)) continue;
    part.heading.push_back(heading[column]);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      part.rows[row].push_back(fills(rows[row]) ? rows[row][column] : Cell{});
    }
  }
  return part;
}

std::size_t width_of(const Table& table) { return total_of(column_widths(for_terminal(table))); }

std::string to_text(const Table& table, std::size_t text_columns) {
  const auto lines = for_terminal(table);
  auto widths = column_widths(lines);
  const auto texts = std::span{widths}.first(std::min(text_columns, widths.size()));
  const auto widest = std::ranges::max_element(texts);
  const auto excess = std::max(total_of(widths), line_width) - line_width;
  if (widest != texts.end() && *widest >= excess) *widest -= excess;

  std::string text;
  for (const auto& cells : lines) {
    std::string line;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const bool fits = length_of(cells[column]) <= widths[column];
      if (!fits) text += folded("", cells[column]);
      const auto cell = fits ? cells[column] : "";
      const std::string padding(widths[column] - length_of(cell), ' ');
      line += (column < text_columns ? cell + padding : padding + cell) + ' ';
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string to_csv(const Table& table) {
  std::string csv;
  for (const auto& line :
       spelled(table, csv_text, [](double all) { return fmt::to_string(all); })) {
    for (const auto& field : line) csv += (&field == line.data() ? "" : ",") + field;
    csv += '\n';
  }
  return csv;
}

std::string to_markdown(const Table& table) {
  const auto shown = table.without_empty_columns();
  if (shown.heading.empty()) return {};
  auto lines = spelled(shown, markdown_text, [](double value) {
    return fmt::format(fmt::runtime(std::abs(value) < 1000 ? "{:.4g}" : "{:.0f}"), value);
  });
  auto& rule = *lines.emplace(lines.begin() + 1, shown.heading.size(), "---:");
  for (const auto& row : shown.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (std::holds_alternative<std::string>(row[column])) rule[column] = "---";
    }
  }
  std::string text;
  for (const auto& line : lines) {
    for (const auto& cell : line) text += "| " + cell + ' ';
    text += "|\n";
  }
  return text;
}

std::string folded(std::string_view label, std::string_view text) {
  std::string lines = printable(label);
  const auto indent = length_of(lines);
  auto width = indent;
  const auto words = printable(text);
  for (auto start = words.find_first_not_of(' '); start != std::string::npos;) {
    const auto end = words.find(' ', start);
    const auto word = words.substr(start, end - start);
    if (width > indent && width + 1 + length_of(word) > line_width) {
      lines += '\n' + std::string(indent, ' ');
      width = indent;
    }
    const std::string space = width > indent ? " " : "";
    lines += space + word;
    width += space.size() + length_of(word);
    start = words.find_first_not_of(' ', end);
  }
  return lines + '\n';
}

}  // namespace crosskern::report
