#pragma once
// Work written directly against each API, with none of our layer in its way. Each API's version is
// a run-time module, like its backend.

#include <cstddef>
#include <functional>
#include <string>

#include "backends/seam/fft.hpp"

namespace crosskern::native {

/// Does the work and waits for it. It owns its buffers, which hold noise.
using Run = std::function<void()>;

/// `queue` is a `CUstream` or a `cl_command_queue`, which must outlive the result.
class Baselines : public seam::Interface {
 public:
  /// From one device buffer to another: by the driver, and by a kernel with 16-byte accesses.
  virtual Run driver_copy(void* queue, std::size_t bytes) = 0;
  virtual Run kernel_copy(void* queue, std::size_t bytes) = 0;

  /// Launches an empty kernel `count` times, passing it a buffer, an int and a float each time.
  virtual Run launches(void* queue, std::size_t count) = 0;
};

class FftBaselines : public seam::Interface {
 public:
  /// The library's forward transform, one pass that scales the spectrum, and its inverse.
  virtual Run transforms(void* queue, const std::string& library, const seam::FftShape& shape) = 0;
};

}  // namespace crosskern::native
