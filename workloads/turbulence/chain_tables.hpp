#pragma once
// All that a chain derives from the grid and the settings, checked and worked out once on the host.

#include <vector>

#include "crosskern/turbulence.hpp"
#include "workloads/turbulence/cpu/chain.hpp"

namespace crosskern::turbulence {

using cpu_kernels::ChainPlan;

struct ChainTables {
  /// `stages` may be 0, for KLBND alone. Throws InputError, naming the setting or the array. The
  /// grid has passed check_sizes().
  ChainTables(const TurbulenceGrid& grid, const MixingSettings& settings, int stages, bool bounds);

  ChainPlan plan{};  ///< Without the tiles and what changes from run to run
  std::vector<float> levels;

  /// Empty where no stage reads them.
  std::vector<cpu_kernels::Site> sites;
  std::vector<cpu_kernels::Site> tracer_sites;  ///< With the tracers' floor and mixing length
  std::vector<cpu_kernels::Metrics> metrics;
  std::vector<cpu_kernels::Lift> lifts;
};

}  // namespace crosskern::turbulence
