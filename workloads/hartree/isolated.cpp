#include "workloads/hartree/isolated.hpp"

#include <cmath>

#include "runtime/memory.hpp"
#include "workloads/hartree/choice.hpp"
#include "workloads/hartree/periodic.hpp"

namespace crosskern::hartree {
namespace {

/// Offsets from -(N - 1) to N - 1 must all differ on it. The first axis stays even.
Mesh doubled_mesh(const Mesh& mesh) {
  Mesh doubled{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t length = mesh.at(axis);
    const std::size_t smooth = smooth_length(length, 13);
    doubled.at(axis) =
        smooth == length || axis == 0 ? 2 * smooth : smooth_length(2 * length - 1, 13);
  }
  return doubled;
}

/// To within the rounding of a rotated cell, which moves no factor by 1e-14.
bool is_orthogonal(const Lattice& lattice) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t next = (axis + 1) % 3;
    const long double product = dot(lattice.vectors.at(axis), lattice.vectors.at(next));
    if (std::abs(product) > 1e-15L * lattice.lengths.at(axis) * lattice.lengths.at(next))
      return false;
  }
  return true;
}

template <class Real>
std::unique_ptr<Path<Real>> set_up(Context& context, const HartreeOptions& options,
                                   const Problem& problem, Box<Real>& passes) {
  const seam::FftShape wide{problem.mesh, problem.layout};
  Buffer<Real> potential;
  {
    PeriodicSolver<Real> periodic{context, problem, {.fft = options.fft}};
    potential = Buffer<Real>{context, periodic.size()};
    passes.place_point(potential.view(), wide);
    periodic.solve(potential, potential);
  }

  const bool is_double = std::is_same_v<Real, double>;
  const seam::FftShape shape{doubled_mesh(options.mesh), Layout::dense, is_double};
  const seam::FftShape box{options.mesh, options.layout, is_double, options.tune};
  const Lattice lattice{options.cell, options.mesh};
  Buffer<Real> octant{context, box.real_row() * box.rows()};
  const auto take_octant = [&](int sign2, int sign3) {
    // Each octant stands for its opposite too, and the transforms do not normalise.
    const auto scale = static_cast<Real>(2 / static_cast<double>(shape.mesh[0] * shape.rows()));
    passes.take_octant(potential.view(), wide, {sign2, sign3}, scale, octant.view());
    return BufferView<const Real>{octant.view()};
  };
  const long double voxel = lattice.volume / static_cast<long double>(box.mesh[0] * box.rows());
  return choose_path(
      context, Convolution<Real>{shape, box, voxel, is_orthogonal(lattice), passes, take_octant},
      options.fft);
}

}  // namespace

template <class Real>
std::unique_ptr<Path<Real>> isolated_path(Context& context, const HartreeOptions& options,
                                          const Problem& problem, Box<Real>& passes) {
  auto path = set_up(context, options, problem, passes);
  detail::release_device_memory(context);
  return path;
}

template std::unique_ptr<Path<float>> isolated_path(Context&, const HartreeOptions&, const Problem&,
                                                    Box<float>&);
template std::unique_ptr<Path<double>> isolated_path(Context&, const HartreeOptions&,
                                                     const Problem&, Box<double>&);

}  // namespace crosskern::hartree
