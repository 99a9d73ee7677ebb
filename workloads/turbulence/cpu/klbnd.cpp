// KLBND, on those of its coefficients that are written.
#include <algorithm>

#include "workloads/turbulence/cpu/chain.hpp"

namespace crosskern::cpu_kernels {
namespace {

/// Calls `visit(item, coefficient)` for each of the group's items below `count`, in steps of
/// `step`.
template <class Visit>
void for_items(const WorkGroup& group, const ChainPlan& plan, const Arrays& arrays, Signed64 count,
               Signed64 step, Visit visit) {
  const auto size = static_cast<Signed64>(group.shape.group_size.x);
  const auto begin = static_cast<Signed64>(group.index.x) * size;
  for (auto index = (begin + step - 1) / step; index < count && index * step < begin + size;
       ++index) {
#define CROSSKERN_VISIT(name) visit(index, arrays.name)
    EACH_BOUNDED(plan, CROSSKERN_VISIT);
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): they are written through `arrays`
void ends(CROSSKERN_PARAMETERS) {
  static_cast<void>(levels);
  const Arrays arrays{ALL_ARRAYS(AS_WHOLE)};
  const auto count = Signed64{plan.end_row - plan.begin_row} * plan.nx;
  for_items(group, plan, arrays, count, 1, [&](Signed64 index, float* coefficient) {
    const auto column = Signed64{plan.begin_row} * plan.nx + index;
    extend_column(&plan, column, coefficient + column * plan.nz, arrays.density + column * plan.nz,
                  arrays.sites[column].first_level);
  });
}

// NOLINTNEXTLINE(readability-non-const-parameter): they are written through `arrays`
void sides(CROSSKERN_PARAMETERS) {
  static_cast<void>(levels);
  const Arrays arrays{ALL_ARRAYS(AS_WHOLE)};
  const auto count = 2 * (Signed64{plan.end_row - plan.begin_row} + plan.nx);
  for_items(group, plan, arrays, count, plan.nz, [&](Signed64 index, float* coefficient) {
    const auto [from, to] = side_copy(&plan, index);
    if (from != to) std::copy_n(coefficient + from * plan.nz, plan.nz, coefficient + to * plan.nz);
  });
}

}  // namespace

std::vector<HostKernel> klbnd() { return {{"klbnd_ends", ends}, {"klbnd_sides", sides}}; }

}  // namespace crosskern::cpu_kernels
