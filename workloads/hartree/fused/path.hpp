#pragma once
// The planes' forward transform, one pass for the third axis with all that lies between its two
// transforms, and the planes' inverse.

#include <memory>

#include "workloads/hartree/convolution.hpp"
#include "workloads/hartree/distributed/kept_lines.hpp"
#include "workloads/hartree/fused/plan.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// Throws as detail::Fft does, where the plan leaves the planes to a library. A plan for a part
/// needs its `lines`, which must outlive the path.
template <class Real>
std::unique_ptr<Path<Real>> fused_path(Context& context, const Problem& problem,
                                       const FusedPlan& plan, const KeptLines* lines = nullptr);

/// It never stores or transforms a line of zeros.
template <class Real>
std::unique_ptr<Path<Real>> fused_path(Context& context, const Convolution<Real>& convolution,
                                       const FusedPlan& plan);

}  // namespace crosskern::hartree
