#pragma once
// Tables for other programs: CSV and Markdown. Whatever a name holds, it stays text in both.

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace crosskern::bench {

/// Empty, text, a count or a measurement.
using Cell = std::variant<std::monostate, std::string, std::size_t, double>;

struct Sheet {
  std::vector<std::string> heading;
  std::vector<std::vector<Cell>> rows{};  ///< Each as long as the heading
};

/// RFC 4180 with LF line ends. Numbers keep every digit.
std::string to_csv(const Sheet& sheet);

/// A GitHub table without the columns that are empty throughout. Measurements have four figures.
std::string to_markdown(const Sheet& sheet);

/// `text` as one line in which Markdown finds no markup.
std::string markdown_text(std::string_view text);

/// One row for each of a document's `results`.
Sheet results_sheet(const nlohmann::ordered_json& document);

/// A document's devices, and a table for each of its experiments.
std::string results_markdown(const nlohmann::ordered_json& document);

}  // namespace crosskern::bench
