#include "workloads/hartree/vacuum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace crosskern::hartree {
namespace {

/// How a density passes from the plane before `first` to that plane. Its tails fall exponentially,
/// so slopes and bends are those of the sums' logarithms.
class Seam {
 public:
  Seam(const PlaneSums& planes, std::size_t first) {
    const double floor = 1e-12 * total(planes);
    const std::size_t count = planes.size();
    for (std::size_t at = 0; at < slopes_.size(); ++at) {
      const std::size_t plane = first + at + reach * count - reach;
      slopes_.at(at) =
          std::log((planes[plane % count] + floor) / (planes[(plane + count - 1) % count] + floor));
    }
  }

  [[nodiscard]] bool has_jump() const {
    return std::abs(slope(0)) > 2 * std::max(std::abs(slope(-1)), std::abs(slope(1))) + 0.1;
  }

  /// Whether two tails meet here in a point, as they do only where a box is cut out of open space.
  /// Tails that overlap round their valley off, so that the planes beside it bend too.
  [[nodiscard]] bool has_kink() const {
    const auto bend = [&](int to) {
      return slope(to) - slope(to - 1) + slope(1 - to) - slope(-to);
    };
    // Further out, the tails' own shape sets the bend.
    return slope(-1) < 0 && slope(1) > 0 && bend(2) < 0.25 * bend(1) &&
           bend(2) - bend(3) < 0.08 * (bend(1) - bend(3)) && bend(1) > bend(3);
  }

 private:
  static constexpr int reach = 3;

  [[nodiscard]] double slope(int from_seam) const { return slopes_.at(reach + from_seam); }

  std::array<double, 2 * reach + 1> slopes_{};
};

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
  const Seam faces{planes, 0};
  if (!(on_faces > std::max(empty_level, 4 * level_of(planes, middle))) || faces.has_jump())
    return 0;
  // A kink shows a dimer in a tight box, unless it lies as high as only a bond does.
  const double typical =
      std::inner_product(planes.begin(), planes.end(), planes.begin(), 0.0) / total(planes);
  const bool is_bond = std::min(planes.front(), planes.back()) > 0.25 * typical;
  return is_bond || !faces.has_kink() ? middle : 0;
}

bool is_cut_at(const PlaneSums& planes, std::size_t first) {
  const Seam seam{planes, first};
  return planes.size() >= 8 && (seam.has_jump() || seam.has_kink());
}

}  // namespace crosskern::hartree
