#pragma once
// What the kernels need to know about a cell and a mesh.

#include "crosskern/error.hpp"
#include "workloads/hartree/cpu/hartree.hpp"
#include "workloads/hartree/lattice.hpp"

namespace crosskern::hartree {

template <class Real>
using Formulas = cpu_kernels::Hartree<Real>;

template <class Real>
using Spectrum = typename Formulas<Real>::Spectrum;

/// Which Coulomb kernel a periodic cell is solved with.
struct Physics {
  Boundary boundary = Boundary::periodic;
  bool cutoff = true;
  bool is_sheared = false;  ///< Waves are taken in the basis of the mesh's shortest steps
  long double radius = 0;   ///< Isolated: where the interaction ends, in Bohr
  std::size_t normal = 2;   ///< Slab: the axis that crosses it

  /// Physics that is not the default needs kernels that are built with ANY_PHYSICS.
  [[nodiscard]] bool is_default() const {
    return boundary == Boundary::periodic && cutoff && !is_sheared;
  }
};

/// Single precision holds every frequency exactly, and divide() stays exact.
inline constexpr std::size_t longest_axis = std::size_t{1} << 24U;

/// SIESTA's, in Bohr^-2: a slot is kept if its G^2 is this far inside the sphere.
inline constexpr long double cutoff_margin = 1e-8L;

template <class Real>
void check_precision(const DeviceInfo& device) {
  if (std::is_same_v<Real, double> && !device.has_double) {
    throw Unsupported{device.id + " has no double precision; use single precision"};
  }
}

/// Throws InputError for a mesh with no points, and Unsupported for one past the index types.
void check_mesh(const Mesh& mesh);

/// All but `rounds` and `stride`, which belong to the launch.
template <class Real>
Spectrum<Real> describe_spectrum(const Lattice& lattice, const Mesh& mesh,
                                 const Physics& physics = {});

}  // namespace crosskern::hartree
