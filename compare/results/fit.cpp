#include "compare/results/fit.hpp"

#include <cmath>

namespace crosskern::report {

std::optional<Line> fit_line(const std::vector<Point>& points) {
  if (points.size() < 3) return std::nullopt;
  double weights = 0;
  Point mean;
  for (const auto& point : points) {
    const double weight = 1 / (point.ms * point.ms);
    weights += weight;
    mean.bytes += weight * point.bytes;
    mean.ms += weight * point.ms;
  }
  mean = {mean.bytes / weights, mean.ms / weights};

  double covariance = 0;
  double variance = 0;
  for (const auto& point : points) {
    const double offset = (point.bytes - mean.bytes) / point.ms;
    covariance += offset * (point.ms - mean.ms) / point.ms;
    variance += offset * offset;
  }
  const double ms_per_byte = covariance / variance;
  const double latency = mean.ms - ms_per_byte * mean.bytes;
  if (!(ms_per_byte > 0 && latency > 0)) return std::nullopt;

  double squares = 0;
  for (const auto& point : points) {
    squares += std::pow((latency + ms_per_byte * point.bytes) / point.ms - 1, 2);
  }
  return Line{.latency_ms = latency,
              .gb_s = 1e-6 / ms_per_byte,
              .half_peak_bytes = latency / ms_per_byte,
              .error = std::sqrt(squares / static_cast<double>(points.size()))};
}

std::vector<Fit> fit_transfers(const Rows& rows) {
  const auto copies = only(
      timed(rows), [](const Record& row) { return row.experiment == "transfer" && row.bytes > 0; });
  std::vector<Fit> fits;
  for (const auto& sizes : grouped(copies, [](const Record& row) {
         return Key{row.scenario, row.contender};
       })) {
    std::vector<Point> points;
    points.reserve(sizes.size());
    for (const auto* row : sizes) {
      points.push_back({static_cast<double>(row->bytes), row->wall_ms.value});
    }
    auto line = fit_line(points);
    if (!line) continue;
    const auto& first = *sizes.front();
    // Some scenarios count each byte of the size twice.
    line->half_peak_bytes *= size_of(first) / static_cast<double>(first.bytes);
    fits.push_back({first.scenario, first.device, variant_of(first), *line});
  }
  return fits;
}

}  // namespace crosskern::report
