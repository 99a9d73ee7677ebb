#pragma once
// The one table, with its printers, and the spelling of text and figures. Whatever a cell holds, it
// stays text in every format.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace crosskern::report {

/// The width that text for a terminal keeps within.
inline constexpr std::size_t line_width = 100;

/// Empty, text, a count or a measurement.
using Cell = std::variant<std::monostate, std::string, std::size_t, double>;
using Row = std::vector<Cell>;

template <class T>
Cell cell_or_empty(const std::optional<T>& value) {
  return value ? Cell{*value} : Cell{};
}

struct Table {
  struct Column {
    std::string key;      ///< Its heading in this table
    std::string heading;  ///< Its heading in the new one
  };

  std::vector<std::string> heading{};  ///< Also the keys in JSON
  std::vector<Row> rows{};             ///< A row may be short; its other cells are empty

  /// Adds a row from cells under their headings, each of which the table must have.
  void add(const std::map<std::string, Cell>& cells);

  /// Empty where the row or the table has no such cell.
  [[nodiscard]] Cell at(const Row& row, const std::string& key) const;

  /// The rows that hold `value` under `key`.
  [[nodiscard]] Table where(const std::string& key, const Cell& value) const;

  /// The given columns, without those that are empty in every row.
  [[nodiscard]] Table select(const std::vector<Column>& columns) const;

  /// All but the columns that are empty in every row. Empty text counts as empty.
  [[nodiscard]] Table without_empty_columns() const;
};

/// Aligned lines, each with its line end: the heading, if there is one, and the rows. The first
/// `text_columns` are aligned left and the rest right. Measurements have five figures. Where the
/// table would pass 100 columns, a long text gets a line of its own above its row.
std::string to_text(const Table& table, std::size_t text_columns = 1);

/// The columns that to_text() needs to keep every row on one line.
std::size_t width_of(const Table& table);

/// RFC 4180 with LF line ends. Numbers keep every digit.
std::string to_csv(const Table& table);

/// A GitHub table without the columns that are empty throughout. Measurements have four figures.
std::string to_markdown(const Table& table);

/// A list of objects, with null for an empty cell, as Report::extras takes it.
std::string to_json(const Table& table);

/// One value as JSON text.
std::string to_json(const Cell& cell);

/// The way back from a list of objects, or from one object as one row. The heading has the keys in
/// the order in which they first come. A value that is no cell is its JSON text. Throws InputError.
Table table_from_json(const std::string& json);

/// `label`, then `text` folded at spaces into the columns from there to 100. Both are made
/// printable, and each line has its line end.
std::string folded(std::string_view label, std::string_view text);

/// `text` with U+FFFD for the bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

/// `text` as UTF-8 on one line, with nothing that steers a terminal or the direction of writing.
std::string printable(std::string_view text);

/// `text` as one line in which Markdown finds no markup.
std::string markdown_text(std::string_view text);

/// At most five characters for what is under 100000, and "-" for zero.
std::string five_figures(double value);

/// Three significant figures or more, so that nothing small reads as zero.
std::string figures(double value);

/// A time for a sentence, to three significant figures: "1.62 us", "35.7 ms" or "2.1 s".
std::string duration_text(double ms);

/// A number for a sentence, to three significant figures: "0.0123", "1.5" or "12300".
std::string number_text(double value);

/// A size for a sentence: "4 B", "64 KiB" or "1.5 MiB".
std::string bytes_text(double bytes);

}  // namespace crosskern::report
