#include "workloads/hartree/periodic.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "crosskern/error.hpp"
#include "runtime/memory.hpp"
#include "workloads/hartree/axis_order.hpp"
#include "workloads/hartree/choice.hpp"

namespace crosskern::hartree {
namespace {

/// VkFFT has no real transform of length 1. A dense array is the same with such an axis put last.
Problem long_axis_first(Problem problem) {
  auto& mesh = problem.mesh;
  const auto skipped = std::ranges::find_if(mesh, [](auto n) { return n > 1; }) - mesh.begin();
  if (problem.layout == Layout::padded) return problem;
  std::ranges::rotate(mesh, mesh.begin() + skipped);
  std::ranges::rotate(problem.cell, problem.cell.begin() + skipped);
  problem.physics.normal = (problem.physics.normal + 3 - skipped) % 3;
  return problem;
}

template <class Real>
seam::FftShape checked_shape(const Context& context, const Problem& problem, bool tune) {
  require_room<Real>(context, problem);
  return {long_axis_first(problem).mesh, problem.layout, std::is_same_v<Real, double>, tune};
}

}  // namespace

template <class Real>
void require_room(const Context& context, const Problem& problem) {
  check_precision<Real>(context.device());
  const seam::FftShape shape{long_axis_first(problem).mesh, problem.layout,
                             std::is_same_v<Real, double>};
  const auto spectrum = static_cast<double>(shape.spectrum_bytes());
  const auto dense = static_cast<double>(shape.in_place() ? 0 : shape.real_bytes());
  const auto boundary = problem.physics.boundary;
  const auto padding = boundary == Boundary::periodic
                           ? ""
                           : fmt::format(", to which the {} is padded,",
                                         boundary == Boundary::slab ? "slab" : "isolated box");
  const auto mesh = reordered(problem.mesh, problem.axis_order);
  detail::check_capacity(context, spectrum, spectrum + dense,
                         fmt::format("the mesh {}{}", fmt::join(mesh, " x "), padding));
}

HartreeResult require_finite(HartreeResult result) {
  bool finite = std::isfinite(result.charge) && std::isfinite(result.energy);
  for (const auto& row : result.stress.value_or(Matrix3{})) {
    for (const double value : row) finite = finite && std::isfinite(value);
  }
  if (!finite) {
    throw InputError{
        "the density is not finite: it holds a NaN, an infinity, or values too large for this "
        "precision"};
  }
  return result;
}

template <class Real>
PeriodicSolver<Real>::PeriodicSolver(Context& context, const Problem& problem,
                                     const HartreeOptions& options)
    : context_{context},
      problem_{problem},
      shape_{checked_shape<Real>(context, problem, options.tune)},
      path_{choose_path<Real>(context, long_axis_first(problem), shape_, options.fft)},
      fft_{path_->name()},
      // A host array that kernels work on must stay as it is until the density is known to be
      // finite.
      in_place_{shape_.in_place() ||
                !(path_->needs_work_array() || context.device().addresses_host_memory)},
      spectrum_{context, in_place_ ? 0 : shape_.spectrum_bytes() / sizeof(Real)} {}

template <class Real>
void PeriodicSolver<Real>::set_cell(const Problem& problem) {
  path_->set_cell(long_axis_first(problem));
  problem_ = problem;
}

template <class Real>
HartreeResult PeriodicSolver<Real>::solve(Array<const Real> density, Array<Real> potential) {
  // With timing on, the phases follow one another, so parts would gain nothing.
  if (density.on_device() || potential.on_device() || !path_->takes_parts() ||
      context_.options().timing != Timing::off || PlanePipeline<Real>::part_for(shape_) == 0) {
    return solve_whole(density, potential);
  }
  auto* const parts = pipeline();
  if (parts == nullptr) return solve_whole(density, potential);
  return detail::with_host_arrays(
      parts->queue(), [&] { return solve_in_parts(*parts, density.host(), potential.host()); });
}

/// Null if there is no room for the pipeline beside an array that is solved in place, which can do
/// without.
template <class Real>
PlanePipeline<Real>* PeriodicSolver<Real>::pipeline() {
  if (pipeline_) return &*pipeline_;
  if (in_place_) spare();
  try {
    return &pipeline_.emplace(context_, shape_);
  } catch (const OutOfMemory&) {
    if (!in_place_) throw;
    return nullptr;
  }
}

template <class Real>
HartreeResult PeriodicSolver<Real>::solve_whole(Array<const Real> density, Array<Real> potential) {
  const auto direct = detail::aligned_view(context_, potential);
  const auto target = direct.size() > 0 ? direct : spare();
  const auto source = bring(density, target);
  const auto spectrum = in_place_ ? target : spectrum_.view();
  const Planes all{0, shape_.mesh[2]};
  context_.measure(Phase::execute, [&] {
    path_->forward(source, spectrum, all);
    path_->reduce(spectrum);
    // The inverse would write straight into the caller's host array, so the check comes first.
    if (context_.device().addresses_host_memory) require_finite(path_->result());
    path_->inverse(spectrum, target, all);
  });
  auto result = require_finite(path_->result());
  if (direct.size() == 0) deliver(target, potential);
  return result;
}

template <class Real>
HartreeResult PeriodicSolver<Real>::solve_in_parts(PlanePipeline<Real>& pipeline,
                                                   std::span<const Real> density,
                                                   std::span<Real> potential) {
  const auto spectrum = in_place_ ? spare() : spectrum_.view();
  pipeline.send(density, *path_, spectrum);
  path_->reduce(spectrum);
  auto result = require_finite(path_->result());
  pipeline.fetch(*path_, spectrum, potential);
  pipeline.queue().finish();
  return result;
}

/// The density where the forward transform can take it. For a library in place, that is `target`
/// alone.
template <class Real>
BufferView<const Real> PeriodicSolver<Real>::bring(Array<const Real> density,
                                                   BufferView<Real> target) {
  const auto direct = detail::aligned_view(context_, density);
  if (direct.size() > 0 &&
      (!shape_.in_place() || path_->takes_parts() || direct.native() == target.native())) {
    return direct;
  }
  if (density.on_device()) {
    context_.queue().copy(density.device(), target);
  } else {
    context_.queue().upload_async(density.host(), target);
  }
  return target;
}

template <class Real>
void PeriodicSolver<Real>::deliver(BufferView<Real> from, Array<Real> potential) {
  if (!potential.on_device()) return context_.queue().download(from, potential.host());
  context_.queue().copy(from, potential.device());
  context_.queue().finish();
}

/// The array itself, if kernels and libraries can work on it.
template <class Real>
BufferView<Real> PeriodicSolver<Real>::spare() {
  if (spare_.size() == 0) spare_ = Buffer<Real>{context_, size()};
  return spare_.view();
}

template void require_room<float>(const Context&, const Problem&);
template void require_room<double>(const Context&, const Problem&);
template class PeriodicSolver<float>;
template class PeriodicSolver<double>;

}  // namespace crosskern::hartree
