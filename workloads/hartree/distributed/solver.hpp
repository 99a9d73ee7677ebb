#pragma once
// A Hartree solve whose mesh is shared out among processes. It is exported for libcrosskern_mpi
// of the same release, and is no part of the public API.

#include <cstddef>
#include <memory>
#include <string>

#include "crosskern/hartree.hpp"
#include "workloads/hartree/distributed/exchange.hpp"

namespace crosskern::detail {

struct DistributedOptions {
  Mesh first{};  ///< This process's box
  Mesh count{};
  bool staged = true;  ///< The exchange gets pinned host memory, and not the device's own
};

/// As HartreeSolver, on this process's box. Every call but `size` and `fft` is collective.
template <class Real>
class CROSSKERN_API DistributedSolver {
 public:
  /// The exchange must outlive this.
  DistributedSolver(Context& context, Exchange& exchange, const HartreeOptions& options,
                    const DistributedOptions& own);
  DistributedSolver(const DistributedSolver&) = delete;
  DistributedSolver& operator=(const DistributedSolver&) = delete;
  ~DistributedSolver();

  HartreeResult solve(Array<const Real> density, Array<Real> potential);
  void set_cell(const Matrix3& cell);
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] const std::string& fft() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

extern template class DistributedSolver<float>;
extern template class DistributedSolver<double>;

}  // namespace crosskern::detail
