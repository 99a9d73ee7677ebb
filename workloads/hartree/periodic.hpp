#pragma once
// The solve in a periodic cell, between arrays that may lie anywhere.

#include <memory>
#include <optional>
#include <string>

#include "workloads/hartree/relay.hpp"

namespace crosskern::hartree {

/// Throws InputError unless the sums are finite. Every value of a density reaches its mean, so this
/// needs no pass over the array.
HartreeResult require_finite(HartreeResult result);

template <class Real>
class PeriodicSolver {
 public:
  /// Of the options, it takes `fft` and `tune`.
  PeriodicSolver(Context& context, const Problem& problem, const HartreeOptions& options);

  HartreeResult solve(Array<const Real> density, Array<Real> potential);

  /// The problem has the constructor's mesh, layout and kind of physics.
  void set_cell(const Problem& problem);

  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] std::size_t size() const { return shape_.real_row() * shape_.rows(); }
  [[nodiscard]] const std::string& fft() const { return fft_; }

 private:
  HartreeResult solve_whole(Array<const Real> density, Array<Real> potential);
  HartreeResult solve_in_parts(Relay<Real>& relay, std::span<const Real> density,
                               std::span<Real> potential);
  BufferView<const Real> bring(Array<const Real> density, BufferView<Real> target);
  void deliver(BufferView<Real> from, Array<Real> potential);
  BufferView<Real> spare();
  Relay<Real>* relay();

  template <class T>
  BufferView<T> usable(const Array<T>& array);

  Context context_;
  Mesh mesh_;
  seam::FftShape shape_;
  std::unique_ptr<Path<Real>> path_;
  std::string fft_;
  Buffer<Real> spectrum_;  // For dense arrays
  Buffer<Real> spare_;     // Stands in for a potential that the device cannot work on
  std::optional<Relay<Real>> relay_;
};

extern template class PeriodicSolver<float>;
extern template class PeriodicSolver<double>;

}  // namespace crosskern::hartree
