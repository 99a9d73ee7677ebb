#pragma once
// An array's sums over the planes that cross its rows. A slab needs them where its third cell
// vector is the fastest axis.

#include <span>

#include "runtime/fitting.hpp"
#include "workloads/hartree/cpu/hartree_box.hpp"
#include "workloads/hartree/readback.hpp"

namespace crosskern::hartree {

/// One pass sums blocks of rows, and a second sums blocks of those sums, so that little is left for
/// the host.
template <class Real>
class ColumnSums {
  using B = cpu_kernels::HartreeBox<Real>;
  using Columns = typename B::Columns;

 public:
  /// `program` is that of workloads/hartree/kernels/hartree_box.h.
  ColumnSums(Context& context, const detail::FittedProgram& program,
             const typename B::Extents& array)
      : context_{context},
        kernel_{program.kernel("hartree_box_sum_columns")},
        group_size_{program.group_size},
        array_{static_cast<Signed64>(array.n2) * array.n3, array.n1, array.row},
        first_sums_{context, size_of(sums_of(array_))},
        second_sums_{context, size_of(sums_of(sums_of(array_)))} {}

  void queue(BufferView<const Real> values) {
    pass(values, array_, first_sums_.view());
    pass(first_sums_.view(), sums_of(array_), second_sums_.target());
  }

  /// Waits, and adds each column's sum of values to `net`, and of magnitudes to `gross`.
  void add_to(std::span<double> net, std::span<double> gross) {
    const Columns sums = sums_of(sums_of(array_));
    const Real* row = second_sums_.read();
    // A row starts with the sums of the first pass's two halves. Their magnitudes are of no use.
    for (Signed64 at = 0; at < sums.rows; ++at, row += sums.row) {
      for (int column = 0; column < array_.columns; ++column) {
        net[column] += row[column];
        gross[column] += row[array_.columns + column];
      }
    }
  }

 private:
  static Columns sums_of(const Columns& array) {
    return {(array.rows + B::BLOCK_ROWS - 1) / B::BLOCK_ROWS, 2 * array.columns, 2 * array.columns};
  }

  static std::size_t size_of(const Columns& array) {
    return static_cast<std::size_t>(array.rows) * array.row;
  }

  void pass(BufferView<const Real> values, const Columns& array, BufferView<Real> sums) {
    const auto blocks = static_cast<std::size_t>(sums_of(array).rows);
    const auto shape = context_.device().dialect == Dialect::host
                           ? LaunchShape{{blocks}, {group_size_}}
                           : LaunchShape::cover(blocks * array.columns, group_size_);
    context_.queue().launch(kernel_, shape, values, sums, array);
  }

  Context context_;
  Kernel kernel_;
  std::size_t group_size_;
  Columns array_;
  Buffer<Real> first_sums_;
  Readback<Real> second_sums_;
};

}  // namespace crosskern::hartree
