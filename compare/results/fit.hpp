#pragma once
// A copy's time as a latency plus its size over a bandwidth.

#include <optional>
#include <string>
#include <vector>

#include "compare/results/rows.hpp"

namespace crosskern::report {

struct Point {
  double bytes = 0;
  double ms = 0;
};

struct Line {
  double latency_ms = 0;
  double gb_s = 0;
  double half_peak_bytes = 0;  ///< The size whose rate is half of `gb_s`
  double error = 0;            ///< The root mean square of the relative residuals
};

/// Least squares on relative residuals, so that the small sizes count as much as the large.
/// Nothing for under three points, or where the latency or the bandwidth would not be positive.
std::optional<Line> fit_line(const std::vector<Point>& points);

struct Fit {
  std::string scenario;
  std::string device;
  std::string variant;
  Line line;
};

/// One for each way of copying among `rows` that has a line.
std::vector<Fit> fit_transfers(const Rows& rows);

}  // namespace crosskern::report
