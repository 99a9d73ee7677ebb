// A periodic solve or an isolated box's convolution, and around it the passes that the boundary and
// the dipole correction need.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "crosskern/error.hpp"
#include "crosskern/hartree.hpp"
#include "runtime/memory.hpp"
#include "workloads/hartree/axis_order.hpp"
#include "workloads/hartree/box.hpp"
#include "workloads/hartree/isolated.hpp"
#include "workloads/hartree/periodic.hpp"

namespace crosskern {

template <class Real>
class [[gnu::visibility("hidden")]] HartreeSolver<Real>::Implementation {
 public:
  Implementation(Context & context, const HartreeOptions& options)
      : context_{context},
        options_{options},
        shape_{hartree::reordered(options.mesh, options.axis_order), options.layout} {
    const auto problem = hartree::periodic_problem(options);
    hartree::require_room<Real>(context, problem);
    if (options.boundary != Boundary::periodic || options.dipole_correction) {
      box_.emplace(context, options, hartree::Planes{0, shape_.mesh[2]});
    }
    set_cell(options.cell);
  }

  HartreeResult solve(Array<const Real> density, Array<Real> potential) {
    check("the density", density);
    check("the potential", potential);
    if (detail::overlap(density, potential) == detail::Overlap::partial) {
      throw InputError{"the density and the potential overlap, without being the same array"};
    }
    auto result = detail::with_host_arrays(context_.queue(), [&] {
      return box_ ? solve_in(*box_, density, potential) : periodic_->solve(density, potential);
    });
    result.cutoff = cutoff_;
    return result;
  }

  void set_cell(const Matrix3& cell) {
    if (isolated_ && cell == options_.cell) return;
    auto options = options_;
    options.cell = cell;
    const auto problem = hartree::periodic_problem(options);
    if (box_ && options.boundary == Boundary::isolated) {
      options.tune = options.tune && !isolated_;  // The mesh is the same, and its winner is stored.
      isolated_ = hartree::isolated_path(context_, options, problem, *box_);
    } else if (periodic_ && periodic_->takes(problem)) {
      periodic_->set_cell(problem);
    } else {
      auto periodic = std::make_unique<hartree::PeriodicSolver<Real>>(context_, problem, options);
      if (options.boundary == Boundary::slab) wide_ = Buffer<Real>{context_, periodic->size()};
      periodic_ = std::move(periodic);
    }
    options_.cell = cell;
    cutoff_ = problem.physics.cutoff;
    fft_ = isolated_ ? isolated_->name() : periodic_->fft();
  }

  [[nodiscard]] std::size_t size() const { return shape_.real_row() * shape_.rows(); }
  [[nodiscard]] const std::string& fft() const { return fft_; }

 private:
  HartreeResult solve_in(hartree::Box<Real> & box, Array<const Real> density,
                         Array<Real> potential) {
    auto& queue = context_.queue();
    auto target = detail::direct_view(context_, potential);
    const bool is_staged = target.size() == 0;
    if (is_staged && staged_.size() == 0) staged_ = Buffer<Real>{context_, size()};
    if (is_staged) target = staged_.view();
    auto source = detail::direct_view(context_, density);
    if (source.size() == 0) {
      queue.upload_async(density.host(), target);
      source = target;
    }

    auto result = isolated_
                      ? solve_isolated(box, source, target, !is_staged && !potential.on_device())
                      : solve_periodic(box, source, target);
    if (is_staged) queue.download(target, potential.host());
    return result;
  }

  static const hartree::Profile& finite_profile(hartree::Box<Real> & box) {
    const auto& profile = box.profile();
    hartree::require_finite({.charge = profile.magnitudes()});
    return profile;
  }

  HartreeResult with_warnings(HartreeResult result, const hartree::Profile& profile) const {
    if (const auto warning = hartree::misfit(profile, options_, result.corner))
      result.warnings = {*warning};
    return result;
  }

  HartreeResult solve_isolated(hartree::Box<Real> & box, BufferView<const Real> density,
                               BufferView<Real> potential, bool is_host_array) {
    // The wait for the survey is needed only where it decides the corner.
    const bool waits = options_.recentre;
    const auto* const magnitudes = waits ? nullptr : isolated_->magnitudes();
    if (magnitudes == nullptr) box.survey(density);
    const auto* const profile = waits ? &finite_profile(box) : nullptr;
    const Mesh corner = waits ? hartree::corner_for(*profile, options_) : Mesh{};
    const bool rolls = corner != Mesh{};
    if (rolls && wide_.size() == 0) wide_ = Buffer<Real>{context_, size()};
    context_.measure(Phase::execute, [&] {
      if (rolls) box.embed(density, corner, wide_.view(), shape_);
      isolated_->forward(rolls ? wide_.view() : density, {}, {0, shape_.mesh[2]});
      isolated_->reduce({});
      if (is_host_array) hartree::require_finite(isolated_->result());
      isolated_->inverse({}, rolls ? wide_.view() : potential, {0, shape_.mesh[2]});
      if (rolls) box.crop(wide_.view(), shape_, corner, potential);
    });
    auto result = hartree::require_finite(isolated_->result());
    result.corner = corner;
    if (magnitudes == nullptr) return with_warnings(result, waits ? *profile : finite_profile(box));
    hartree::require_finite({.charge = magnitudes->all});
    return with_warnings(result, {magnitudes->all, magnitudes->on_faces});
  }

  HartreeResult solve_periodic(hartree::Box<Real> & box, BufferView<const Real> density,
                               BufferView<Real> potential) {
    box.survey(density);
    const auto& profile = finite_profile(box);
    HartreeResult result;
    if (options_.dipole_correction) {
      const hartree::DipoleCorrection correction{profile, options_};
      result = periodic_->solve(density, potential);
      box.correct(potential, correction);
      correction.add_to(result);
    } else {
      const seam::FftShape wide{periodic_->problem().mesh, periodic_->problem().layout};
      const auto corner = hartree::corner_for(profile, options_);
      box.embed(density, corner, wide_.view(), wide);
      result = periodic_->solve(wide_, wide_);
      box.crop(wide_.view(), wide, corner, potential);
      result.corner = corner;
    }
    context_.queue().finish();
    return with_warnings(result, profile);
  }

  template <class T>
  void check(const char* what, const Array<T>& array) const {
    detail::check_owner(context_, array.device().raw(), what);
    if (array.size() == size()) return;
    throw InputError{fmt::format("{} has {} values, and a {} mesh of {} needs {}", what,
                                 array.size(),
                                 options_.layout == Layout::padded ? "padded" : "dense",
                                 fmt::join(options_.mesh, " x "), size())};
  }

  Context context_;
  HartreeOptions options_;
  seam::FftShape shape_;  // The caller's arrays, in the axes of memory
  bool cutoff_ = false;
  std::string fft_;
  std::optional<hartree::Box<Real>> box_;                    // Where the periodic solve is not all
  std::unique_ptr<hartree::PeriodicSolver<Real>> periodic_;  // One of these two
  std::unique_ptr<hartree::Path<Real>> isolated_;
  Buffer<Real> staged_;  // A host array, for the box's kernels
  Buffer<Real> wide_;    // A slab with the empty space beside it, or a recentred box
};

template <class Real>
HartreeSolver<Real>::HartreeSolver(Context& context, const HartreeOptions& options)
    : implementation_{std::make_unique<Implementation>(context, options)} {}

template <class Real>
HartreeSolver<Real>::HartreeSolver(HartreeSolver&&) noexcept = default;

template <class Real>
HartreeSolver<Real>& HartreeSolver<Real>::operator=(HartreeSolver&&) noexcept = default;

template <class Real>
HartreeSolver<Real>::~HartreeSolver() = default;

template <class Real>
HartreeResult HartreeSolver<Real>::solve(Array<const Real> density, Array<Real> potential) {
  return implementation_->solve(density, potential);
}

template <class Real>
void HartreeSolver<Real>::set_cell(const Matrix3& cell) {
  implementation_->set_cell(cell);
}

template <class Real>
std::size_t HartreeSolver<Real>::size() const {
  return implementation_->size();
}

template <class Real>
const std::string& HartreeSolver<Real>::fft() const {
  return implementation_->fft();
}

template class HartreeSolver<float>;
template class HartreeSolver<double>;

}  // namespace crosskern
