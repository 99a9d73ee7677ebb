#include "workloads/turbulence/chain_kernels.hpp"

#include <algorithm>
#include <tuple>

#include "crosskern/error.hpp"
#include "workloads/kernels.hpp"
#include "workloads/turbulence/checks.hpp"

namespace crosskern::turbulence {
namespace {

using namespace cpu_kernels;

std::string variant_of(int stages) {
  const std::string moist = (stages & STAGE_MOIST) ? "_MOIST" : "";
  if (stages == STAGE_TKEMY) return "TKEMY";
  if ((stages & STAGE_STRAIN) == 0) return "BRUVAIS" + moist;
  if ((stages & STAGE_BRUVAIS) == 0) return (stages & STAGE_FULL) ? "FULL_STRAIN" : "SPLIT_STRAIN";
  if (stages & STAGE_TKEMY) return "OPTION_1" + moist;
  return ((stages & STAGE_FULL) ? "OPTION_3" : "OPTION_2") + moist;
}

/// Fewer registers let more groups hide each other's waits, until values spill.
int registers_for(int stages) {
  if ((stages & STAGE_STRAIN) == 0) return 56;
  if (stages & (STAGE_FULL | STAGE_MIXING)) return 128;
  return stages == STAGE_STRAIN ? 72 : 80;
}

/// The quickest on an H100 at 45 levels. A longer walk spreads the cost of its start, but what its
/// neighbours share with it, and the lowest tendency, leave the cache before their second use.
int rows_for(int stages) {
  if (stages & STAGE_TKEMY) return (stages & STAGE_STRAIN) ? 5 : MOST_STASH_ROWS;
  return stages == (STAGE_STRAIN | STAGE_FULL) ? 32 : 8;
}

int cover(int count, int size) { return (count + size - 1) / size; }

/// A tile of some thousand cells is worth a thread's while. It takes inactive columns too.
LaunchShape plan_for_host(const DeviceInfo& device, Sweep& sweep) {
  const int columns = 4 * static_cast<int>(kernels::group_size(device)) / sweep.nz;
  sweep.tile_columns = std::min(columns, sweep.nx);
  sweep.tile_rows = columns / sweep.tile_columns;
  sweep.tiles_in_row = cover(sweep.nx, sweep.tile_columns);
  const std::size_t tiles =
      sweep.tiles_in_row * cover(sweep.end_row - sweep.begin_row, sweep.tile_rows);
  return {.groups = {tiles}, .group_size = {1}};
}

LaunchShape plan_for_device(const DeviceInfo& device, Sweep& sweep) {
  constexpr int warp = 32;
  const auto most_items = static_cast<int>(kernels::group_size(device));
  const int inner = sweep.nz - 2;
  const int abreast = (sweep.stages & STAGE_STRAIN) ? 2 : 1;
  const int width = sweep.end_x - sweep.begin_x;
  const int height =
      std::max(std::min(sweep.end_row, sweep.end_y) - std::max(sweep.begin_row, sweep.begin_y), 0);

  const int lanes =
      std::clamp(most_items / inner, 1, cover(std::min(width, MOST_TILE_COLUMNS), abreast));
  const int passes = cover(inner, most_items);
  // A driver that compiles for each group size gets one alone.
  const int items =
      device.compiles_at_launch ? most_items : cover(cover(lanes * inner, passes), warp) * warp;
  sweep.tile_columns = lanes * abreast;
  sweep.tiles_in_row = cover(width, sweep.tile_columns);

  int rows = rows_for(sweep.stages);
  if (sweep.stages & (STAGE_TKEMY | STAGE_MOIST))
    rows = std::min(rows, std::min(items, MOST_TILE_COLUMNS) / sweep.tile_columns);
  if (sweep.stages & STAGE_TKEMY)
    rows = std::min(rows, STASH_SIZE(abreast) / (sweep.tile_columns * (inner | 1)));
  // A small grid must still fill the device.
  const std::size_t spread =
      static_cast<std::size_t>(sweep.tiles_in_row) * height / (8 * device.compute_units);
  sweep.tile_rows = static_cast<int>(std::clamp<std::size_t>(spread, 1, rows));
  sweep.filling_groups = sweep.fills ? sweep.end_row - sweep.begin_row : 0;
  const std::size_t groups =
      sweep.filling_groups + sweep.tiles_in_row * cover(height, sweep.tile_rows);
  return {.groups = {groups}, .group_size = {static_cast<std::size_t>(items)}};
}

Signed64 elements_in_row(const Sweep& sweep, std::size_t slot) {
  const bool is_table = slot == slot_sites || slot == slot_metrics || slot == slot_lifts;
  return Signed64{sweep.nx} * (is_table ? 1 : sweep.nz);
}

}  // namespace

void ChainKernels::check(const TurbulenceGrid& grid) {
  check_sizes(grid, MOST_LEVELS);
  if (grid.nz * grid.nx > std::size_t{1} << 24U) {
    throw Unsupported{describe(grid) + " is too large: nz times nx is more than 2^24"};
  }
}

ChainKernels::ChainKernels(Context& context, const ChainTables& tables, bool bounds)
    : context_{context},
      sweep_{tables.sweep},
      bounds_{bounds},
      levels_{context, tables.levels.size()} {
  context.queue().upload(tables.levels, levels_);
  if (bounds) {
    const auto program = kernels::load(context, "klbnd", "PLAIN", klbnd());
    ends_ = program.kernel("klbnd_ends");
    sides_ = program.kernel("klbnd_sides");
  }
}

const Kernel& ChainKernels::chain_for(int writes) {
  // From this size on, a kernel takes long enough for one made to measure to be worth a compile.
  const bool is_fixed = context_.device().dialect != Dialect::host &&
                        Signed64{sweep_.nz} * sweep_.nx * sweep_.ny >= Signed64{1} << 20U;
  const int key = is_fixed ? writes : 0;
  if (const auto known = chains_.find(key); known != chains_.end()) return known->second;

  std::map<std::string, std::string> tuning{
      {"CROSSKERN_MOST_REGISTERS", std::to_string(registers_for(sweep_.stages))}};
  if (is_fixed) {
    tuning.insert({{"FIXED_NZ", std::to_string(sweep_.nz)},
                   {"FIXED_NX", std::to_string(sweep_.nx)},
                   {"FIXED_WRITES", std::to_string(writes)},
                   {"FIXED_FILLS", std::to_string(sweep_.fills)}});
  }
  const auto program =
      kernels::load(context_, "chain", variant_of(sweep_.stages), chain(), std::move(tuning));
  return chains_.emplace(key, program.kernel("chain")).first->second;
}

void ChainKernels::launch(Rows rows, const std::array<Berth, slots>& arrays, int writes) {
  auto sweep = sweep_;
  sweep.begin_row = static_cast<int>(rows.begin);
  sweep.end_row = static_cast<int>(rows.end);
  sweep.writes = writes;
  std::array<BufferView<float>, slots> views;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    views.at(slot) = BufferView<float>{arrays.at(slot).view};
    sweep.origin[slot] =
        static_cast<Signed64>(arrays.at(slot).first_row) * elements_in_row(sweep, slot);
  }

  const auto& device = context_.device();
  const auto queue = [&](const Kernel& kernel, const LaunchShape& shape) {
    std::apply(
        [&](const auto&... each) {
          context_.queue().launch(kernel, shape, sweep, levels_, each...);
        },
        views);
  };
  if (sweep.stages != 0) {
    queue(chain_for(writes),
          (device.dialect == Dialect::host ? plan_for_host : plan_for_device)(device, sweep));
  }
  if (!bounds_) return;
  const std::size_t height = rows.end - rows.begin;
  queue(ends_, LaunchShape::cover(height * sweep.nx, kernels::group_size(device)));
  queue(sides_,
        LaunchShape::cover(2 * (height + sweep.nx) * sweep.nz, kernels::group_size(device)));
}

}  // namespace crosskern::turbulence
