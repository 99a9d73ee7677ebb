#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "crosskern/kernel_arguments.hpp"
#include "workloads/dialect.h"

namespace crosskern::cpu_kernels {

/// The formulas, and the types that the host shares with the kernels, in one precision.
template <class Real>
struct Hartree {
  static Real sqrt(Real x) { return std::sqrt(x); }
  static Real expm1(Real x) { return std::expm1(x); }
  static Real sinpi(Real x) {
    return std::sin(std::numbers::pi_v<Real> * (x - 2 * std::rint(x / 2)));
  }

#define ANY_PHYSICS
#include "workloads/hartree/formulas/hartree.h"
#undef ANY_PHYSICS
#include "workloads/hartree/formulas/hartree_line.h"
};

template <class Real>
std::vector<HostKernel> hartree();
template <>
std::vector<HostKernel> hartree<float>();
template <>
std::vector<HostKernel> hartree<double>();

}  // namespace crosskern::cpu_kernels
