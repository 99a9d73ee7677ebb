#pragma once
// A real array whose whole spectrum is known in closed form, for checking a transform of any size.

#include <array>
#include <complex>
#include <vector>

#include "backends/seam/fft.hpp"

namespace crosskern::detail {

/// The array is the real part of a product of chirps, one along each axis. A chirp is as large in
/// every slot of its spectrum as at every point, so no part of a transform goes untested.
///
/// The arrays pass through the host a few rows at a time, and each call waits for `queue`.
class KnownTransform {
 public:
  explicit KnownTransform(const seam::FftShape& shape);

  /// Runs both directions on these arrays, which are one array in the padded layout. Returns the
  /// worst error of either, as a share of the typical true value; infinity for a NaN. Each
  /// direction is held against the truth, since a round trip misses errors that cancel.
  double error_of(seam::FftPlan& plan, seam::Queue& queue, seam::Handle real,
                  seam::Handle spectrum) const;

 private:
  using Line = std::vector<std::complex<double>>;

  void values_row(std::size_t row, double scale, double* values) const;
  void spectrum_row(std::size_t row, double* values) const;

  seam::FftShape shape_;
  std::array<Line, 3> chirps_;
  std::array<Line, 3> spectra_;
  double gain_ = 1;  // Of a round trip
};

}  // namespace crosskern::detail
