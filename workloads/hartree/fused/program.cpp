#include "workloads/hartree/fused/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "workloads/hartree/fused/butterflies.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::hartree {
namespace {

using Numbers = std::map<std::string, std::size_t>;

/// What workloads/hartree/kernels/fft.h needs to know of an axis.
Numbers numbers_of(const AxisPlan& axis, std::size_t length) {
  Numbers numbers{{"LENGTH", length}, {"STAGES", axis.radices.size()}, {"LINES", axis.lines}};
  for (std::size_t stage = 0; stage < 4; ++stage) {
    numbers[fmt::format("RADIX_{}", stage)] = stage < axis.radices.size() ? axis.radices[stage] : 1;
  }
  return numbers;
}

bool takes_two_axes(Pass pass) { return pass == Pass::chained || pass == Pass::whole; }

std::size_t first_axis_of(Pass pass) {
  return takes_two_axes(pass) ? 0 : static_cast<std::size_t>(pass) - 1;
}

/// CUDA's limit on static shared memory, less a few bytes for other variables.
bool has_dynamic_tile(const FusedPlan& plan, Pass pass, Dialect dialect) {
  return dialect == Dialect::cuda && plan.tile_bytes(pass) > (48 << 10) - 64;
}

}  // namespace

Source fused_source(const FusedPlan& plan, Pass pass, Dialect dialect, bool any_physics) {
  const auto& [shape, box] = std::tie(plan.shape, plan.box);
  const bool has_two_axes = takes_two_axes(pass);
  const std::size_t first = first_axis_of(pass);
  const std::size_t last = has_two_axes ? 1 : first;
  const auto& axes = plan.axes;
  Numbers numbers{{shape.is_double ? "DOUBLE_PRECISION" : "SINGLE_PRECISION", 1},
                  {"PASS", static_cast<std::size_t>(pass)},
                  {"GROUP_SIZE", axes.at(first).group_size},
                  {"N1", shape.mesh[0]},
                  {"N2", shape.mesh[1]},
                  {"ALIGN", plan.align},
                  {"IS_SPLIT", plan.is_split()},
                  {"IS_TABULATED", plan.is_tabulated()},
                  {"IS_LISTED", plan.part && pass == Pass::lines},
                  {"CLUSTER", pass == Pass::whole ? plan.cluster : 1},
                  {"TILE_POINTS", plan.tile_bytes(pass) / (2 * shape.value_bytes())},
                  {"DYNAMIC_TILE", has_dynamic_tile(plan, pass, dialect)},
                  {"STARTS_EARLY", plan.starts_early},
                  {"TAKES_PTX", plan.takes_ptx}};
  if (pass == Pass::lines) {
    numbers.insert({{"BOX3", plan.part ? plan.part->planes : box.mesh[2]},
                    {"GROUPS", plan.groups(pass)},
                    {"AHEAD", plan.ahead[2]},
                    {"LIBRARY_PLANES", plan.scheme == PlaneScheme::by_library}});
  }
  numbers.insert({{"BOX1", box.mesh[0]}, {"BOX2", box.mesh[1]}, {"REAL_ROW", box.real_row()}});
  std::vector<std::size_t> radices;
  for (std::size_t axis = first; axis <= last; ++axis) {
    radices.insert(radices.end(), axes.at(axis).radices.begin(), axes.at(axis).radices.end());
    if (axis < 2) numbers[axis == 0 ? "ROW_LINES" : "COLUMN_LINES"] = axes.at(axis).lines;
  }
  if (first == 0) numbers["ROW_STAGES"] = axes[0].radices.size();
  numbers["MOST_RADIX"] = std::ranges::max(radices);
  if (pass == Pass::whole) {
    numbers.insert(
        {{"X0", radices[0]}, {"X1", radices[1]}, {"Y0", radices[2]}, {"Y1", radices[3]}});
  }
  if (const auto most = axes.at(first).registers; has_two_axes || pass == Pass::lines)
    numbers["CROSSKERN_MOST_REGISTERS"] = most;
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

Kernel fused_kernel(Context& context, const Program& program, const FusedPlan& plan, Pass pass,
                    const std::string& name, bool is_first) {
  detail::require_fit(context, program, plan.axes.at(first_axis_of(pass)).group_size);
  const bool is_dynamic = has_dynamic_tile(plan, pass, context.device().dialect);
  return kernels::configured(context, program.kernel(name),
                             {.local_bytes = is_dynamic ? plan.tile_bytes(pass) : 0,
                              .starts_early = plan.starts_early && !is_first});
}

template <class Real>
Buffer<Real> upload_roots(Context& context, const FusedPlan& plan,
                          std::initializer_list<std::size_t> axes) {
  std::vector<Real> parts;
  for (const auto axis : axes) {
    std::size_t turn = plan.shape.mesh.at(axis);
    const std::size_t end = parts.size() + 2 * turn;
    for (const auto radix : plan.axes.at(axis).radices) {
      const std::size_t positions = turn / radix;
      for (std::size_t at = 1; at < radix; ++at) {
        for (std::size_t position = 0; position < positions; ++position) {
          const long double angle = -2 * std::numbers::pi_v<long double> *
                                    static_cast<long double>(at * position) /
                                    static_cast<long double>(turn);
          parts.push_back(static_cast<Real>(std::cos(angle)));
          parts.push_back(static_cast<Real>(std::sin(angle)));
        }
      }
      turn = positions;
    }
    parts.resize(end);
  }
  Buffer<Real> roots{context, parts.size()};
  context.queue().upload(parts, roots);
  return roots;
}

template Buffer<float> upload_roots(Context&, const FusedPlan&, std::initializer_list<std::size_t>);
template Buffer<double> upload_roots(Context&, const FusedPlan&,
                                     std::initializer_list<std::size_t>);

}  // namespace crosskern::hartree
