#pragma once
// Short transforms as straight-line code, which OpenCL C has no templates to unfold.

#include <cstddef>
#include <span>
#include <string>

namespace crosskern::hartree {

/// The body of `butterfly()` in workloads/hartree/kernels/fft.h, on one line: for each of
/// `radices`, the forward transform of that many `points`, in place and in natural order.
std::string butterflies(std::span<const std::size_t> radices, bool is_double);

}  // namespace crosskern::hartree
