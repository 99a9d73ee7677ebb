#include "workloads/turbulence/chain_kernels.hpp"

#include <algorithm>
#include <tuple>

#include "crosskern/error.hpp"
#include "runtime/memory.hpp"
#include "workloads/kernels.hpp"
#include "workloads/turbulence/checks.hpp"

namespace crosskern::turbulence {
namespace {

using namespace cpu_kernels;

/// Fewer registers let more groups hide each other's waits, until values spill.
int registers_for(int stages) {
  if ((stages & STAGE_STRAIN) == 0) return 56;
  if (stages & (STAGE_FULL | STAGE_MIXING)) return 128;
  return stages == STAGE_STRAIN ? 72 : 80;
}

/// The quickest on an H100 at 45 levels. A longer walk spreads the cost of its start, but what its
/// neighbours share with it, and the lowest tendency, leave the cache before their second use.
int rows_for(int stages) {
  if (stages & STAGE_TKEMY) return (stages & STAGE_STRAIN) ? 5 : MOST_TKE_ROWS;
  return stages == (STAGE_STRAIN | STAGE_FULL) ? 32 : 8;
}

/// With two columns for each item, the largest chain leaves a gfx1100 registers for one group only.
bool walks_single_columns(const DeviceInfo& device, int stages) {
  return device.ptx_architecture == 0 && (stages & STAGE_FULL) != 0 && (stages & STAGE_MOIST) != 0;
}

int cover(int count, int size) { return (count + size - 1) / size; }

/// A tile of some thousand cells is worth a thread's while. It takes inactive columns too.
LaunchShape plan_for_host(std::size_t group_size, ChainPlan& plan) {
  const int columns = 4 * static_cast<int>(group_size) / plan.nz;
  plan.tile_columns = std::min(columns, plan.nx);
  plan.tile_rows = columns / plan.tile_columns;
  plan.tiles_in_row = cover(plan.nx, plan.tile_columns);
  const std::size_t tiles =
      plan.tiles_in_row * cover(plan.end_row - plan.begin_row, plan.tile_rows);
  return {.groups = {tiles}, .group_size = {1}};
}

LaunchShape plan_for_device(const DeviceInfo& device, std::size_t group_size, ChainPlan& plan) {
  constexpr int warp = 32;
  const auto most_items = static_cast<int>(group_size);
  const int inner = plan.nz - 2;
  const int walk_width =
      (plan.stages & STAGE_STRAIN) && !walks_single_columns(device, plan.stages) ? 2 : 1;
  const int width = plan.end_x - plan.begin_x;
  const int height =
      std::max(std::min(plan.end_row, plan.end_y) - std::max(plan.begin_row, plan.begin_y), 0);

  const int lanes =
      std::clamp(most_items / inner, 1, cover(std::min(width, MOST_TILE_COLUMNS), walk_width));
  const int passes = cover(inner, most_items);
  // Idle items cost a processor little, and PoCL would compile again for each size of group.
  const int items = device.type == DeviceType::cpu
                        ? most_items
                        : std::min(cover(cover(lanes * inner, passes), warp) * warp, most_items);
  plan.tile_columns = lanes * walk_width;
  if (items < plan.tile_columns) {
    throw Unsupported{"the turbulence kernels need groups of at least 2 items on " + device.id};
  }
  plan.tiles_in_row = cover(width, plan.tile_columns);

  int rows = rows_for(plan.stages);
  if (plan.stages & (STAGE_TKEMY | STAGE_MOIST))
    rows = std::min(rows, std::min(items, MOST_TILE_COLUMNS) / plan.tile_columns);
  if (plan.stages & STAGE_TKEMY)
    rows = std::min(rows, LOCAL_TKE_SIZE(walk_width) / (plan.tile_columns * (inner | 1)));
  // A small grid must still fill the device.
  const std::size_t spread =
      static_cast<std::size_t>(plan.tiles_in_row) * height / (8 * device.compute_units);
  plan.tile_rows = static_cast<int>(std::clamp<std::size_t>(spread, 1, rows));
  plan.filling_groups = plan.fills ? plan.end_row - plan.begin_row : 0;
  const std::size_t groups =
      plan.filling_groups + plan.tiles_in_row * cover(height, plan.tile_rows);
  return {.groups = {groups}, .group_size = {static_cast<std::size_t>(items)}};
}

Signed64 elements_in_row(const ChainPlan& plan, std::size_t slot) {
  const bool is_table = slot < slot_u;
  return Signed64{plan.nx} * (is_table ? 1 : plan.nz);
}

/// From this size on, a kernel takes long enough for one made to measure to be worth a compile.
constexpr Signed64 large_cells = 1 << 20;

Signed64 cells_of(const ChainPlan& plan) { return Signed64{plan.nz} * plan.nx * plan.ny; }

/// On a CPU, PoCL is quicker with tiles.
bool gains_from_strips(const Context& context, const ChainPlan& plan) {
  const auto& device = context.device();
  const auto& options = context.options();
  const bool is_prebuilt =
      options.prebuilt && options.math == Math::matched && kernels::has_prebuilt(device.dialect);
  if (device.type != DeviceType::gpu || is_prebuilt || cells_of(plan) < large_cells) return false;
  return strips_suit(device, plan.stages);
}

}  // namespace

std::string variant_of(int stages) {
  const std::string moist = (stages & STAGE_MOIST) ? "_MOIST" : "";
  if (stages == STAGE_TKEMY) return "TKEMY";
  if ((stages & STAGE_STRAIN) == 0) return "BRUVAIS" + moist;
  if ((stages & STAGE_BRUVAIS) == 0) return (stages & STAGE_FULL) ? "FULL_STRAIN" : "SPLIT_STRAIN";
  if (stages & STAGE_TKEMY) return "OPTION_1" + moist;
  return ((stages & STAGE_FULL) ? "OPTION_3" : "OPTION_2") + moist;
}

std::map<std::string, std::string> tile_defines(const DeviceInfo& device, const ChainPlan& plan,
                                                int writes, bool is_fixed) {
  std::map<std::string, std::string> tuning{
      {"CROSSKERN_MOST_REGISTERS", std::to_string(registers_for(plan.stages))}};
  if (walks_single_columns(device, plan.stages)) tuning["WALK_WIDTH"] = "1";
  if ((plan.stages & STAGE_TRACER) == 0) tuning["HAS_TRACER"] = "0";
  if (is_fixed) {
    tuning.insert({{"FIXED_NZ", std::to_string(plan.nz)},
                   {"FIXED_NX", std::to_string(plan.nx)},
                   {"FIXED_WRITES", std::to_string(writes)},
                   {"FIXED_FILLS", std::to_string(plan.fills)}});
  }
  return tuning;
}

void ChainKernels::check(const TurbulenceGrid& grid) {
  check_sizes(grid, MOST_LEVELS);
  if (grid.nz * grid.nx > std::size_t{1} << 24U) {
    throw Unsupported{describe(grid) + " is too large: nz times nx is more than 2^24"};
  }
}

ChainKernels::ChainKernels(Context& context, const ChainTables& tables, bool bounds)
    : context_{context},
      plan_{tables.plan},
      bounds_{bounds},
      has_raised_ground_{
          std::ranges::any_of(tables.sites, [](const Site& site) { return site.first_level > 1; })},
      levels_{context, tables.levels.size()} {
  context.queue().upload(tables.levels, levels_);
  if (bounds) {
    const auto program = kernels::load(context, "klbnd", "PLAIN", klbnd());
    bounds_group_size_ = program.group_size;
    ends_ = program.kernel("klbnd_ends");
    sides_ = program.kernel("klbnd_sides");
  }
}

const ChainKernels::TileKernel& ChainKernels::chain_for(int writes) {
  const bool is_fixed =
      context_.device().dialect != Dialect::host && cells_of(plan_) >= large_cells;
  const int key = is_fixed ? writes : 0;
  if (const auto known = chains_.find(key); known != chains_.end()) return known->second;

  const auto tuning = tile_defines(context_.device(), plan_, writes, is_fixed);
  const auto program = kernels::load(context_, "chain", variant_of(plan_.stages), chain(), tuning);
  return chains_.emplace(key, TileKernel{program.group_size, program.kernel("chain")})
      .first->second;
}

const ChainKernels::StripKernel* ChainKernels::strips_for(
    const ChainPlan& plan, const std::array<DeviceSlice, slots>& arrays) {
  if (plan.stages == 0 || context_.device().dialect == Dialect::host) return nullptr;
  if (!forced_ && !gains_from_strips(context_, plan)) return nullptr;
  bool is_aligned = true;
  for (std::size_t slot = slot_u; slot < slots; ++slot) {
    const auto& view = arrays.at(slot).view;
    if (view.bytes == 0) continue;
    is_aligned &= plan.origin[slot] % 4 == 0 && detail::is_vector_aligned(context_, view);
  }

  const std::pair key{plan.writes, is_aligned};
  auto known = strips_.find(key);
  if (known == strips_.end()) {
    auto made =
        detail::within_real_limits(context_, [&](DeviceInfo device) -> std::optional<StripKernel> {
          if (forced_ && forced_->is_portable) device.ptx_architecture = 0;
          auto strips = plan_strips(device, plan, {has_raised_ground_, is_aligned});
          if (!strips) return std::nullopt;
          strips->defines[variant_of(plan.stages)] = "1";
          const Program program{context_,
                                kernels::specialised("strips", device.dialect, strips->defines)};
          detail::require_fit(context_, program, static_cast<std::size_t>(strips->items));
          return StripKernel{std::move(*strips), program.kernel("strips")};
        });
    known = strips_.emplace(key, std::move(made)).first;
  }
  return known->second ? &*known->second : nullptr;
}

void ChainKernels::launch(Rows rows, const std::array<DeviceSlice, slots>& arrays, int writes) {
  auto plan = plan_;
  plan.begin_row = static_cast<int>(rows.begin);
  plan.end_row = static_cast<int>(rows.end);
  plan.writes = writes;
  std::array<BufferView<float>, slots> views;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    views.at(slot) = BufferView<float>{arrays.at(slot).view};
    plan.origin[slot] =
        static_cast<Signed64>(arrays.at(slot).first_row) * elements_in_row(plan, slot);
  }

  const auto& device = context_.device();
  const auto queue = [&](const Kernel& kernel, const LaunchShape& shape) {
    std::apply(
        [&](const auto&... each) {
          context_.queue().launch(kernel, shape, plan, levels_, each...);
        },
        views);
  };
  if (const auto* const strips = strips_for(plan, arrays)) {
    queue(strips->kernel, strips->plan.cut(device, plan, forced_ ? forced_->rows : 0));
  } else if (plan.stages != 0) {
    const auto& [group_size, kernel] = chain_for(writes);
    queue(kernel, device.dialect == Dialect::host ? plan_for_host(group_size, plan)
                                                  : plan_for_device(device, group_size, plan));
  }
  if (!bounds_) return;
  const std::size_t height = rows.end - rows.begin;
  queue(ends_, LaunchShape::cover(height * plan.nx, bounds_group_size_));
  queue(sides_, LaunchShape::cover(2 * (height + plan.nx) * plan.nz, bounds_group_size_));
}

}  // namespace crosskern::turbulence
