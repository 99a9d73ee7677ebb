#include "formats/end_planes.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace crosskern::formats {

EndPlaneSums end_plane_sums(const Grid& grid) {
  const auto [n1, n2, n3] = grid.mesh;
  EndPlaneSums sums;
  for (std::size_t k = 0; k < n3; ++k) {
    for (std::size_t j = 0; j < n2; ++j) {
      const double* const row = &grid.values[n1 * (j + n2 * k)];
      const double* const image = &grid.values[n1 * (j % (n2 - 1) + n2 * (k % (n3 - 1)))];
      for (std::size_t i = row == image ? n1 - 1 : 0; i < n1; ++i) {
        sums.total += row[i];
        sums.gap = std::max(sums.gap, std::abs(row[i] - image[i % (n1 - 1)]));
        sums.largest = std::max(sums.largest, std::abs(row[i]));
      }
    }
  }
  return sums;
}

void drop_end_planes(Grid& grid) {
  const auto stored = grid.mesh;
  for (auto& count : grid.mesh) --count;
  if (grid.values.empty()) return;
  const auto [n1, n2, n3] = grid.mesh;
  for (std::size_t k = 0; k < n3; ++k) {
    for (std::size_t j = 0; j < n2; ++j) {
      std::memmove(&grid.values[n1 * (j + n2 * k)], &grid.values[stored[0] * (j + stored[1] * k)],
                   n1 * sizeof(double));
    }
  }
  grid.values.resize(n1 * n2 * n3);
}

}  // namespace crosskern::formats
