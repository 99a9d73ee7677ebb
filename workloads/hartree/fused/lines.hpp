#pragma once
// A cell's lines along the third axis: their geometry, and which of them meet the cutoff sphere.

#include <vector>

#include "workloads/hartree/problem.hpp"

namespace crosskern::hartree {

template <class Real>
using Frame = typename Formulas<Real>::Frame;

template <class Real>
Frame<Real> describe_lines(const Lattice& lattice);

/// As in workloads/hartree/kernels/fused_layout.h.
struct Reach {
  int first = 0;
  int count = 0;
};

/// Returns a Reach for each k1, the same for each `align` of them below the Nyquist one. They cover
/// every line with a kept slot, and the line of G = 0.
std::vector<Reach> reach_of(const Lattice& lattice, const Problem& problem, std::size_t align);

}  // namespace crosskern::hartree
