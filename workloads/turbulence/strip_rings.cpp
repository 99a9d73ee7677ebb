#include "workloads/turbulence/strip_rings.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace crosskern::turbulence {
namespace {

using namespace cpu_kernels;

/// The copy engine cuts a row at the lines of both memories. Where those did not match, an H200
/// touched a quarter more sectors. It fetches in 64 bytes and sends in 128. These are in floats.
constexpr int fetch_period = 16;
constexpr int send_period = 32;

template <class Table>
constexpr int floats_of = sizeof(Table) / sizeof(float);

int round_up(int count, int unit) { return (count + unit - 1) / unit * unit; }

/// What the stages read and write of each array, and when. The rings have no place yet.
std::array<StripRing, SLOT_COUNT> uses_of(const ChainPlan& plan) {
  const auto has = [&](int stages) { return (plan.stages & stages) != 0; };
  const auto stencil = [](int width) {
    return StripRing{.width = width, .west = 1, .east = 1, .south = 1, .north = 1, .lead = 1};
  };
  const int nz = plan.nz;
  std::array<StripRing, SLOT_COUNT> rings{};
  const auto read_if = [&](bool is_read, Slot slot) {
    if (is_read) rings.at(slot) = {.width = nz, .lead = 0};
  };

  for (std::size_t slot = 0; slot < rings.size(); ++slot) {
    if ((plan.writes >> slot & 1) != 0) rings.at(slot) = {.width = nz, .lag = 1};
  }
  if (has(STAGE_STRAIN)) {
    rings[slot_metrics] = stencil(floats_of<Metrics>);
    rings[slot_u] = {.width = nz, .west = 1, .south = 1, .north = 1, .lead = 1};
    rings[slot_v] = {.width = nz, .west = 1, .east = 1, .south = 1, .lead = 0};
  }
  if (has(STAGE_FULL)) {
    rings[slot_lifts] = stencil(floats_of<Lift>);
    rings[slot_w] = stencil(nz);
  }
  if (has(~(STAGE_STRAIN | STAGE_FULL))) rings[slot_sites] = {.width = floats_of<Site>, .lead = 0};
  if (WRITES(plan, horizontal_tracer)) rings[slot_tracer_sites] = rings[slot_sites];
  read_if(has(STAGE_BRUVAIS), slot_theta);
  read_if(has(STAGE_BRUVAIS) && plan.moisture > 0, slot_vapour);
  read_if(has(STAGE_MOIST), slot_total_water);
  read_if(has(STAGE_MOIST) && plan.moisture == 3, slot_cloud_water);
  read_if(has(STAGE_MOIST) && plan.moisture >= 2, slot_exner);
  read_if(has(STAGE_MOIST) && plan.moisture >= 2, slot_base_exner);
  read_if(has(STAGE_MIXING | STAGE_TKEMY), slot_density);
  read_if(plan.stages == STAGE_TKEMY, slot_vertical_deformation);
  read_if(plan.stages == STAGE_TKEMY, slot_buoyancy);
  if (has(STAGE_TKEMY)) {
    // The sums over a column take two steps, and the lowest tendency is finished one step late.
    rings[slot_tke] = {.width = nz, .lead = 2};
    rings[slot_sites].lead = 2;
    if (WRITES(plan, tendency)) rings[slot_tendency] = {.width = nz, .lead = 0, .lag = 2};
  }
  return rings;
}

/// A row holds its slot from the step that asks for it to the last that reads or sends it.
int count_slots(const ChainPlan& plan, std::size_t slot, const StripRing& ring, int depth) {
  const int steps_before = ring.lead < 0 ? 0 : ring.lead + depth - 1;
  int steps_after = 0;
  if (slot == slot_u) steps_after = -1;  // A walk carries u on from the row to the north.
  if (slot == slot_sites && (plan.stages & STAGE_TKEMY)) steps_after = 1;
  // Plain copies send a row between two steps, and bulk copies during the second.
  if (ring.lag > 0) steps_after = depth == 1 ? ring.lag - 1 : ring.lag;
  const int slots = steps_before + 1 + steps_after;
  // A power of two spares each step a division, where it costs little memory.
  const bool is_rounded = slot < slot_u || depth <= 2;
  return is_rounded ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(slots))) : slots;
}

/// How far into its slot a row may lie.
int greatest_phase(const ChainPlan& plan, const StripRing& ring, int columns, bool is_aligned) {
  const int grain = is_aligned ? std::gcd(ring.period, std::gcd(plan.nx, columns) * plan.nz) : 1;
  return ring.period - grain + (grain - ring.west * plan.nz % grain) % grain;
}

}  // namespace

StripRings lay_out_rings(const ChainPlan& plan, int columns, int depth, bool arrays_are_aligned) {
  StripRings layout{.rings = uses_of(plan)};
  for (std::size_t slot = 0; slot < layout.rings.size(); ++slot) {
    auto& ring = layout.rings.at(slot);
    if (ring.width == 0) continue;
    const bool is_field = slot >= slot_u;
    if (is_field && depth > 1) ring.period = ring.lag > 0 ? send_period : fetch_period;
    // STRAIN loads, and drops, the float before a row of w. No copy may be writing that meanwhile.
    const int spare = slot == slot_v || slot == slot_w ? 4 : 0;
    const int floats = greatest_phase(plan, ring, columns, arrays_are_aligned) +
                       (ring.west + columns + ring.east) * ring.width + spare;
    ring.pitch = round_up(floats, std::max(ring.period, 4));
    ring.slots = count_slots(plan, slot, ring, depth);
    ring.offset = round_up(layout.floats, ring.period);
    layout.floats = ring.offset + ring.slots * ring.pitch;
  }
  return layout;
}

}  // namespace crosskern::turbulence
