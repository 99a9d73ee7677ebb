#pragma once

#include <vector>

#include "crosskern/kernel_arguments.hpp"
#include "workloads/dialect.h"

namespace crosskern::cpu_kernels {

template <class Real>
struct HartreeBox {
#include "workloads/hartree/formulas/hartree_box.h"
#include "workloads/hartree/formulas/hartree_table.h"
#include "workloads/hartree/formulas/hartree_totals.h"
};

template <class Real>
std::vector<HostKernel> hartree_box();

}  // namespace crosskern::cpu_kernels
