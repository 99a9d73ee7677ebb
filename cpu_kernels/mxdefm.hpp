#pragma once

#include <vector>

#include "crosskern/kernel_arguments.hpp"
#include "formulas/dialect.h"

namespace crosskern::cpu_kernels {

#include "formulas/mxdefm.h"

std::vector<HostKernel> mxdefm(bool isotropic);

}  // namespace crosskern::cpu_kernels
