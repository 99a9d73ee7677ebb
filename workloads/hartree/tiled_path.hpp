#pragma once
// The CPU backend's path. A library transforms the rows of a plane, and host kernels its columns
// while it is in the cache. Tiles of lines then go through the third axis, the Coulomb kernel and
// back.

#include <memory>
#include <string>

#include "backends/seam/fft.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// `library` may be "auto". Null where the library has no row transform, or an axis does not suit
/// the tiles.
template <class Real>
std::unique_ptr<Path<Real>> tiled_path(Context& context, const Problem& problem,
                                       const seam::FftShape& shape, const std::string& library);

}  // namespace crosskern::hartree
