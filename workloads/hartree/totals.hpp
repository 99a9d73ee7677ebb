#pragma once
// The seven sums, from each group's part of them to the energy and the stress.

#include <cstddef>

#include "workloads/hartree/spectrum.hpp"

namespace crosskern::hartree {

/// The variant of the kernels that read a Spectrum.
template <class Real>
const char* variant_for(const Physics& physics) {
  if (std::is_same_v<Real, double>) {
    return physics.is_default() ? "DOUBLE_PRECISION" : "DOUBLE_PRECISION+ANY_PHYSICS";
  }
  return physics.is_default() ? "SINGLE_PRECISION" : "SINGLE_PRECISION+ANY_PHYSICS";
}

template <class Real>
class Totals {
 public:
  Totals(Context& context, const Physics& physics, std::size_t groups);

  /// The program of hartree_finish, which also holds hartree_apply.
  [[nodiscard]] const Program& program() const { return program_; }

  /// Where the groups write, as workloads/hartree/formulas/hartree.h lays it out.
  [[nodiscard]] BufferView<Real> results() { return results_.view(); }

  /// Queues the kernel that adds up the groups' parts.
  void finish();

  /// Waits for that kernel, and reads the sums.
  HartreeResult read(const Lattice& lattice);

 private:
  Context context_;
  bool has_stress_;
  std::size_t groups_;
  Program program_;
  Kernel finish_;
  Buffer<Real> results_;
  PinnedBuffer<Real> sums_;  // On an H100, OpenCL takes 0.2 ms to read into pageable memory.
};

extern template class Totals<float>;
extern template class Totals<double>;

}  // namespace crosskern::hartree
