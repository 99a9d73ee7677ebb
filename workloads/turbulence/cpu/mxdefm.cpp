// MXDEFM, column by column. A cell is read before it is written, so an output may be an input too.
#include "workloads/turbulence/cpu/mxdefm.hpp"

#include <algorithm>
#include <array>

#include "workloads/cpu_vectors.hpp"

namespace crosskern::cpu_kernels {
namespace {

// NOLINTBEGIN(readability-static-definition-in-anonymous-namespace): FORMULA forces inlining

struct Range {
  Unsigned64 begin;
  Unsigned64 end;
};

/// The columns that start among the group's cells, of which each item has four.
FORMULA Range columns_of(const WorkGroup& group, const Cells& cells) {
  const Unsigned64 span = 4 * group.shape.group_size.x;
  const Unsigned64 begin = cells.begin + group.index.x * span;
  const auto starting_from = [&](Unsigned64 cell) {
    return divide(cell + cells.nz - 1, cells.nz_reciprocal);
  };
  return {starting_from(begin), starting_from(std::min(begin + span, cells.end))};
}

FORMULA void fill_inactive(const Cells& cells, const Column& column, float* values) {
  if (cells.fills == 0) return;
  std::fill_n(values, column.first_level, cells.fill);
  values[cells.nz - 1] = cells.fill;
}

CROSSKERN_VECTORISED void horizontal(const WorkGroup& group, Cells cells, const Column* columns,
                                     const CompactColumn* /*compact_columns*/,
                                     const float* horizontal_deformation, const float* density,
                                     float* horizontal_momentum) {
  const Range range = columns_of(group, cells);
  const bool in_place =
      horizontal_momentum == horizontal_deformation || horizontal_momentum == density;
  Streams streams;
  for (const float* const field : {horizontal_deformation, density}) streams.add(field);
  streams.add(horizontal_momentum);
  for (Unsigned64 index = range.begin; index < range.end; ++index) {
    const Column column = columns[index];
    const Unsigned64 base = index * cells.nz;
    const auto visit = [&](long k) CROSSKERN_INLINED {
      horizontal_momentum[base + k] =
          horizontal_coefficient(column, horizontal_deformation[base + k], density[base + k]);
    };
    streams.prefetch(base, cells.nz);
    if (in_place) {  // No level may be visited twice.
#pragma omp simd
      for (long k = column.first_level; k < cells.nz - 1; ++k) visit(k);
    } else {
      for_levels(column.first_level, cells.nz - 1, visit);
    }
    fill_inactive(cells, column, horizontal_momentum + base);
  }
}

struct Fields {
  std::array<const float*, 4> in;
  std::array<float*, 4> out;
  bool in_place = std::find_first_of(in.begin(), in.end(), out.begin(), out.end()) != in.end();
};

/// The most levels of a column that are taken in one run.
constexpr int most = 240;

FORMULA void mix_cells(bool isotropic, Ratio ratio, Column column, const float* length2,
                       const float* height, const Fields& fields, Unsigned64 first, int count) {
  const float* const dh = fields.in[0] + first;
  const float* const rho = fields.in[1] + first;
  const float* const dv = fields.in[2] + first;
  const float* const n2 = fields.in[3] + first;
  // Some levels are visited twice, so work in place has to go through the stack.
  float spare[4][most];
  const auto target = [&](std::size_t field) CROSSKERN_INLINED {
    return fields.in_place ? spare[field] : fields.out[field] + first;
  };
  float* const kmh = target(0);
  float* const kmv = target(1);
  float* const khv = target(2);
  float* const ri = target(3);
  for_levels(0, count, [&](long k) CROSSKERN_INLINED {
    const Mixing cell =
        mixing(isotropic, ratio, column, {length2[k], height[k]}, dh[k], rho[k], dv[k], n2[k]);
    kmh[k] = cell.horizontal_momentum;
    kmv[k] = cell.vertical_momentum;
    khv[k] = cell.vertical_scalar;
    ri[k] = cell.richardson;
  });
  for (std::size_t field = 0; fields.in_place && field < 4; ++field) {
    float* const to = fields.out[field] + first;
    for_levels(0, count, [&](long k) CROSSKERN_INLINED { to[k] = spare[field][k]; });
  }
}

FORMULA void mix(bool isotropic, const WorkGroup& group, const Cells& cells, const Column* columns,
                 const Level* levels, const Fields& fields) {
  const Range range = columns_of(group, cells);
  Streams streams;
  for (const auto* const input : fields.in) streams.add(input);
  for (const auto* const output : fields.out) streams.add(output);
  for (int bottom = 0; bottom < cells.nz; bottom += most) {
    const int top = std::min(bottom + most, cells.nz - 1);
    float length2[most];
    float height[most];
    for (int level = bottom; level < top; ++level) {
      length2[level - bottom] = levels[level].length2;
      height[level - bottom] = levels[level].height;
    }
    for (Unsigned64 index = range.begin; index < range.end; ++index) {
      const Column column = columns[index];
      const Unsigned64 base = index * cells.nz;
      const int first = std::min(std::max(bottom, column.first_level), top);
      streams.prefetch(base + bottom, top - bottom);
      mix_cells(isotropic, cells.ratio, column, length2 + (first - bottom),
                height + (first - bottom), fields, base + first, top - first);
      if (bottom > 0) continue;
      for (auto* const output : fields.out) fill_inactive(cells, column, output + base);
    }
  }
}

// Clang cannot clone a template.
#define CROSSKERN_FULL_KERNEL(name, isotropic)                                               \
  CROSSKERN_VECTORISED void name(const WorkGroup& group, Cells cells, const Column* columns, \
                                 const Level* levels, const float* dh, const float* rho,     \
                                 const float* dv, const float* n2, float* kmh, float* kmv,   \
                                 float* khv, float* ri) {                                    \
    mix(isotropic, group, cells, columns, levels, {{dh, rho, dv, n2}, {kmh, kmv, khv, ri}}); \
  }
CROSSKERN_FULL_KERNEL(full_anisotropic, false)
CROSSKERN_FULL_KERNEL(full_isotropic, true)

// NOLINTEND(readability-static-definition-in-anonymous-namespace)

}  // namespace

std::vector<HostKernel> mxdefm(bool isotropic) {
  return {{"mxdefm_horizontal", horizontal},
          {"mxdefm_full", isotropic ? full_isotropic : full_anisotropic}};
}

}  // namespace crosskern::cpu_kernels
