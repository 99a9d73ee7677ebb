#include "workloads/hartree/isolated.hpp"

#include <cmath>

#include "runtime/memory.hpp"
#include "workloads/hartree/axis_order.hpp"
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

/// As Convolution::octants. The padded mesh's memory is free again on return.
template <class Real>
std::vector<Buffer<Real>> octants_of(Context& context, const Problem& problem,
                                     const std::string& fft, const Convolution<Real>& convolution) {
  const seam::FftShape wide{problem.mesh, problem.layout};
  Buffer<Real> potential;
  {
    PeriodicSolver<Real> periodic{context, problem, {.fft = fft}};
    potential = Buffer<Real>{context, periodic.size()};
    convolution.passes.place_point(potential.view(), wide);
    periodic.solve(potential, potential);
  }
  // Each octant stands for its opposite too, and the transforms do not normalise.
  const auto points = static_cast<double>(convolution.shape.mesh[0] * convolution.shape.rows());
  std::vector<Buffer<Real>> octants;
  for (const auto& signs : Convolution<Real>::directions) {
    auto& octant =
        octants.emplace_back(context, convolution.box.real_row() * convolution.box.rows());
    convolution.passes.take_octant(potential.view(), wide, signs, static_cast<Real>(2 / points),
                                   octant.view());
    if (convolution.is_orthogonal) break;
  }
  return octants;
}

}  // namespace

template <class Real>
std::unique_ptr<Path<Real>> isolated_path(Context& context, const HartreeOptions& options,
                                          const Problem& problem, Box<Real>& passes) {
  const bool is_double = std::is_same_v<Real, double>;
  const seam::FftShape box{reordered(options.mesh, options.axis_order), options.layout, is_double,
                           options.tune};
  const Lattice lattice{reordered(options.cell, options.axis_order), box.mesh};
  Convolution<Real> convolution{
      .shape = {doubled_mesh(box.mesh), Layout::dense, is_double},
      .box = box,
      .voxel = lattice.volume / static_cast<long double>(box.mesh[0] * box.rows()),
      .is_orthogonal = is_orthogonal(lattice),
      .passes = passes};
  convolution.octants = octants_of(context, problem, options.fft, convolution);
  detail::release_device_memory(context);
  auto path = choose_path(context, convolution, options.fft);
  convolution.octants.clear();
  detail::release_device_memory(context);
  return path;
}

template std::unique_ptr<Path<float>> isolated_path(Context&, const HartreeOptions&, const Problem&,
                                                    Box<float>&);
template std::unique_ptr<Path<double>> isolated_path(Context&, const HartreeOptions&,
                                                     const Problem&, Box<double>&);

}  // namespace crosskern::hartree
