#pragma once
// The set-up of an isolated box's solve.

#include <memory>

#include "workloads/hartree/box.hpp"

namespace crosskern::hartree {

/// Finds a point charge's potential by one periodic solve of `problem`, whose memory is then given
/// back, and makes the path that convolves with it. `passes` must outlive the result.
template <class Real>
std::unique_ptr<Path<Real>> isolated_path(Context& context, const HartreeOptions& options,
                                          const Problem& problem, Box<Real>& passes);

}  // namespace crosskern::hartree
