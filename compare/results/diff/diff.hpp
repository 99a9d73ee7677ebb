#pragma once
// Earlier result files against later ones, row by row. docs/diff.md gives the rules.

#include <optional>
#include <string>
#include <vector>

#include "compare/results/result_file.hpp"

namespace crosskern::bench {

struct Gate {
  double threshold = 0.1;       ///< The slow-down that fails, as a share of the old time
  bool strict = false;          ///< A median past it fails even where the interval does not
  bool allows_missing = false;  ///< A row may vanish or become unsupported
};

/// Its records point into the files.
struct RowChange {
  const Record* before = nullptr;  ///< Null for an added row; `ok` if any old run's is
  const Record* after = nullptr;   ///< Null for a missing row; the worst of the new runs'
  std::optional<double> before_ms{};
  std::optional<double> after_ms{};
  std::optional<Estimate> ratio{};  ///< The new time over the old
  std::string verdict{};            ///< A Verdict's name, an Outcome's, missing, added or fixed
  std::string note{};
  bool is_rough = false;  ///< Too few turns: the interval is only a wide range
  bool fails = false;
  bool in_doubt = false;  ///< It passes, with a median past the threshold

  [[nodiscard]] const Record& record() const { return after != nullptr ? *after : *before; }
};

struct SystemChange {
  std::string what;
  std::string before;  ///< Empty for what was absent or unknown
  std::string after;
};

struct Diff {
  std::vector<RowChange> rows;
  std::vector<SystemChange> system;
  std::vector<std::string> warnings;
};

/// Each side is one run or several.
Diff diff(const std::vector<ResultFile>& before, const std::vector<ResultFile>& after,
          const Gate& gate);

/// A parameter as a table shows it; empty if the record has none of that name.
std::string parameter_text(const Record& record, const std::string& name);

/// The input without its folder, which differs between two checkouts.
std::string input_name(const Record& record);

}  // namespace crosskern::bench
