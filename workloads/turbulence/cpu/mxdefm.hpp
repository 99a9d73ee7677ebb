#pragma once

#include <vector>

#include "crosskern/kernel_arguments.hpp"
#include "workloads/dialect.h"

namespace crosskern::cpu_kernels {

#include "workloads/turbulence/formulas/mxdefm.h"

std::vector<HostKernel> mxdefm(bool isotropic);

}  // namespace crosskern::cpu_kernels
