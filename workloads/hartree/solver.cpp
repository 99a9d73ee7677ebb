// The library path: a forward transform, the reduction, and the inverse transform.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "crosskern/error.hpp"
#include "crosskern/hartree.hpp"
#include "runtime/fft.hpp"
#include "runtime/memory.hpp"
#include "workloads/hartree/reduction.hpp"

namespace crosskern {
namespace {

/// VkFFT has no real transform of length 1. A dense array is the same with such an axis put last.
template <class Axes>
Axes long_axis_first(Axes axes, const Mesh& mesh, Layout layout) {
  const auto skipped = std::find_if(mesh.begin(), mesh.end(), [](auto n) { return n > 1; });
  if (layout == Layout::dense) {
    std::rotate(axes.begin(), axes.begin() + (skipped - mesh.begin()), axes.end());
  }
  return axes;
}

template <class Real>
seam::FftShape checked_shape(const Context& context, const HartreeOptions& options) {
  hartree::check_mesh(options.mesh);
  const seam::FftShape shape{long_axis_first(options.mesh, options.mesh, options.layout),
                             options.layout, std::is_same_v<Real, double>, options.tune};
  const auto spectrum = static_cast<double>(shape.spectrum_bytes());
  const auto dense = static_cast<double>(shape.in_place() ? 0 : shape.real_bytes());
  detail::check_capacity(context, spectrum, spectrum + dense,
                         fmt::format("the mesh {}", fmt::join(options.mesh, " x ")));
  return shape;
}

/// Every value of the density reaches its mean, so this needs no pass over the array.
const HartreeResult& require_finite(const HartreeResult& result) {
  bool finite = std::isfinite(result.charge) && std::isfinite(result.energy);
  for (const auto& row : result.stress) {
    for (const double value : row) finite = finite && std::isfinite(value);
  }
  if (!finite) {
    throw InputError{
        "the density is not finite: it holds a NaN, an infinity, or values too large for this "
        "precision"};
  }
  return result;
}

}  // namespace

template <class Real>
class HartreeSolver<Real>::Implementation {
 public:
  Implementation(Context& context, const HartreeOptions& options)
      : context_{context},
        mesh_{options.mesh},
        shape_{checked_shape<Real>(context, options)},
        reduction_{context, long_axis_first(options.cell, mesh_, shape_.layout), shape_.mesh},
        fft_{context, shape_, options.fft},
        spectrum_{context, shape_.in_place() ? 0 : shape_.spectrum_bytes() / sizeof(Real)} {}

  HartreeResult solve(Array<const Real> density, Array<Real> potential) {
    check("the density", density);
    check("the potential", potential);
    if (detail::overlap(density, potential) == detail::Overlap::partial) {
      throw InputError{"the density and the potential overlap, without being the same array"};
    }
    return detail::with_host_arrays(context_.queue(), [&] {
      const auto direct = usable(potential);
      const auto target = direct.size() > 0 ? direct : spare();
      const auto result = transform(bring(density, target), target);
      if (direct.size() == 0) deliver(target, potential);
      return result;
    });
  }

  void set_cell(const Matrix3& cell) {
    reduction_.set_cell(long_axis_first(cell, mesh_, shape_.layout));
  }
  [[nodiscard]] std::size_t size() const { return shape_.real_row() * shape_.rows(); }
  [[nodiscard]] const std::string& fft() const { return fft_.library(); }

 private:
  HartreeResult transform(BufferView<const Real> density, BufferView<Real> potential) {
    const auto spectrum = shape_.in_place() ? potential : spectrum_.view();
    context_.measure(Phase::execute, [&] {
      fft_.forward(density.raw(), spectrum.raw());
      reduction_.run(spectrum);
      // The inverse would write straight into the caller's host array, so the check comes first.
      if (context_.device().addresses_host_memory) require_finite(reduction_.result());
      fft_.inverse(spectrum.raw(), potential.raw());
    });
    return require_finite(reduction_.result());
  }

  /// The density where the forward transform can take it. In place, that is `target` alone.
  BufferView<const Real> bring(Array<const Real> density, BufferView<Real> target) {
    const auto direct = usable(density);
    if (direct.size() > 0 && (!shape_.in_place() || direct.native() == target.native())) {
      return direct;
    }
    if (density.on_device()) {
      context_.queue().copy(density.device(), target);
    } else {
      context_.queue().upload_async(density.host(), target);
    }
    return target;
  }

  void deliver(BufferView<Real> from, Array<Real> potential) {
    if (!potential.on_device()) return context_.queue().download(from, potential.host());
    context_.queue().copy(from, potential.device());
    context_.queue().finish();
  }

  /// The array itself, if kernels and libraries can work on it.
  template <class T>
  BufferView<T> usable(const Array<T>& array) {
    const auto view = detail::direct_view(context_, array);
    const bool fits = view.size() > 0 && (context_.device().addresses_host_memory ||
                                          detail::is_vector_aligned(context_, view.raw()));
    return fits ? view : BufferView<T>{};
  }

  BufferView<Real> spare() {
    if (spare_.size() == 0) spare_ = Buffer<Real>{context_, size()};
    return spare_.view();
  }

  template <class T>
  void check(const char* what, const Array<T>& array) const {
    detail::check_owner(context_, array.device().raw(), what);
    if (array.size() == size()) return;
    throw InputError{fmt::format("{} has {} values, and a {} mesh of {} needs {}", what,
                                 array.size(), shape_.in_place() ? "padded" : "dense",
                                 fmt::join(mesh_, " x "), size())};
  }

  Context context_;
  Mesh mesh_;
  seam::FftShape shape_;
  hartree::Reduction<Real> reduction_;
  detail::Fft fft_;
  Buffer<Real> spectrum_;  // For dense arrays
  Buffer<Real> spare_;     // Stands in for a potential that the device cannot work on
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
