#pragma once

#include <vector>

#include "workloads/hartree/cpu/hartree.hpp"

namespace crosskern::cpu_kernels {

template <class Real>
struct HartreeParts : Hartree<Real> {
  using Hartree<Real>::slot_at;
  using Hartree<Real>::solve_slot;
  using typename Hartree<Real>::Slot;
  using typename Hartree<Real>::Spectrum;
  using typename Hartree<Real>::Sums;

#include "workloads/hartree/formulas/hartree_parts.h"
};

template <class Real>
std::vector<HostKernel> hartree_parts();

}  // namespace crosskern::cpu_kernels
