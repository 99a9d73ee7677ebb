#pragma once
// Which lines along the third axis a distributed solve sends, and which process solves each.

#include <algorithm>
#include <cstdint>

#include "crosskern/context.hpp"
#include "workloads/hartree/fused/plan.hpp"
#include "workloads/hartree/problem.hpp"

namespace crosskern::hartree {

/// The lines that may meet the cutoff sphere are kept, and dealt out in equal runs. A process holds
/// its lines side by side: all their slots of one plane, and then those of the next.
class KeptLines {
 public:
  /// The most lines that one of `ranks` processes gets, in any cell.
  static std::size_t most_for(const Mesh& mesh, std::size_t ranks);

  KeptLines(Context& context, const Mesh& mesh, std::size_t rank, std::size_t ranks);

  void set_cell(const Problem& problem);

  /// Every line's slot within a plane. The kept ones come first, and that of G = 0 leads.
  [[nodiscard]] BufferView<const std::uint32_t> order() const { return order_.view(); }

  [[nodiscard]] std::size_t kept() const { return kept_; }
  [[nodiscard]] std::size_t share() const { return share_; }  ///< The last runs may be shorter
  [[nodiscard]] std::size_t first_of(std::size_t rank) const {
    return std::min(rank * share_, kept_);
  }
  [[nodiscard]] std::size_t count_of(std::size_t rank) const {
    return first_of(rank + 1) - first_of(rank);
  }
  [[nodiscard]] std::size_t first() const { return first_of(rank_); }
  [[nodiscard]] std::size_t count() const { return count_of(rank_); }

  /// The plane at which the lines begin in this solve.
  std::size_t roll = 0;

 private:
  Context context_;
  std::size_t rank_;
  std::size_t ranks_;
  Buffer<std::uint32_t> order_;
  std::size_t kept_ = 0;
  std::size_t share_ = 0;
};

/// What a path needs to do one process's part of a solve. Its `forward` and `inverse` take that
/// process's planes, counted from 0, with unrotated rows of N1 / 2 + 1 slots. Its `reduce` takes
/// that process's lines, and its `result` is their part of the sums.
template <class Real>
struct Portion {
  seam::FftShape shape;   ///< The whole mesh's
  seam::FftShape planes;  ///< This process's, which may be none
  PartOfMesh part;
  const KeptLines& lines;  ///< It outlives the path
  BufferView<Real> work;   ///< Room for the lines as padded rows, which `reduce` may overwrite
};

}  // namespace crosskern::hartree
