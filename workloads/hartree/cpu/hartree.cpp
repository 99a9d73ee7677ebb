// The Hartree reduction, row by row. The slots that a row keeps lie side by side, so all but those
// at the sphere's edge go through a loop with no branch.
#include "workloads/hartree/cpu/hartree.hpp"

#include <algorithm>
#include <cmath>

#include "workloads/cpu_vectors.hpp"

namespace crosskern::cpu_kernels {
namespace {

struct Interval {
  int begin;
  int end;
};

template <class Real>
struct Rows : Hartree<Real> {
  using H = Hartree<Real>;
  using Slot = typename H::Slot;
  using Spectrum = typename H::Spectrum;
  using Sums = typename H::Sums;

  /// G^2 along a row: least + steepness * (k1 - centre)^2.
  struct Parabola {
    double least;
    double steepness;
    double centre;

    /// The part of `range` below `level`, each end moved outward by `slack` slots.
    [[nodiscard]] Interval below(double level, double slack, Interval range) const {
      if (level <= least) return {range.begin, range.begin};
      const double reach = std::sqrt((level - least) / steepness) + slack;
      const double begin = std::clamp<double>(std::ceil(centre - reach), range.begin, range.end);
      const double end = std::clamp<double>(std::floor(centre + reach) + 1, begin, range.end);
      return {static_cast<int>(begin), static_cast<int>(end)};
    }
  };

  FORMULA Parabola parabola(const Spectrum& spectrum, Slot m) {
    const auto start = H::wave_vector(&spectrum, {0, m.k2, m.k3});
    const auto& step = spectrum.b1;
    const auto dot = [](const auto& a, const auto& b) {
      return double{a.x} * b.x + double{a.y} * b.y + double{a.z} * b.z;
    };
    const double steepness = dot(step, step);
    const double centre = -dot(start, step) / steepness;
    return {dot(start, start) - steepness * centre * centre, steepness, centre};
  }

  /// Slots well inside the sphere that stand for two: off the first plane and the Nyquist planes.
  FORMULA void solve_inside(const Spectrum& shared, Slot m, Interval range, Real* row, Sums& sums) {
    const Spectrum spectrum = shared;
    Real energy = 0, xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0;  // NOLINT(*-declaration)
#pragma omp simd reduction(+ : energy, xx, yy, zz, xy, xz, yz)
    for (int k1 = range.begin; k1 < range.end; ++k1) {
      add_inside(spectrum, k1, m.k2, m.k3, row + 2L * k1, energy, xx, yy, zz, xy, xz, yz);
    }
    H::add(&sums, {{energy, xx, yy, zz, xy, xz, yz}});
  }

  /// A function of its own, since structs declared in an `omp simd` loop stay in memory.
  template <class... Sum>
  FORMULA void add_inside(const Spectrum& spectrum, int m1, int m2, int m3, Real* value,
                          Sum&... sum) {
    const auto g = H::wave_vector(&spectrum, {m1, m2, m3});
    const Sums added = H::solve_coulomb(&spectrum, {g, H::squared(g), 1, 2, {}}, value, value + 1);
    int index = 0;
    ((sum += added.of[index++]), ...);
  }

  FORMULA void solve_row(const Spectrum& spectrum, Slot at, int end, Real* row, Sums& sums) {
    const auto one_by_one = [&](int from, int to) {
      for (int k1 = from; k1 < to; ++k1) {
        H::solve_slot(&spectrum, {k1, at.k2, at.k3}, row + 2L * k1, row + 2L * k1 + 1, &sums);
      }
    };
    if (spectrum.is_sheared != 0) return one_by_one(at.k1, end);
    const Slot m = H::frequencies(&spectrum, at);
    const Parabola g2 = parabola(spectrum, m);
    const double doubt = spectrum.outer - spectrum.inner;
    if (H::on_nyquist_plane(&spectrum, {0, at.k2, at.k3}) || g2.least <= 2 * spectrum.lowest) {
      return one_by_one(at.k1, end);
    }
    const Interval paired{std::clamp(1, at.k1, end), std::clamp((spectrum.n1 + 1) / 2, at.k1, end)};
    const Interval near = g2.below(spectrum.outer + doubt, 0.01, paired);
    const Interval inside = g2.below(spectrum.inner - doubt, -0.01, near);
    one_by_one(at.k1, paired.begin);
    std::fill(row + 2L * paired.begin, row + 2L * near.begin, Real{0});
    one_by_one(near.begin, inside.begin);
    if (spectrum.truncation == H::UNTRUNCATED) {
      solve_inside(spectrum, m, inside, row, sums);
    } else {
      one_by_one(inside.begin, inside.end);
    }
    one_by_one(inside.end, near.end);
    std::fill(row + 2L * near.end, row + 2L * paired.end, Real{0});
    one_by_one(paired.end, end);
  }

  FORMULA void apply(const WorkGroup& group, Real* data, Real* results, const Spectrum& spectrum) {
    const Unsigned64 span = group.shape.group_size.x * (8 / sizeof(Real)) * spectrum.rounds;
    const Unsigned64 last = std::min(spectrum.slots, (group.index.x + 1) * span);
    if (group.index.x == 0) results[H::MEAN_AT] = data[0] * spectrum.per_point;
    Sums total{};
    for (Unsigned64 first = group.index.x * span; first < last;) {
      const Slot at = H::slot_at(&spectrum, first);
      const auto count = std::min<Unsigned64>(spectrum.row - at.k1, last - first);
      Sums sums{};
      solve_row(spectrum, at, at.k1 + static_cast<int>(count), data + 2 * (first - at.k1), sums);
      H::add(&total, sums);
      first += count;
    }
    for (int sum = 0; sum < H::SUM_COUNT; ++sum) {
      results[H::RESULT_COUNT + sum * group.shape.groups.x + group.index.x] = total.of[sum];
    }
  }

  static void finish(const WorkGroup& group, const Real* results, Real* totals,
                     typename H::PartialSums partial) {
    H::write_totals(results, partial, totals, group.index.x, group.shape.groups.x);
  }
};

// Clang cannot clone a template.
CROSSKERN_VECTORISED void apply_single(const WorkGroup& group, float* data, float* results,
                                       Hartree<float>::Spectrum spectrum) {
  Rows<float>::apply(group, data, results, spectrum);
}
CROSSKERN_VECTORISED void apply_double(const WorkGroup& group, double* data, double* results,
                                       Hartree<double>::Spectrum spectrum) {
  Rows<double>::apply(group, data, results, spectrum);
}

}  // namespace

template <>
std::vector<HostKernel> hartree<float>() {
  return {{"hartree_apply", apply_single}, {"hartree_finish", Rows<float>::finish}};
}
template <>
std::vector<HostKernel> hartree<double>() {
  return {{"hartree_apply", apply_double}, {"hartree_finish", Rows<double>::finish}};
}

}  // namespace crosskern::cpu_kernels
