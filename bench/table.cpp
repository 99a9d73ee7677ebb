#include "bench/table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace crosskern::bench {

std::vector<std::string> align(const std::vector<Cells>& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    auto& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += column < text_columns ? fmt::format("{:<{}} ", row[column], widths[column])
                                    : fmt::format("{:>{}} ", row[column], widths[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string five_figures(double value) {
  if (value == 0) return "-";
  for (int decimals = 3; decimals > 0; --decimals) {
    auto text = fmt::format("{:.{}f}", value, decimals);
    if (text.size() <= 5) return text;
  }
  return fmt::format("{:.0f}", value);
}

std::string figures(double value) {
  return value < 0.1 ? fmt::format("{:.3g}", value) : five_figures(value);
}

}  // namespace crosskern::bench
