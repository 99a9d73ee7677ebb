#include "workloads/turbulence/strips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "workloads/kernels.hpp"
#include "workloads/local_memory.hpp"
#include "workloads/turbulence/strip_rings.hpp"

namespace crosskern::turbulence {
namespace {

using namespace cpu_kernels;

constexpr int warp_items = 32;
constexpr int most_strip_columns = 32;  ///< A helper takes one
constexpr int most_strip_rows = 80;     ///< So that 32 bits index the longest rows of metrics
constexpr std::size_t most_group_bytes = 48 << 10;

/// What a multiprocessor of sm_90 has, and what it adds to each group's local memory. No API
/// tells these for every device, and they only steer the choice between strips that all fit.
constexpr int unit_registers = 65536;
constexpr std::size_t unit_bytes = 228 << 10;
constexpr std::size_t reserved_bytes = 1 << 10;

int count_of(int items, int size) { return (items + size - 1) / size; }

struct StripTuning {
  int walk_width = 4;
  int registers = 128;
  int depth = 3;                ///< As lay_out_rings() takes it
  bool has_helper_warp = true;  ///< Or else the last workers are the helpers too
};

/// The quickest on an H200 at 45 levels, through both APIs and, for plain copies, through PoCL.
/// PoCL takes no limit on registers, so there they are what its compiler was seen to use.
StripTuning tuning_for(const DeviceInfo& device, const ChainPlan& plan, bool has_raised_ground) {
  const int stages = plan.stages;
  const bool is_full = (stages & STAGE_FULL) != 0;
  const bool has_tke = (stages & STAGE_TKEMY) != 0;
  if (!has_bulk_copies(device)) {
    const bool is_large = is_full || (stages & STAGE_MOIST) != 0 ||
                          (has_tke && (has_raised_ground || plan.fills == 0));
    return {
        .walk_width = 2, .registers = is_large ? 168 : 128, .depth = 1, .has_helper_warp = has_tke};
  }
  if (stages & STAGE_MOIST) return {.walk_width = 2, .registers = is_full ? 96 : 72, .depth = 2};
  if (has_tke) return {.registers = 96, .depth = 2};
  if (stages == STAGE_BRUVAIS) return {.registers = 64};
  return {.registers = is_full && (stages & STAGE_MIXING) ? 168 : 128};
}

/// One way to cut a row.
struct StripChoice {
  StripTuning tuning;
  int columns;
  int workers;
  int items;
  StripRings layout;
  std::size_t bytes;  ///< An upper bound of the kernel's Shared

  [[nodiscard]] int groups_per_unit() const {
    const int items_in_unit = unit_registers / (4 * warp_items) / tuning.registers * 4 * warp_items;
    return std::min(items_in_unit / items, static_cast<int>(unit_bytes / (bytes + reserved_bytes)));
  }

  /// The time for a cell, which is 1 where an H200's memory is the limit. Either of two things may
  /// take longer. One is issuing instructions, counted in a warp's for one cell of each item: the
  /// winds beside a walk cost half of that, and the helpers' step one and a half. The other is the
  /// latency of a step, which a unit hides once it works on 1600 cells.
  [[nodiscard]] double cost(int nz) const {
    const double cells = columns * nz;
    const double issued = workers / double{warp_items} * (tuning.walk_width + 0.5) + 1.5;
    return std::max(25 * issued / cells, 1600 / (cells * groups_per_unit()));
  }
};

StripChoice choice_of(const ChainPlan& plan, StripTuning tuning, int columns, bool is_aligned) {
  const int workers =
      count_of(columns / tuning.walk_width * (plan.nz - 2), warp_items) * warp_items;
  const auto layout = lay_out_rings(plan, columns, tuning.depth, is_aligned);
  const int other_floats = ((plan.stages & STAGE_TKEMY) ? 3 * plan.nz + 22 * columns : 0) +
                           ((plan.stages & STAGE_MOIST) ? 4 * columns : 0) + 64;
  return {.tuning = tuning,
          .columns = columns,
          .workers = workers,
          .items = workers + (tuning.has_helper_warp ? warp_items : 0),
          .layout = layout,
          .bytes = sizeof(float) * (layout.floats + other_floats)};
}

/// The cheapest that fits the device. Tall columns take narrower walks, or fewer rows ahead.
std::optional<StripChoice> choose_strip(const DeviceInfo& device, const ChainPlan& plan,
                                        StripTuning tuning, bool is_aligned) {
  const std::size_t most_bytes = std::min(
      {device.local_memory_bytes, most_group_bytes, kernels::local_bytes_for_two_groups(device)});
  std::optional<StripChoice> best;
  for (; tuning.walk_width >= 2; tuning.walk_width /= 2) {
    for (int columns = tuning.walk_width; columns <= most_strip_columns;
         columns += tuning.walk_width) {
      const auto choice = choice_of(plan, tuning, columns, is_aligned);
      if (choice.bytes > most_bytes ||
          static_cast<std::size_t>(choice.items) > kernels::group_size(device)) {
        break;
      }
      if (!best || choice.cost(plan.nz) < best->cost(plan.nz)) best = choice;
    }
    tuning.depth = std::min(tuning.depth, 2);
    tuning.registers = tuning.registers / 32 * 24;
  }
  return best;
}

/// A long strip spreads the steps of its start, but drifts away from the neighbours that share its
/// halo. These were quickest on an H200 at 45 levels.
int usual_rows_for(const DeviceInfo& device, int stages) {
  const bool moves_much =
      (stages & (STAGE_MIXING | STAGE_TKEMY)) != 0 && (stages & STAGE_FULL) == 0;
  return moves_much && has_bulk_copies(device) ? 24 : 64;
}

std::map<std::string, std::string> ring_defines(const StripRings& layout) {
#define CROSSKERN_RING_NAME(type, name) "RING_" #name,
  static constexpr std::array names{ALL_ARRAYS(CROSSKERN_RING_NAME)};
  std::map<std::string, std::string> defines{{"RING_FLOATS", std::to_string(layout.floats)}};
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    const auto& ring = layout.rings.at(slot);
    const std::array members{ring.width,  ring.offset, ring.pitch, ring.slots,
                             ring.period, ring.west,   ring.east,  ring.south,
                             ring.north,  ring.lead,   ring.lag};
    defines[names.at(slot)] = fmt::format("{}", fmt::join(members, ", "));
  }
  return defines;
}

}  // namespace

// Measured on an H200. Bulk copies gain for every chain. Plain ones only draw level with tiles that
// have NVIDIA's prefetches, but gain up to 1.9 times on a whole step through PoCL, which has none.
bool strips_suit(const DeviceInfo& gpu, int stages) {
  const bool is_step = (stages & STAGE_STRAIN) != 0 && (stages & STAGE_BRUVAIS) != 0;
  return has_bulk_copies(gpu) || (gpu.ptx_architecture == 0 && is_step);
}

std::optional<StripPlan> plan_strips(const DeviceInfo& device, const ChainPlan& plan,
                                     StripConditions conditions) {
  const auto tuning = tuning_for(device, plan, conditions.has_raised_ground);
  // Results must not depend on where the arrays lie, so neither may the choice of the kernel.
  if (!choose_strip(device, plan, tuning, false)) return std::nullopt;
  const bool is_bulk = has_bulk_copies(device);
  const bool is_aligned = is_bulk && conditions.arrays_are_aligned;
  const auto choice = choose_strip(device, plan, tuning, is_aligned);
  if (!choice) return std::nullopt;

  StripPlan strips{.columns = choice->columns,
                   .items = choice->items,
                   .groups_per_unit = choice->groups_per_unit(),
                   .usual_rows = usual_rows_for(device, plan.stages),
                   .local_bytes = choice->bytes,
                   .defines = ring_defines(choice->layout)};
  const auto define = [&](const char* name, auto value) {
    strips.defines[name] = std::to_string(value);
  };
  define("CROSSKERN_MOST_REGISTERS", choice->tuning.registers);
  define("PTX_ARCHITECTURE", device.ptx_architecture);
  define("GROUP_SIZE", choice->items);
  define("WORKERS", choice->workers);
  define("WALK_WIDTH", choice->tuning.walk_width);
  define("STRIP_COLUMNS", choice->columns);
  define("LOCAL_BYTES", choice->bytes);
  define("FETCH_DEPTH", choice->tuning.depth);
  define("BULK_COPIES", is_bulk);
  define("ARRAYS_ARE_ALIGNED", is_aligned);
  define("ROW_PHASE", is_bulk ? plan.nz * plan.nx % 32 : 0);
  define("NZ", plan.nz);
  define("HAS_RAISED_GROUND", conditions.has_raised_ground);
  define("MOISTURE", plan.moisture);
  define("SEEKS_ICE", (plan.stages & STAGE_MOIST) != 0 && plan.seeks_ice != 0);
  define("HAS_TRACER", WRITES(plan, horizontal_tracer));
  define("FIXED_WRITES", plan.writes);
  define("FIXED_FILLS", plan.fills);
  return strips;
}

LaunchShape StripPlan::cut(const DeviceInfo& device, ChainPlan& plan, int rows) const {
  const auto units = static_cast<int>(device.compute_units);
  const int height =
      std::max(std::min(plan.end_row, plan.end_y) - std::max(plan.begin_row, plan.begin_y), 0);
  plan.tiles_in_row = (plan.end_x - 1) / columns - plan.begin_x / columns + 1;

  // The strips fill the device a whole number of times, so that no unit idles at the end.
  const Signed64 at_once = Signed64{units} * groups_per_unit;
  const Signed64 waves = Signed64{plan.tiles_in_row} * height / (at_once * usual_rows) + 1;
  const auto bands = static_cast<int>(std::max<Signed64>(waves * at_once / plan.tiles_in_row, 1));
  plan.tile_rows = rows > 0 ? rows : std::clamp(count_of(height, bands), 1, most_strip_rows);

  plan.filling_groups = plan.fills ? std::min(plan.end_row - plan.begin_row, units) : 0;
  const std::size_t groups =
      plan.filling_groups + plan.tiles_in_row * count_of(height, plan.tile_rows);
  return {.groups = {groups}, .group_size = {static_cast<std::size_t>(items)}};
}

}  // namespace crosskern::turbulence
