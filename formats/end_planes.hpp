#pragma once
// The last plane of each axis, which some writers store as a copy of the first.

#include "formats/grid.hpp"

namespace crosskern::formats {

struct EndPlaneSums {
  double total = 0;    ///< The sum of the values that lie on a last plane
  double gap = 0;      ///< The most by which one differs from its image on a first plane
  double largest = 0;  ///< The largest magnitude among them
};

/// Each axis must have two planes or more, here and below.
EndPlaneSums end_plane_sums(const Grid& grid);

/// Works in place, and leaves the cell to the caller. The grid may be a header without values.
void drop_end_planes(Grid& grid);

}  // namespace crosskern::formats
