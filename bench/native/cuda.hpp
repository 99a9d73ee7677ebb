#pragma once
// A stream, with the buffers and kernels that the CUDA baselines use.

#include <array>
#include <map>
#include <vector>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/driver.hpp"
#include "bench/native/noise.hpp"

namespace crosskern::native {

using cuda::check;

class CudaBench {
 public:
  explicit CudaBench(void* queue) : stream_{static_cast<CUstream>(queue)} {
    check(cuStreamGetCtx(stream_, &context_), "find a stream's context");
    const auto current = enter();
    check(cuModuleLoadData(&module_, compile().data()), "load the baselines");
  }
  CudaBench(const CudaBench&) = delete;
  CudaBench& operator=(const CudaBench&) = delete;
  ~CudaBench() {
    const auto current = enter();
    for (const auto buffer : buffers_) cuMemFree(buffer);
    cuModuleUnload(module_);
  }

  /// All below needs this around it.
  [[nodiscard]] cuda::Current enter() const { return cuda::Current{context_}; }

  [[nodiscard]] CUstream stream() const { return stream_; }

  CUdeviceptr buffer(std::size_t bytes) {
    CUdeviceptr address = 0;
    check(cuMemAlloc(&address, bytes + 16), "allocate");  // Whole vectors may pass the end.
    buffers_.push_back(address);
    write_noise(bytes, [&](std::size_t offset, const void* data, std::size_t count) {
      check(cuMemcpyHtoDAsync(address + offset, data, count, stream_), "fill a buffer");
      finish();
    });
    return address;
  }

  [[nodiscard]] CUfunction kernel(const char* name) const {
    CUfunction function = nullptr;
    check(cuModuleGetFunction(&function, module_, name), "find a kernel");
    return function;
  }

  template <class... Arguments>
  void launch(CUfunction function, std::size_t threads, Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> values{&arguments...};
    check(cuLaunchKernel(function, static_cast<unsigned>((threads + 255) / 256), 1, 1, 256, 1, 1, 0,
                         stream_, values.data(), nullptr),
          "launch a kernel");
  }

  void finish() const { check(cuStreamSynchronize(stream_), "finish its work"); }

 private:
  /// For the device itself: a driver refuses PTX from a toolkit of a later minor version.
  static const seam::Bytes& compile() {
    constexpr auto text = R"(
      #define OWN(count) const size_t at = blockIdx.x * size_t{256} + threadIdx.x; \
                         if (at >= count) return
      extern "C" {
      __global__ void empty(float*, int, float) {}
      __global__ void copy(const float4* __restrict__ from, float4* __restrict__ to, size_t count) {
        OWN(count);
        to[at] = from[at];
      }
      __global__ void copy_words(const unsigned* from, unsigned* to, size_t count) {
        OWN(count);
        to[at] = from[at];
      }
      __global__ void saxpy(unsigned n, float a, const float* x, float* y) {
        const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] = a * x[i] + y[i];
      }
      __global__ void tick(unsigned* counter, unsigned step) {
        if (threadIdx.x == 0) atomicAdd(counter, step);
      }
      __global__ void scale_single(float4* data, size_t count, float by) {
        OWN(count);
        const float4 v = data[at];
        data[at] = {v.x * by, v.y * by, v.z * by, v.w * by};
      }
      __global__ void scale_double(double2* data, size_t count, double by) {
        OWN(count);
        const double2 v = data[at];
        data[at] = {v.x * by, v.y * by};
      }
      })";
    CUdevice device = 0;
    check(cuCtxGetDevice(&device), "find its device");
    // Many tables load it in one process, and even a hit in NVRTC's cache took 18 ms on an H100.
    thread_local std::map<int, seam::Bytes> images;
    const int architecture = cuda::architecture(device);
    auto& image = images[architecture];
    if (image.empty()) {
      image = cuda::compile({"baselines", text, {}, Math::matched, false}, architecture).image;
    }
    return image;
  }

  CUstream stream_;
  CUcontext context_ = nullptr;
  CUmodule module_ = nullptr;
  std::vector<CUdeviceptr> buffers_;
};

}  // namespace crosskern::native
