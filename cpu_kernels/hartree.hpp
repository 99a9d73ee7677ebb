#pragma once

#include <vector>

#include "crosskern/kernel_arguments.hpp"
#include "formulas/dialect.h"

namespace crosskern::cpu_kernels {

/// The formulas, and the types that the host shares with the kernels, in one precision.
template <class Real>
struct Hartree {
#include "formulas/hartree.h"
};

template <class Real>
std::vector<HostKernel> hartree();
template <>
std::vector<HostKernel> hartree<float>();
template <>
std::vector<HostKernel> hartree<double>();

}  // namespace crosskern::cpu_kernels
