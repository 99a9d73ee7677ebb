#pragma once
// Where a density's vacuum lies along one axis.

#include <cstddef>
#include <vector>

namespace crosskern::hartree {

/// The summed magnitudes of each mesh plane that crosses an axis.
using PlaneSums = std::vector<double>;

/// A plane is empty if it holds this fraction of the mean plane, or less.
inline constexpr double empty_level = 1e-3;

/// A plane that holds more than this fraction is in no vacuum, however thin.
inline constexpr double thin_level = 0.2;

double total(const std::vector<double>& sums);

/// A plane's sum, as a fraction of the mean plane's.
double level_of(const PlaneSums& planes, std::size_t plane);

/// That fraction for the fuller of the two faces of a box that begins at the plane `first`.
double level_at_cut(const PlaneSums& planes, std::size_t first);

/// The middle of the longest run of planes that are about as empty as the emptiest. That one alone
/// could lie anywhere in a vacuum of zeros or of noise, or in a narrow gap within a slab.
std::size_t middle_of_vacuum(const PlaneSums& planes);

/// The plane at which a slab's cell should begin: the middle of its vacuum, or 0 if it has none.
std::size_t slab_start(const PlaneSums& planes);

/// The plane at which a molecule's box should begin: 0 unless the molecule wraps round the faces.
std::size_t molecule_start(const PlaneSums& planes);

/// Whether the density breaks off before the plane `first`, as no periodic one does.
bool is_cut_at(const PlaneSums& planes, std::size_t first);

}  // namespace crosskern::hartree
