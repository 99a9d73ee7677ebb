#pragma once
// The kernels of one chain, and the tiles that they work in.

#include <array>
#include <map>

#include "crosskern/context.hpp"
#include "workloads/turbulence/chain_tables.hpp"
#include "workloads/turbulence/slab_pipeline.hpp"

namespace crosskern::turbulence {

inline constexpr std::size_t slots = cpu_kernels::SLOT_COUNT;

class ChainKernels {
 public:
  /// Throws Unsupported for a grid that is past the limits of the tiles.
  static void check(const TurbulenceGrid& grid);

  ChainKernels(Context& context, const ChainTables& tables, bool bounds);

  /// Queues the work on `rows`. `writes` has a bit for each slot.
  void launch(Rows rows, const std::array<DeviceSlice, slots>& arrays, int writes);

 private:
  const Kernel& chain_for(int writes);

  Context context_;
  ChainPlan plan_;
  bool bounds_;
  std::map<int, Kernel> chains_;  ///< By the outputs that they are made for
  Kernel ends_;
  Kernel sides_;
  Buffer<float> levels_;
};

}  // namespace crosskern::turbulence
