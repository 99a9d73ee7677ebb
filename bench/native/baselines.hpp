#pragma once
// Work written directly against each API, with none of our layer in its way. Each API's version is
// a run-time module, like its backend.

#include <cstddef>
#include <functional>
#include <string>

#include "backends/seam/fft.hpp"
#include "bench/native/driver.hpp"

namespace crosskern::native {

/// `queue` is a `CUstream` or a `cl_command_queue`, which must outlive the result. A Run owns its
/// buffers, which hold noise.
class Baselines : public seam::Interface {
 public:
  /// From one device buffer to another: by the driver, and by a kernel with 16-byte accesses.
  virtual Run driver_copy(void* queue, std::size_t bytes) = 0;
  virtual Run kernel_copy(void* queue, std::size_t bytes) = 0;

  /// y = a x + y, one element for each item in groups of 256, as in examples/kernels/saxpy.
  virtual Run saxpy(void* queue, unsigned count) = 0;

  /// Launches an empty kernel `count` times, with the same buffer, int and float each time.
  virtual Run launches(void* queue, std::size_t count) = 0;

  /// It works on a queue of its own in the same driver context, and so may outlive `queue`.
  virtual std::unique_ptr<Driver> driver(void* queue) = 0;
};

class FftBaselines : public seam::Interface {
 public:
  /// The library's forward transform, one pass that scales the spectrum, and its inverse.
  virtual Run transforms(void* queue, const std::string& library, const seam::FftShape& shape) = 0;
};

/// Rows of N1 / 2 + 1 slots, or rows and planes that start on cache lines and avoid powers of two.
enum class SpectrumStrides { packed, aligned };

class HostFftBaselines : public seam::Interface {
 public:
  /// As FftBaselines::transforms, by MKL on the calling thread.
  virtual Run transforms(const seam::FftShape& shape, SpectrumStrides strides) = 0;
};

}  // namespace crosskern::native
