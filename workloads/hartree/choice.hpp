#pragma once
// Which path solves a problem: the one asked for, the one that tuning found, or the rule's.

#include <memory>
#include <string>

#include "backends/seam/fft.hpp"
#include "workloads/hartree/convolution.hpp"
#include "workloads/hartree/distributed/kept_lines.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// `fft` is "auto", "fused", "fused-same" or a library. Under `shape.tune`, the first three measure
/// their candidates, unless the cache knows the winner. Throws as detail::Fft does.
template <class Real>
std::unique_ptr<Path<Real>> choose_path(Context& context, const Problem& problem,
                                        const seam::FftShape& shape, const std::string& fft);

template <class Real>
std::unique_ptr<Path<Real>> choose_path(Context& context, const Convolution<Real>& convolution,
                                        const std::string& fft);

/// A part cannot be timed alone, so only a library is tuned.
template <class Real>
std::unique_ptr<Path<Real>> choose_path(Context& context, const Problem& problem,
                                        const Portion<Real>& portion, const std::string& fft);

}  // namespace crosskern::hartree
