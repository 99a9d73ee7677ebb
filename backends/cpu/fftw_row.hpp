#pragma once
// FFTW's transform of one complex row, for host kernels.

#include <memory>

#include "backends/seam/fft.hpp"

namespace crosskern::cpu {

std::unique_ptr<seam::RowFft> plan_fftw_row(const seam::FftShape& shape);

}  // namespace crosskern::cpu
