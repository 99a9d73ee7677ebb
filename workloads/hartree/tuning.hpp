#pragma once
// Times the paths that could solve one problem, to find the quickest.

#include <cstddef>
#include <functional>
#include <memory>

#include "backends/seam/fft.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

template <class Real>
using MakePath = std::function<std::unique_ptr<Path<Real>>(std::size_t)>;

/// The index of the quickest of `count` paths on resident arrays. One that refuses the problem or
/// does not fit in memory drops out, and if all do, the first's error is thrown. Paths that
/// disagree throw DeviceError. All the time counts under Phase::compile.
template <class Real>
std::size_t fastest(Context& context, const seam::FftShape& shape, std::size_t count,
                    const MakePath<Real>& make);

}  // namespace crosskern::hartree
