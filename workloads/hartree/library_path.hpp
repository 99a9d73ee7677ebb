#pragma once
// The path of Silva et al.: a library's 3-D transform, the reduction, and the inverse transform.

#include <memory>
#include <string>

#include "backends/seam/fft.hpp"
#include "workloads/hartree/convolution.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// `library` may be "auto". Throws as detail::Fft does.
template <class Real>
std::unique_ptr<Path<Real>> library_path(Context& context, const Problem& problem,
                                         const seam::FftShape& shape, const std::string& library);

/// It transforms the whole doubled mesh, in a work array.
template <class Real>
std::unique_ptr<Path<Real>> library_path(Context& context, const Convolution<Real>& convolution,
                                         const std::string& library);

}  // namespace crosskern::hartree
