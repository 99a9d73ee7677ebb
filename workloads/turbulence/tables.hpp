#pragma once
// All that MXDEFM derives from the grid and the settings, checked and worked out once on the host.

#include <optional>
#include <vector>

#include "crosskern/turbulence.hpp"
#include "workloads/turbulence/cpu/mxdefm.hpp"

namespace crosskern::turbulence {

using cpu_kernels::Cells;
using cpu_kernels::Column;
using cpu_kernels::CompactColumn;
using cpu_kernels::Level;

enum class Routine { horizontal, anisotropic, isotropic };

/// Throws InputError for a value that is no Closure.
Routine routine_for(Closure closure);

struct Tables {
  /// Throws InputError, naming the setting or the field. The grid has passed check_sizes().
  Tables(const TurbulenceGrid& grid, const MixingSettings& settings,
         std::optional<TracerAdvection> tracer);

  Routine routine;
  std::size_t size;  ///< The cells in a field

  /// The cells of the active rows of columns, which alone need to be copied.
  std::size_t first_cell = 0;
  std::size_t cell_count = 0;

  Cells cells{};
  std::vector<Column> columns;
  std::vector<CompactColumn> compact_columns;  ///< For the horizontal routine alone
  std::vector<Level> levels;                   ///< For the others
};

}  // namespace crosskern::turbulence
