#pragma once
// A grid as its file stores it, before its unit and its end planes are settled.

#include <optional>
#include <string>

#include "formats/grid.hpp"
#include "formats/heading.hpp"

namespace crosskern::formats {

struct StoredGrid {
  Grid grid;  ///< Every stored plane, in the cell that holds them all, and in the file's unit
  Quantity quantity = Quantity::unnamed;  ///< As the heading names it
  Conventions conventions{};
  Matrix3 closed_cell{};  ///< The cell, if the last plane of each axis repeats the first
};

/// Chooses the unit and the end planes of a cube or XSF grid, from the options, the writer's
/// conventions and the charge. Gives electrons/Bohr^3. Throws InputError if the unit is ambiguous.
Grid as_density(const std::filesystem::path& path, StoredGrid stored, const ReadOptions& options);

}  // namespace crosskern::formats
