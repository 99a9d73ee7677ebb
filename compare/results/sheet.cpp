#include "compare/results/sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "compare/results/table.hpp"

namespace crosskern::bench {
namespace {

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

std::string four_figures(double value) {
  return fmt::format(fmt::runtime(std::abs(value) < 1000 ? "{:.4g}" : "{:.0f}"), value);
}

template <class Text, class Number>
std::string spell(const Cell& cell, Text text, Number number) {
  if (const auto* const words = std::get_if<std::string>(&cell)) return text(*words);
  if (const auto* const count = std::get_if<std::size_t>(&cell)) return std::to_string(*count);
  const auto* const value = std::get_if<double>(&cell);
  return value != nullptr && std::isfinite(*value) ? number(*value) : "";
}

}  // namespace

std::string to_csv(const Sheet& sheet) {
  std::string csv;
  const auto add = [&](const auto& row) {
    Cells fields;
    for (const auto& cell : row) {
      fields.push_back(spell(cell, csv_text, [](double value) { return fmt::to_string(value); }));
    }
    csv += fmt::format("{}\n", fmt::join(fields, ","));
  };
  add(sheet.heading);
  for (const auto& row : sheet.rows) add(row);
  return csv;
}

std::string markdown_text(std::string_view text) {
  const auto plain = printable(text);
  const auto in_word = [&](std::size_t at) {
    return at < plain.size() && std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
  };
  std::string line;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char letter = plain[at];
    const bool marks = std::string_view{"\\`*[]<>|&~#!$@"}.find(letter) != std::string_view::npos;
    const bool stresses = letter == '_' && !(in_word(at - 1) && in_word(at + 1));
    const bool links =
        (letter == ':' && plain[at + 1] == '/') || (letter == '.' && line.ends_with("www"));
    if (marks || stresses || links) line += '\\';
    line += letter;
  }
  return line;
}

std::string to_markdown(const Sheet& sheet) {
  std::vector<std::string> lines(sheet.rows.size() + 2, "|");
  for (std::size_t column = 0; column < sheet.heading.size(); ++column) {
    Cells cells{markdown_text(sheet.heading[column]), "---:"};
    bool used = sheet.rows.empty();
    for (const auto& row : sheet.rows) {
      cells.push_back(spell(row[column], markdown_text, four_figures));
      if (cells.back().empty()) continue;
      used = true;
      if (std::holds_alternative<std::string>(row[column])) cells[1] = "---";
    }
    for (std::size_t at = 0; used && at < lines.size(); ++at) lines[at] += " " + cells[at] + " |";
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace crosskern::bench
