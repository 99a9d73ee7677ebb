#include "workloads/hartree/vacuum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace crosskern::hartree {
namespace {

/// Whether the density runs on from the last plane to the first. The tails of a density fall
/// exponentially, so slopes and bends are those of the sums' logarithms.
bool is_continuous_across_faces(const PlaneSums& planes) {
  const auto count = static_cast<std::ptrdiff_t>(planes.size());
  const double floor = 1e-12 * total(planes);
  const auto sum = [&](std::ptrdiff_t at) { return planes[(at + 3 * count) % count] + floor; };
  // From the plane before `at` to that plane, so that slope(0) crosses the faces.
  const auto slope = [&](std::ptrdiff_t at) { return std::log(sum(at) / sum(at - 1)); };
  if (std::abs(slope(0)) > 2 * std::max(std::abs(slope(-1)), std::abs(slope(1))) + 0.1)
    return false;
  if (slope(-1) >= 0 || slope(1) <= 0) return true;

  // The faces lie in a valley. That is a bond which they cut, or else the two ends of a dimer in a
  // tight box. A bond's valley is shallow, or at least rounded, while two tails meet in a point.
  const double typical =
      std::inner_product(planes.begin(), planes.end(), planes.begin(), 0.0) / total(planes);
  const double bottom = std::min(sum(-1), sum(0)) / typical;
  const double bend = slope(1) - slope(-1);
  const double bend_beside = slope(2) - slope(1) + slope(-1) - slope(-2);
  return bottom > 0.25 || (bottom > 0.03 && bend_beside > 0.1 * bend);
}

}  // namespace

double total(const std::vector<double>& sums) {
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

double level_of(const PlaneSums& planes, std::size_t plane) {
  return planes[plane] * static_cast<double>(planes.size()) / total(planes);
}

double level_at_cut(const PlaneSums& planes, std::size_t first) {
  return std::max(level_of(planes, first),
                  level_of(planes, (first == 0 ? planes.size() : first) - 1));
}

std::size_t middle_of_vacuum(const PlaneSums& planes) {
  const std::size_t count = planes.size();
  const double level =
      std::ranges::min(planes) + empty_level * total(planes) / static_cast<double>(count);
  std::size_t middle = 0;
  std::size_t longest = 0;
  std::size_t run = 0;
  for (std::size_t end = 1; end <= 2 * count && run < count; ++end) {
    run = planes[(end - 1) % count] <= level ? run + 1 : 0;
    if (run <= longest) continue;
    longest = run;
    middle = (end - (run + 1) / 2) % count;
  }
  return middle;
}

std::size_t slab_start(const PlaneSums& planes) {
  const std::size_t middle = middle_of_vacuum(planes);
  return level_of(planes, middle) <= thin_level ? middle : 0;
}

std::size_t molecule_start(const PlaneSums& planes) {
  const std::size_t middle = slab_start(planes);
  const double on_faces = std::min(level_of(planes, 0), level_of(planes, planes.size() - 1));
  const bool is_well_above_vacuum = on_faces > std::max(empty_level, 4 * level_of(planes, middle));
  return is_well_above_vacuum && is_continuous_across_faces(planes) ? middle : 0;
}

}  // namespace crosskern::hartree
