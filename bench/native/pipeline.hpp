#pragma once
// What the FFT baselines of both APIs share. Each defines VKFFT_BACKEND first.

#include <fmt/format.h>
#include <vkFFT.h>

#include <memory>

#include "bench/native/baselines.hpp"

namespace crosskern::native {

inline void require(int status, const char* library) {
  if (status != 0) throw DeviceError{fmt::format("{} failed with error {}", library, status)};
}

/// The arrays of a transform pair, and the pass between the two.
template <class Bench, class Handle>
struct Pipeline {
  Pipeline(std::shared_ptr<Bench> device, const seam::FftShape& fft_shape)
      : bench{std::move(device)},
        shape{fft_shape},
        spectrum{bench->buffer(shape.spectrum_bytes())},
        real{shape.in_place() ? spectrum : bench->buffer(shape.real_bytes())},
        scale{bench->kernel(shape.is_double ? "scale_double" : "scale_single")} {}

  /// Divides by the number of points, so that a round trip leaves the array as it was.
  void pass() const {
    const std::size_t count = (shape.spectrum_bytes() + 15) / 16;
    const double by = 1 / static_cast<double>(shape.mesh[0] * shape.rows());
    if (shape.is_double) return bench->launch(scale, count, spectrum, count, by);
    bench->launch(scale, count, spectrum, count, static_cast<float>(by));
  }

  std::shared_ptr<Bench> bench;
  seam::FftShape shape;
  Handle spectrum;
  Handle real;
  decltype(bench->kernel("")) scale;
};

/// VkFFT with its own defaults, allocations and compiler calls.
template <class Buffer>
class StockVkfft {
 public:
  /// `configuration` names the device, through pointers that outlive this.
  StockVkfft(VkFFTConfiguration configuration, const seam::FftShape& shape, Buffer real,
             Buffer spectrum)
      : real_{real},
        spectrum_{spectrum},
        real_bytes_{shape.real_bytes()},
        spectrum_bytes_{shape.spectrum_bytes()} {
    configuration.FFTdim = 3;
    configuration.performR2C = 1;
    configuration.doublePrecision = shape.is_double ? 1 : 0;
    configuration.buffer = &spectrum_;
    configuration.bufferSize = &spectrum_bytes_;
    std::size_t rows = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      configuration.size[axis] = shape.mesh.at(axis);
      if (axis > 0) rows *= shape.mesh.at(axis);
      configuration.bufferStride[axis] = shape.spectrum_row() * rows;
      if (!shape.in_place()) configuration.inputBufferStride[axis] = shape.real_row() * rows;
    }
    if (!shape.in_place()) {
      configuration.isInputFormatted = 1;
      configuration.inverseReturnToInputBuffer = 1;
      configuration.inputBuffer = &real_;
      configuration.inputBufferSize = &real_bytes_;
    }
    require(initializeVkFFT(&application_, configuration), "VkFFT");
  }
  StockVkfft(const StockVkfft&) = delete;
  StockVkfft& operator=(const StockVkfft&) = delete;
  ~StockVkfft() { deleteVkFFT(&application_); }

  void run(int direction, VkFFTLaunchParams parameters) {
    require(VkFFTAppend(&application_, direction, &parameters), "VkFFT");
  }

 private:
  Buffer real_;
  Buffer spectrum_;
  std::uint64_t real_bytes_;
  std::uint64_t spectrum_bytes_;
  VkFFTApplication application_{};
};

}  // namespace crosskern::native
