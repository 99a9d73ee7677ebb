// A periodic solve, and around it the passes that other boundaries and the dipole correction need.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "crosskern/error.hpp"
#include "crosskern/hartree.hpp"
#include "runtime/memory.hpp"
#include "workloads/hartree/box.hpp"
#include "workloads/hartree/periodic.hpp"

namespace crosskern {

template <class Real>
class [[gnu::visibility("hidden")]] HartreeSolver<Real>::Implementation {
 public:
  Implementation(Context & context, const HartreeOptions& options)
      : context_{context}, options_{options} {
    set_cell(options.cell);
    if (options.boundary != Boundary::periodic || options.dipole_correction) {
      box_.emplace(context, options, hartree::Planes{0, options.mesh[2]});
    }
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
    result.cutoff = periodic_->problem().physics.cutoff;
    return result;
  }

  void set_cell(const Matrix3& cell) {
    auto options = options_;
    options.cell = cell;
    const auto problem = hartree::periodic_problem(options);
    if (periodic_ && periodic_->takes(problem)) {
      periodic_->set_cell(problem);
    } else {
      auto periodic = std::make_unique<hartree::PeriodicSolver<Real>>(context_, problem, options);
      if (is_padded()) wide_ = Buffer<Real>{context_, periodic->size()};
      periodic_ = std::move(periodic);
    }
    options_.cell = cell;
  }

  [[nodiscard]] std::size_t size() const {
    const seam::FftShape shape{options_.mesh, options_.layout};
    return shape.real_row() * shape.rows();
  }
  [[nodiscard]] const std::string& fft() const { return periodic_->fft(); }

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

    auto result = solve_on_device(box, source, target);
    if (is_staged) queue.download(target, potential.host());
    queue.finish();
    return result;
  }

  HartreeResult solve_on_device(hartree::Box<Real> & box, BufferView<const Real> density,
                                BufferView<Real> potential) {
    const auto& profile = box.survey(density);
    hartree::require_finite({.charge = hartree::total(profile.gross[2])});
    HartreeResult result;
    if (is_padded()) {
      const seam::FftShape wide{periodic_->problem().mesh, periodic_->problem().layout};
      const auto corner = hartree::corner_for(profile, options_);
      box.embed(density, corner, wide_.view(), wide);
      result = periodic_->solve(wide_, wide_);
      box.crop(wide_.view(), wide, corner, potential);
      result.corner = corner;
    } else if (options_.dipole_correction) {
      const hartree::DipoleCorrection correction{profile, options_};
      result = periodic_->solve(density, potential);
      box.correct(potential, correction);
      correction.add_to(result);
    } else {
      result = periodic_->solve(density, potential);
    }
    if (const auto warning = hartree::misfit(profile, options_, result.corner))
      result.warnings = {*warning};
    return result;
  }

  [[nodiscard]] bool is_padded() const { return options_.boundary != Boundary::periodic; }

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
  std::unique_ptr<hartree::PeriodicSolver<Real>> periodic_;
  std::optional<hartree::Box<Real>> box_;  // Where the periodic solve is not all
  Buffer<Real> staged_;                    // A host array, for the box's kernels
  Buffer<Real> wide_;                      // A slab or a box, with the empty space around it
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
