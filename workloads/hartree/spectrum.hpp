#pragma once
// What the kernels need to know about a cell and a mesh.

#include "cpu_kernels/hartree.hpp"
#include "workloads/hartree/lattice.hpp"

namespace crosskern::hartree {

template <class Real>
using Formulas = cpu_kernels::Hartree<Real>;

template <class Real>
using Spectrum = typename Formulas<Real>::Spectrum;

/// Throws InputError for a mesh with no points, and Unsupported for one past the index types.
void check_mesh(const Mesh& mesh);

/// All but `rounds` and `stride`, which belong to the launch.
template <class Real>
Spectrum<Real> describe_spectrum(const Lattice& lattice, const Mesh& mesh);

}  // namespace crosskern::hartree
