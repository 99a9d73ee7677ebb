// The passes of a distributed solve.
#include "workloads/hartree/cpu/hartree_parts.hpp"

#include <algorithm>

namespace crosskern::cpu_kernels {
namespace {

template <class Real>
struct Passes {
  using H = HartreeParts<Real>;

  static void deal(const WorkGroup& group, Real* planes, Real* blocks, typename H::Deal deal,
                   int back) {
    const Unsigned64 span = group.shape.group_size.x * H::ROUNDS;
    const Unsigned64 plane = group.index.x / deal.groups;
    const Unsigned64 first = group.index.x % deal.groups * span;
    const Unsigned64 end = std::min(first + span, deal.columns);
    for (Unsigned64 column = first; column < end;) {
      const Unsigned64 count = std::min(deal.share - column % deal.share, end - column);
      Real* const in_plane = planes + plane * deal.columns + column;
      Real* const in_block = blocks + H::dealt_to(&deal, plane, column);
      std::copy_n(back ? in_block : in_plane, count, back ? in_plane : in_block);
      column += count;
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
        to[row * shape.to_pitch + column] =
            column < shape.present ? from[H::transposed_from(&shape, row, column)] : 0;
      }
    }
  }

  static void apply(const WorkGroup& group, Real* data, Real* results,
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
        H::solve_pair(&spectrum, &own, pair, data, &sums);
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
