#include "workloads/hartree/fused/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "workloads/hartree/fused/whole.hpp"
#include "workloads/hartree/problem.hpp"
#include "workloads/local_memory.hpp"

namespace crosskern::hartree {
namespace {

using Radices = std::vector<std::size_t>;

constexpr std::size_t most_stages = 4;
constexpr std::size_t largest_radix = 32;
constexpr std::size_t cache_line_bytes = 128;
constexpr std::size_t sum_count = 7;

std::size_t tiles_for(std::size_t count, std::size_t each) { return (count + each - 1) / each; }

/// The most even split of `length` into `stages` falling factors of at most `most`.
std::optional<Radices> split(std::size_t length, std::size_t stages, std::size_t most) {
  if (stages == 1) return length <= most ? std::optional{Radices{length}} : std::nullopt;
  for (std::size_t first = 2; first <= most; ++first) {
    if (length % first != 0) continue;
    if (auto rest = split(length / first, stages - 1, first)) {
      rest->insert(rest->begin(), first);
      return rest;
    }
  }
  return std::nullopt;
}

/// The fewest stages, since each after the first costs a trip through local memory.
std::optional<Radices> radices_of(std::size_t length, std::size_t most) {
  if (smooth_length(length, 13) != length) return std::nullopt;
  for (; most <= largest_radix; ++most) {
    for (std::size_t stages = 1; stages <= most_stages; ++stages) {
      if (auto radices = split(length, stages, most)) return radices;
    }
  }
  return std::nullopt;
}

/// TILE_LINE of workloads/hartree/kernels/fft.h.
std::size_t tile_line(std::size_t length, const Radices& radices) {
  return radices.front() * ((length / radices.front()) | 1U);
}

/// Two stages beat three on an H200, up to where registers run short. Other compilers spill sooner.
std::optional<Radices> long_stages(std::size_t length, const FusedPlan& plan, std::size_t axis) {
  if (!plan.takes_ptx) return std::nullopt;
  const std::size_t most_doubles = axis == 2 ? 30 : 24;
  const std::size_t most = plan.shape.is_double ? most_doubles : 32;
  // The last stage of the lines also holds the Coulomb kernel's values.
  if (auto even = axis == 2 ? std::nullopt : split(length, 2, 24)) return even;
  for (std::size_t last = 16; last * most >= length; --last) {
    if (length % last == 0) return Radices{length / last, last};
  }
  return std::nullopt;
}

/// The lowest limit that lets one more warp run, and under which CUDA 13 spills next to nothing on
/// sm_90.
std::size_t registers_for(std::size_t axis, std::size_t radix, bool is_double) {
  if (radix > 24) return is_double ? 168 : 128;
  if (radix > 16) return is_double ? 168 : 80;
  if (!is_double) return 64;
  if (axis == 2 || radix > 14) return 128;
  return radix > 10 ? 96 : 80;
}

std::optional<AxisPlan> plan_axis(const DeviceInfo& device, const FusedPlan& plan, std::size_t axis,
                                  const FusedSettings& settings) {
  const auto& shape = plan.shape;
  const std::size_t length = shape.mesh.at(axis);
  auto radices = radices_of(length, settings.most_radix.value_or(16));
  if (!radices) return std::nullopt;
  if (radices->size() > 2 && !settings.most_radix) {
    radices = long_stages(length, plan, axis).value_or(*radices);
  }
  const std::size_t radix = radices->front();
  const std::size_t point_bytes = 2 * shape.value_bytes();
  // NVIDIA's OpenCL keeps a few bytes of local memory for itself.
  const std::size_t declared = std::min<std::size_t>(48 << 10, device.local_memory_bytes) - 64;
  const std::size_t line_bytes = tile_line(length, *radices) * point_bytes;
  if (line_bytes > declared) return std::nullopt;

  // Tiles of three to a unit leave enough items running only if those have many registers.
  const bool is_wide = radix > 24 || (axis == 2 && (radix > 16 || shape.is_double));
  const bool is_narrow = axis < 2 && radix > 16 && radix <= 24;
  const std::size_t room = std::max(
      declared, is_wide ? std::min<std::size_t>(settings.extras.local_bytes, 72 << 10) : 0);
  // The third axis also adds up its sums in the tile.
  const std::size_t most_items = std::min(
      {settings.group_size.value_or(radix > 16 ? 384 : 256), std::bit_floor(device.max_group_size),
       std::bit_floor(room / (sum_count * shape.value_bytes()))});

  // Rows are contiguous, and need only keep the items busy. Other lines are as far apart as a row
  // or a plane, and the tile's width is the length of each access.
  const std::size_t width = cache_line_bytes / point_bytes;
  const std::size_t narrowest = axis == 0 ? 1 : width / 2;
  std::size_t lines = std::max(std::bit_floor(512 * radix / length), axis == 0 ? 1 : width);
  if (axis < 2) {
    // These tiles lie within one plane, and a small mesh must still give each unit a few.
    const std::size_t in_plane = axis == 0 ? tiles_for(plan.box.mesh[1], 2) : shape.spectrum_row();
    while (lines > narrowest &&
           (lines > in_plane || in_plane * plan.box.mesh[2] / lines < 2 * device.compute_units))
      lines /= 2;
  } else if (radices->size() > 1) {
    lines = length <= 128 ? 16 : width;
  }
  if (is_narrow) lines = std::min<std::size_t>(lines, 8);
  // A single line that leaves no room for a second group is still taken.
  const std::size_t tile_bytes =
      std::clamp(kernels::local_bytes_for_two_groups(device), line_bytes, room);
  lines = std::bit_floor(std::min({lines, tile_bytes / line_bytes, most_items}));

  // An item has one task of each stage while the radices are small, and otherwise of the first.
  std::size_t points = radices->back();
  if (radix > 24 || (axis == 2 && length > 16 * radices->back()))
    points = std::max<std::size_t>(radix, 16);
  const std::size_t step = std::max<std::size_t>(lines, 32);
  const std::size_t items = std::min(tiles_for(lines * length / points, step) * step,
                                     std::max(most_items / step, 1UL) * step);
  return AxisPlan{*radices, lines, std::min(items, most_items),
                  registers_for(axis, radix, shape.is_double)};
}

void chain(FusedPlan& plan, const DeviceInfo& device) {
  auto& [rows, columns, lines] = plan.axes;
  plan.scheme = PlaneScheme::chained;
  rows.group_size = columns.group_size =
      tiles_for(std::max(rows.group_size, columns.group_size), columns.lines) * columns.lines;
  rows.registers = std::max(rows.registers, columns.registers);

  // Bytes for each compute unit. On an H100, followers wait at half this lag, and at twice this
  // their planes have left the cache.
  constexpr double lag_bytes = 80e3;
  constexpr double ahead_bytes = 19e3;
  const auto planes_in = [&](double bytes_per_unit) {
    const double share = bytes_per_unit * static_cast<double>(device.compute_units) /
                         static_cast<double>(plan.shape.spectrum_bytes());
    return static_cast<std::size_t>(
        std::max(std::round(share * static_cast<double>(plan.shape.mesh[2])), 1.0));
  };
  plan.lag = planes_in(lag_bytes);
  // In single precision enough groups of the inverse run at once to hide the memory's latency.
  plan.ahead[0] = planes_in(ahead_bytes);
  plan.ahead[1] = plan.shape.is_double ? plan.ahead[0] : 0;
}

}  // namespace

std::optional<FusedPlan> plan_fused(const DeviceInfo& device, const seam::FftShape& shape,
                                    const seam::FftShape& box, const FusedSettings& settings) {
  if (device.local_memory_bytes == 0) return std::nullopt;
  FusedPlan plan{.shape = shape,
                 .box = box,
                 .part = settings.part,
                 .takes_ptx = device.ptx_architecture >= 75};
  const auto third = plan_axis(device, plan, 2, settings);
  if (!third) return std::nullopt;
  plan.axes[2] = *third;
  // In single precision, a kernel of three stages has no instructions to spare for asking.
  if (!plan.part && plan.outgrows_cache() && (shape.is_double || third->radices.size() < 3)) {
    // On an H200, half or twice this many bytes for each unit gain half as much.
    const std::size_t bytes_of_a_k2 = shape.spectrum_bytes() / shape.rows() * box.mesh[2];
    plan.ahead[2] = tiles_for((60 << 10) * device.compute_units, bytes_of_a_k2);
  }

  const auto first = plan_axis(device, plan, 0, settings);
  const auto second = plan_axis(device, plan, 1, settings);
  if (!first || !second || settings.scheme == PlaneScheme::by_library) {
    plan.library = settings.library;
    return plan.is_tabulated() ? std::nullopt : std::optional{plan};
  }
  plan.axes = {*first, *second, *third};
  plan.scheme = PlaneScheme::two_passes;
  plan.starts_early = settings.extras.starts_early;
  // Padding a short row to whole cache lines would leave many items idle.
  plan.align =
      std::min({std::max(second->lines, third->lines), cache_line_bytes / (2 * shape.value_bytes()),
                std::bit_ceil(shape.spectrum_row() / 8)});

  // Rows that start on a sector gain nothing by being rotated.
  const std::size_t unrotated = std::gcd(plan.align, shape.mesh[0] / 2);
  if (plan.is_split() && unrotated * 2 * shape.value_bytes() >= 32) plan.align = unrotated;

  // A part's lines are dealt out singly, from rows that are not rotated.
  if (plan.part) plan.align = 1;

  if (settings.scheme.value_or(PlaneScheme::whole) == PlaneScheme::whole) {
    if (auto whole = with_whole_planes(plan, device, settings)) return whole;
  }
  // Chaining pays only where a plane has several tiles of each kind.
  const bool chaining_pays = plan.takes_ptx && box.mesh[1] >= 4 * first->lines &&
                             shape.spectrum_row() >= 2 * second->lines;
  if (settings.scheme ? settings.scheme == PlaneScheme::chained : chaining_pays)
    chain(plan, device);
  return plan;
}

std::size_t FusedPlan::groups(Pass pass) const {
  if (pass == Pass::rows) return tiles_for(box.mesh[1], 2 * axes[0].lines);
  if (pass == Pass::columns) return tiles_for(shape.spectrum_row(), axes[1].lines);
  if (pass == Pass::chained) return groups(Pass::rows) + groups(Pass::columns);
  if (pass == Pass::whole) return cluster;
  if (part) return tiles_for(part->most_lines, axes[2].lines);
  const std::size_t pitch = tiles_for(tiles_for(shape.mesh[0], 2), align) * align;
  return tiles_for((pitch + 1 - shape.mesh[0] % 2) * shape.mesh[1], axes[2].lines);
}

std::size_t FusedPlan::tile_bytes(Pass pass) const {
  const std::size_t point_bytes = 2 * shape.value_bytes();
  if (pass == Pass::chained) return std::max(tile_bytes(Pass::rows), tile_bytes(Pass::columns));
  if (pass == Pass::whole) {
    const auto& x = axes[0].radices;
    const auto& y = axes[1].radices;
    return tiles_for(y[0], 2) * (y[1] / cluster) * x[1] * ((x[0] + 1) | 1U) * point_bytes;
  }
  const std::size_t axis = static_cast<std::size_t>(pass) - 1;
  const auto& own = axes.at(axis);
  const std::size_t for_sums = axis == 2 ? tiles_for(sum_count * own.group_size, 2) : 0;
  return std::max(own.lines * tile_line(shape.mesh.at(axis), own.radices), for_sums) * point_bytes;
}

bool FusedPlan::is_coalesced() const {
  const std::size_t fewest = 32 / (2 * shape.value_bytes());
  const bool has_columns = scheme == PlaneScheme::two_passes || scheme == PlaneScheme::chained;
  return axes[2].lines >= fewest && (!has_columns || axes[1].lines >= fewest);
}

std::string FusedPlan::describe() const {
  std::string text = "fused";
  if (scheme == PlaneScheme::by_library) text += ", planes by " + library;
  if (scheme == PlaneScheme::chained) text += ", chained";
  if (scheme == PlaneScheme::whole) text += fmt::format(", whole planes in {}", cluster);
  for (const auto& axis : axes) {
    if (axis.radices.empty()) continue;
    text += fmt::format(", {} in {} lines for {}", fmt::join(axis.radices, "x"), axis.lines,
                        axis.group_size);
  }
  return text;
}

}  // namespace crosskern::hartree
