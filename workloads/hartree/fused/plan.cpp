#include "workloads/hartree/fused/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>

#include "workloads/hartree/fused/butterflies.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::hartree {
namespace {

using Radices = std::vector<std::size_t>;

constexpr std::size_t most_stages = 4;
constexpr std::size_t largest_radix = 32;
constexpr std::size_t cache_line_bytes = 128;
constexpr std::size_t sum_count = 7;

bool is_smooth(std::size_t length) {
  for (std::size_t factor = 2; factor <= 13; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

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
  if (!is_smooth(length)) return std::nullopt;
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

std::optional<AxisPlan> plan_axis(const DeviceInfo& device, const seam::FftShape& shape,
                                  std::size_t axis, const FusedSettings& settings) {
  const std::size_t length = shape.mesh.at(axis);
  const auto radices = radices_of(length, settings.most_radix);
  if (!radices) return std::nullopt;
  const std::size_t point_bytes = 2 * shape.value_bytes();
  const std::size_t line_bytes = tile_line(length, *radices) * point_bytes;
  // NVIDIA's OpenCL keeps a few bytes of local memory for itself.
  const std::size_t room = std::min(settings.tile_bytes, device.local_memory_bytes) - 64;
  if (line_bytes > room) return std::nullopt;

  // The third axis also adds up its sums in the tile. In double precision it takes so many
  // registers that only small groups leave room for several.
  const std::size_t wanted_items = settings.group_size / (axis == 2 && shape.is_double ? 2 : 1);
  const std::size_t most_items = std::bit_floor(
      std::min({wanted_items, device.max_group_size, room / (sum_count * shape.value_bytes())}));
  const std::size_t all_lines =
      axis == 0 ? (shape.rows() + 1) / 2 : shape.spectrum_row() * shape.rows() / length;

  // Rows are contiguous, and need only keep the items busy. Other lines are as far apart as a row
  // or a plane, and the tile's width is the length of each access.
  const std::size_t tasks_per_line = length / radices->front();
  const std::size_t wanted = std::max(std::bit_floor(2 * most_items / tasks_per_line),
                                      axis == 0 ? 1 : cache_line_bytes / point_bytes);
  std::size_t lines = std::bit_floor(std::min({wanted, room / line_bytes, most_items}));
  // A small mesh must still give each compute unit a few groups.
  const std::size_t narrowest = axis == 0 ? 1 : cache_line_bytes / 2 / point_bytes;
  while (lines > narrowest && all_lines / lines < 4 * device.compute_units) lines /= 2;

  const std::size_t step = std::max<std::size_t>(lines, 32);
  const std::size_t tasks = lines * length / radices->back();
  return AxisPlan{*radices, lines, std::min((tasks + step - 1) / step * step, most_items)};
}

/// The lowest limit that lets one more warp run, and under which CUDA 13 spills next to nothing on
/// sm_90.
std::size_t registers_for(Pass pass, std::size_t radix, bool is_double) {
  const std::size_t for_planes = is_double ? 4 * radix + 40 : 2 * radix + 32;
  const std::size_t for_lines = is_double ? std::max(8 * radix + 32, 128UL) : 4 * radix + 12;
  for (const std::size_t limit : {64U, 80U, 96U, 128U, 168U}) {
    if ((pass == Pass::lines ? for_lines : for_planes) <= limit) return limit;
  }
  return 255;
}

using Numbers = std::map<std::string, std::size_t>;

/// What workloads/hartree/kernels/fft.h needs to know of an axis.
Numbers numbers_of(const AxisPlan& axis, std::size_t length) {
  Numbers numbers{{"LENGTH", length}, {"STAGES", axis.radices.size()}, {"LINES", axis.lines}};
  for (std::size_t stage = 0; stage < most_stages; ++stage) {
    numbers[fmt::format("RADIX_{}", stage)] = stage < axis.radices.size() ? axis.radices[stage] : 1;
  }
  return numbers;
}

}  // namespace

std::optional<FusedPlan> plan_fused(const DeviceInfo& device, const seam::FftShape& shape,
                                    const FusedSettings& settings) {
  if (device.local_memory_bytes == 0) return std::nullopt;
  const auto third = plan_axis(device, shape, 2, settings);
  if (!third) return std::nullopt;
  const auto first = plan_axis(device, shape, 0, settings);
  const auto second = plan_axis(device, shape, 1, settings);
  const bool takes_ptx = device.ptx_architecture >= 75;
  if (!first || !second || !settings.planes.empty()) {
    return FusedPlan{.shape = shape,
                     .axes = {{{}, {}, *third}},
                     .planes = settings.planes.empty() ? "auto" : settings.planes,
                     .takes_ptx = takes_ptx};
  }
  // Padding a short row to whole cache lines would leave many items idle.
  const std::size_t align =
      std::min({std::max(second->lines, third->lines), cache_line_bytes / (2 * shape.value_bytes()),
                std::bit_ceil(shape.spectrum_row() / 8)});
  FusedPlan plan{
      .shape = shape, .axes = {*first, *second, *third}, .align = align, .takes_ptx = takes_ptx};

  // A chained tile lies within one plane, which must fill it.
  plan.chained = settings.chained.value_or(takes_ptx && shape.mesh[1] >= 4 * first->lines &&
                                           shape.spectrum_row() >= 2 * second->lines);
  if (plan.chained) {
    const std::size_t items = std::max(first->group_size, second->group_size);
    plan.axes[0].group_size = plan.axes[1].group_size =
        (items + second->lines - 1) / second->lines * second->lines;
  }
  return plan;
}

bool FusedPlan::is_coalesced() const {
  const std::size_t fewest = 32 / (2 * shape.value_bytes());
  return axes[2].lines >= fewest && (!planes.empty() || axes[1].lines >= fewest);
}

std::string FusedPlan::describe() const {
  std::string text = planes.empty() ? "fused" : "fused, planes by " + planes;
  if (chained) text += ", chained";
  for (const auto& [radices, lines, group_size] : axes) {
    if (radices.empty()) continue;
    text += fmt::format(", {} in {} lines for {}", fmt::join(radices, "x"), lines, group_size);
  }
  return text;
}

Source FusedPlan::source(Pass pass, Dialect dialect, bool any_physics) const {
  const std::size_t first = pass == Pass::planes ? 0 : static_cast<std::size_t>(pass) - 1;
  const std::size_t last = pass == Pass::planes ? 1 : first;
  Numbers numbers{{shape.is_double ? "DOUBLE_PRECISION" : "SINGLE_PRECISION", 1},
                  {"AXES", static_cast<std::size_t>(pass)},
                  {"GROUP_SIZE", axes.at(first).group_size},
                  {"N2", shape.mesh[1]},
                  {"ROW", shape.spectrum_row()},
                  {"ALIGN", align},
                  {"TAKES_PTX", takes_ptx ? 1 : 0}};
  Radices radices;
  for (std::size_t axis = first; axis <= last; ++axis) {
    const auto& [own, lines, group_size] = axes.at(axis);
    radices.insert(radices.end(), own.begin(), own.end());
    auto& points = numbers["TILE_POINTS"];
    points = std::max(points, lines * tile_line(shape.mesh.at(axis), own));
    if (axis < 2) numbers[axis == 0 ? "ROW_LINES" : "COLUMN_LINES"] = lines;
  }
  const std::size_t most_radix = numbers["MOST_RADIX"] = std::ranges::max(radices);
  if (first == 0) numbers["REAL_ROW"] = shape.real_row();
  if (pass == Pass::lines) numbers["LIBRARY_PLANES"] = planes.empty() ? 0 : 1;
  if (pass == Pass::lines || pass == Pass::planes) {
    numbers["CROSSKERN_MOST_REGISTERS"] = registers_for(pass, most_radix, shape.is_double);
  }
  if (any_physics) numbers["ANY_PHYSICS"] = 1;

  std::map<std::string, std::string> all{{"BUTTERFLIES", butterflies(radices, shape.is_double)}};
  for (const auto& [name, number] : numbers) all[name] = std::to_string(number);
  const auto others = numbers_of(axes.at(last), shape.mesh.at(last));
  for (const auto& [name, number] : numbers_of(axes.at(first), shape.mesh.at(first))) {
    const std::size_t other = others.at(name);
    all[name] = number == other ? std::to_string(number)
                                : fmt::format("(axis == 1 ? {} : {})", number, other);
  }
  return kernels::specialised("fused", dialect, std::move(all));
}

std::vector<double> FusedPlan::roots(std::size_t axis) const {
  std::vector<double> parts;
  std::size_t turn = shape.mesh.at(axis);
  for (const auto radix : axes.at(axis).radices) {
    const std::size_t positions = turn / radix;
    for (std::size_t at = 1; at < radix; ++at) {
      for (std::size_t position = 0; position < positions; ++position) {
        const long double angle = -2 * std::numbers::pi_v<long double> *
                                  static_cast<long double>(at * position) /
                                  static_cast<long double>(turn);
        parts.push_back(static_cast<double>(std::cos(angle)));
        parts.push_back(static_cast<double>(std::sin(angle)));
      }
    }
    turn = positions;
  }
  parts.resize(2 * shape.mesh.at(axis));  // Never empty
  return parts;
}

}  // namespace crosskern::hartree
