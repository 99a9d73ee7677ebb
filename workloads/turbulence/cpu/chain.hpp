#pragma once

#include <vector>

#include "workloads/turbulence/cpu/mxdefm.hpp"
#include "workloads/turbulence/cpu/power.hpp"

namespace crosskern::cpu_kernels {

#include "workloads/turbulence/formulas/turbulence.h"

/// The parameters of every kernel of the turbulence step.
#define CROSSKERN_PARAMETERS \
  const WorkGroup &group, ChainPlan plan, const float *levels ALL_ARRAYS(AS_PARAMETER)

std::vector<HostKernel> chain();
std::vector<HostKernel> klbnd();

}  // namespace crosskern::cpu_kernels
