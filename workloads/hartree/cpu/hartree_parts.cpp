// The passes of a distributed solve.
#include "workloads/hartree/cpu/hartree_parts.hpp"

#include <algorithm>

namespace crosskern::cpu_kernels {
namespace {

template <class Real>
struct Passes {
  using H = HartreeParts<Real>;

  static void deal(const WorkGroup& group, Real* planes, Real* blocks, const unsigned* order,
                   typename H::Deal deal, int back) {
    const Unsigned64 first_plane = group.index.x / deal.groups * H::ROUNDS;
    const Unsigned64 first = group.index.x % deal.groups * group.shape.group_size.x;
    const Unsigned64 end = std::min<Unsigned64>(first + group.shape.group_size.x, deal.lines);
    for (Unsigned64 line = first; line < end; ++line) {
      H::deal_line(&deal, reinterpret_cast<typename H::SlotValue*>(planes),
                   reinterpret_cast<typename H::SlotValue*>(blocks), order, first_plane, line,
                   back != 0);
    }
  }

  static void transpose(const WorkGroup& group, const Real* from, Real* to,
                        typename H::Transposition shape) {
    constexpr Unsigned64 side = H::TILE_SIDE;
    const Unsigned64 across = (shape.columns + side - 1) / side;
    const Unsigned64 top = group.index.x / across * side;
    const Unsigned64 left = group.index.x % across * side;
    for (Unsigned64 row = top; row < std::min(top + side, shape.rows); ++row) {
      for (Unsigned64 column = left; column < std::min(left + side, shape.columns); ++column) {
        to[row * shape.to_pitch + column] = H::transposed(&shape, from, row, column);
      }
    }
  }

  static void apply(const WorkGroup& group, Real* data, Real* results, const unsigned* order,
                    typename H::Spectrum spectrum, typename H::OwnLines own) {
    // Sums of sums keep the rounding of single precision small.
    constexpr Unsigned64 run = 128;
    const Unsigned64 span = group.shape.group_size.x * H::ROUNDS;
    const Unsigned64 end = std::min((group.index.x + 1) * span, own.pairs);
    if (group.index.x == 0) results[H::MEAN_AT] = H::own_mean(&spectrum, &own, data);
    typename H::Sums total{};
    for (Unsigned64 first = group.index.x * span; first < end; first += run) {
      typename H::Sums sums{};
      for (Unsigned64 pair = first; pair < std::min(first + run, end); ++pair) {
        H::solve_pair(&spectrum, &own, pair, order, data, &sums);
      }
      H::add(&total, sums);
    }
    for (int sum = 0; sum < H::SUM_COUNT; ++sum) {
      results[H::RESULT_COUNT + sum * own.groups + group.index.x] = total.of[sum];
    }
  }
};

}  // namespace

template <class Real>
std::vector<HostKernel> hartree_parts() {
  return {{"hartree_parts_deal", Passes<Real>::deal},
          {"hartree_parts_transpose", Passes<Real>::transpose},
          {"hartree_parts_apply", Passes<Real>::apply}};
}

template std::vector<HostKernel> hartree_parts<float>();
template std::vector<HostKernel> hartree_parts<double>();

}  // namespace crosskern::cpu_kernels
