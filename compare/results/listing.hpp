#pragma once
// Figures that are derived from records, in one form for every printer.

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "compare/results/sheet.hpp"

namespace crosskern::bench {

struct Listing {
  using Line = std::map<std::string, Cell>;
  struct Column {
    std::string key;
    std::string heading;
  };

  std::vector<std::string> keys;  ///< All that a line may have, in the order of a sheet
  std::vector<Line> lines{};

  /// The lines that hold `text` under `key`.
  [[nodiscard]] Listing where(const std::string& key, const std::string& text) const;

  [[nodiscard]] Sheet sheet() const;

  /// A list of objects, with null for what a line lacks.
  [[nodiscard]] nlohmann::ordered_json json() const;

  /// As align() makes it, without the columns that no line has.
  [[nodiscard]] std::vector<std::string> text(const std::vector<Column>& columns,
                                              std::size_t text_columns = 1) const;
};

template <class T>
Cell cell_or_empty(const std::optional<T>& value) {
  return value ? Cell{*value} : Cell{};
}

}  // namespace crosskern::bench
