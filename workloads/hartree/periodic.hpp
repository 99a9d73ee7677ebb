#pragma once
// The solve in a periodic cell, between arrays that may lie anywhere.

#include <memory>
#include <optional>
#include <string>

#include "workloads/hartree/plane_pipeline.hpp"

namespace crosskern::hartree {

/// Throws InputError unless the sums are finite. Every value of a density reaches its mean, so this
/// needs no pass over the array.
HartreeResult require_finite(HartreeResult result);

/// Throws Unsupported unless the device has the precision, and the memory for the problem's arrays.
template <class Real>
void require_room(const Context& context, const Problem& problem);

template <class Real>
class PeriodicSolver {
 public:
  /// Only `fft` and `tune` are read from the options.
  PeriodicSolver(Context& context, const Problem& problem, const HartreeOptions& options);

  HartreeResult solve(Array<const Real> density, Array<Real> potential);

  /// Whether `problem`, which has the constructor's boundary, needs no other plan or kernels.
  [[nodiscard]] bool takes(const Problem& problem) const {
    return problem.mesh == problem_.mesh &&
           problem.physics.is_default() == problem_.physics.is_default();
  }

  /// Changes to another problem, which must need no other plan or kernels.
  void set_cell(const Problem& problem);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::size_t size() const { return shape_.real_row() * shape_.rows(); }
  [[nodiscard]] const std::string& fft() const { return fft_; }

 private:
  HartreeResult solve_whole(Array<const Real> density, Array<Real> potential);
  HartreeResult solve_in_parts(PlanePipeline<Real>& pipeline, std::span<const Real> density,
                               std::span<Real> potential);
  BufferView<const Real> bring(Array<const Real> density, BufferView<Real> target);
  void deliver(BufferView<Real> from, Array<Real> potential);
  BufferView<Real> spare();
  PlanePipeline<Real>* pipeline();

  Context context_;
  Problem problem_;
  seam::FftShape shape_;
  std::unique_ptr<Path<Real>> path_;
  std::string fft_;
  bool in_place_;          // The potential holds the spectrum
  Buffer<Real> spectrum_;  // Otherwise
  Buffer<Real> spare_;     // Replaces a potential that the device cannot work on
  std::optional<PlanePipeline<Real>> pipeline_;
};

extern template class PeriodicSolver<float>;
extern template class PeriodicSolver<double>;

}  // namespace crosskern::hartree
