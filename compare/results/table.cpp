#include "compare/results/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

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

std::string printable(std::string_view text) {
  using nlohmann::json;
  const auto valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace))
                         .get<std::string>();
  std::string line;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto within = [&](std::string_view first, std::string_view last) {
      const auto start = rest.substr(0, last.size());
      return start >= first && start <= last ? last.size() : 0;
    };
    // The C0 and C1 controls; the separators, embeddings and overrides; the isolates.
    const auto control = within("", "\x1F") + within("\x7F", "\x7F") + within("\u0080", "\u009F") +
                         within("\xE2\x80\xA8", "\xE2\x80\xAF") +
                         within("\xE2\x81\xA5", "\xE2\x81\xA9");
    line += control == 0 ? rest.front() : ' ';
    rest.remove_prefix(std::max<std::size_t>(control, 1));
  }
  return line;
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
