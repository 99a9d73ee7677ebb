#pragma once
// The kernels of one of a plan's passes, and their twiddle factors.

#include <initializer_list>
#include <string>

#include "workloads/hartree/fused/plan.hpp"

namespace crosskern::hartree {

/// workloads/hartree/kernels/fused.h, specialised.
Source fused_source(const FusedPlan& plan, Pass pass, Dialect dialect, bool any_physics = false);

/// One of that program's kernels, ready to launch. The first kernel of a solve must not start
/// early, since what it follows is the caller's.
Kernel fused_kernel(Context& context, const Program& program, const FusedPlan& plan, Pass pass,
                    const std::string& name, bool is_first = false);

/// The factors that `twist()` in workloads/hartree/kernels/fft.h takes, for one axis after another.
template <class Real>
Buffer<Real> upload_roots(Context& context, const FusedPlan& plan,
                          std::initializer_list<std::size_t> axes);

}  // namespace crosskern::hartree
