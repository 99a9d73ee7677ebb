// The passes over real arrays that slabs, isolated systems and the dipole correction add to a
// solve.
#include "workloads/hartree/cpu/hartree_box.hpp"

#include <algorithm>
#include <cmath>

namespace crosskern::cpu_kernels {
namespace {

template <class Real>
struct Passes : HartreeBox<Real> {
  using B = HartreeBox<Real>;
  using Extents = typename B::Extents;

  static auto tile_for(const WorkGroup& group, const Extents& box) {
    return B::tile_of(&box, static_cast<Signed64>(group.index.x));
  }

  static void survey(const WorkGroup& group, const Real* density, Real* sums, Extents box) {
    const auto tile = tile_for(group, box);
    double net = 0;
    double gross = 0;
    double rim = 0;
    for (int j2 = tile.begin; j2 < tile.end; ++j2) {
      const Real* const row = density + B::row_start(&box, j2, tile.j3);
      double magnitude = 0;
#pragma omp simd reduction(+ : net, magnitude)
      for (int j1 = 0; j1 < box.n1; ++j1) {
        net += row[j1];
        magnitude += std::abs(row[j1]);
      }
      gross += magnitude;
      const bool on_face = j2 == 0 || j2 == box.n2 - 1 || box.n1 == 1;
      rim += on_face ? magnitude : std::abs(row[0]) + std::abs(row[box.n1 - 1]);
    }
    Real* const own = sums + group.index.x * B::SURVEY_COUNT;
    own[B::NET] = static_cast<Real>(net);
    own[B::GROSS] = static_cast<Real>(gross);
    own[B::RIM] = static_cast<Real>(rim);
  }

  /// A group takes a block.
  static void sum_columns(const WorkGroup& group, const Real* values, Real* sums,
                          typename B::Columns array) {
    const auto block = static_cast<Signed64>(group.index.x);
    Real* const net = sums + 2 * block * array.columns;
    Real* const gross = net + array.columns;
    std::fill_n(net, 2 * array.columns, Real{0});
    const auto end = std::min(array.rows, (block + 1) * B::BLOCK_ROWS);
    for (Signed64 at = block * B::BLOCK_ROWS; at < end; ++at) {
      const Real* const row = values + at * array.row;
#pragma omp simd
      for (int column = 0; column < array.columns; ++column) {
        net[column] += row[column];
        gross[column] += std::abs(row[column]);
      }
    }
  }

  static void project(const WorkGroup& group, const Real* density, Real* sums, Extents box) {
    Real* const columns = sums + group.index.x * (box.n1 + box.n2);
    std::fill_n(columns, box.n1, Real{0});
    for (int j2 = 0; j2 < box.n2; ++j2) {
      const Real* const row = density + B::row_start(&box, j2, static_cast<int>(group.index.x));
      Real sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int j1 = 0; j1 < box.n1; ++j1) {
        columns[j1] += std::abs(row[j1]);
        sum += std::abs(row[j1]);
      }
      columns[box.n1 + j2] = sum;
    }
  }

  static void resize(const WorkGroup& group, const Real* from, Real* to, Extents source,
                     Extents box, typename B::Roll roll) {
    const auto tile = tile_for(group, box);
    const int n1 = std::min(source.n1, box.n1);
    const int n2 = std::min(source.n2, box.n2);
    const int n3 = std::min(source.n3, box.n3);
    for (int j2 = tile.begin; j2 < tile.end; ++j2) {
      Real* const row = to + B::row_start(&box, j2, tile.j3);
      Real* end = row;
      if (j2 < n2 && tile.j3 < n3) {
        const Real* const line = from + B::row_start(&source, B::rolled(j2, roll.by2, n2),
                                                     B::rolled(tile.j3, roll.by3, n3));
        end = std::rotate_copy(line, line + roll.by1, line + n1, row);
      }
      std::fill(end, row + box.row, Real{0});
    }
  }

  static void ramp(const WorkGroup& group, Real* potential, Extents box, int first, Real step) {
    const auto tile = tile_for(group, box);
    const Real rise = step * B::centred(tile.j3, first, box.n3);
    std::for_each(potential + B::row_start(&box, tile.begin, tile.j3),
                  potential + B::row_start(&box, tile.end, tile.j3),
                  [=](Real& value) { value += rise; });
  }

  static void ramp_rows(const WorkGroup& group, Real* potential, Extents box, int first,
                        Real step) {
    const auto tile = tile_for(group, box);
    for (int j2 = tile.begin; j2 < tile.end; ++j2) {
      Real* const row = potential + B::row_start(&box, j2, tile.j3);
#pragma omp simd
      for (int j1 = 0; j1 < box.n1; ++j1) row[j1] += step * B::centred(j1, first, box.n1);
    }
  }

  static void octant(const WorkGroup& group, const Real* wide, Real* to, Extents source,
                     Extents box, typename B::Signs signs, Real scale) {
    const auto tile = tile_for(group, box);
    for (int j2 = tile.begin; j2 < tile.end; ++j2) {
      Real* const row = to + B::row_start(&box, j2, tile.j3);
      for (int j1 = 0; j1 < box.n1; ++j1)
        row[j1] = scale * B::in_octant(wide, &source, signs, j1, j2, tile.j3);
    }
  }

  static void convolve(const WorkGroup& group, Real* spectrum, Real* factors, Real* results,
                       Extents slots, typename B::Table table) {
    const auto tile = tile_for(group, slots);
    if (group.index.x == 0) results[B::MEAN_AT] = spectrum[0];
    double energy = 0;
    for (int k2 = tile.begin; k2 < tile.end; ++k2) {
      Real* slot = spectrum + 2 * B::row_start(&slots, k2, tile.j3);
      for (int k1 = 0; k1 < slots.n1; ++k1, slot += 2)
        energy += B::use_table(&table, factors, k1, k2, tile.j3, slot);
    }
    results[B::RESULT_COUNT + group.index.x] = static_cast<Real>(energy);
  }

  static void finish(const WorkGroup& /*group*/, const Real* results, Real* totals,
                     typename B::PartialSums partial) {
    B::write_totals(results, partial, totals, 0, 1);
  }
};

}  // namespace

template <class Real>
std::vector<HostKernel> hartree_box() {
  return {{"hartree_box_survey", Passes<Real>::survey},
          {"hartree_box_sum_columns", Passes<Real>::sum_columns},
          {"hartree_box_project", Passes<Real>::project},
          {"hartree_box_resize", Passes<Real>::resize},
          {"hartree_box_ramp", Passes<Real>::ramp},
          {"hartree_box_ramp_rows", Passes<Real>::ramp_rows},
          {"hartree_box_octant", Passes<Real>::octant},
          {"hartree_box_convolve", Passes<Real>::convolve},
          {"hartree_finish", Passes<Real>::finish}};
}

template std::vector<HostKernel> hartree_box<float>();
template std::vector<HostKernel> hartree_box<double>();

}  // namespace crosskern::cpu_kernels
