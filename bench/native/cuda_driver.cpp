#include <optional>

#include "bench/native/cuda.hpp"
#include "bench/native/driver.hpp"

namespace crosskern::native {
namespace {

using cuda::Current;

/// Page-locked memory, or none. While it lives the context stays current, as it would in a program
/// that knows only CUDA.
class Host {
 public:
  Host(CUcontext context, HostMemory memory, std::span<std::byte> array)
      : context_{context}, current_{context}, memory_{memory}, address_{array.data()} {
    if (memory == HostMemory::registered) {
      const auto status = cuMemHostRegister(address_, array.size(), 0);
      if (status == CUDA_ERROR_NOT_SUPPORTED) throw Unsupported{"CUDA cannot register memory here"};
      check(status, "register host memory");
    } else if (memory != HostMemory::pageable) {
      const unsigned flags = memory == HostMemory::mapped ? CU_MEMHOSTALLOC_DEVICEMAP : 0;
      check(cuMemHostAlloc(&address_, array.size(), flags), "allocate pinned memory");
    }
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() {
    const Current current{context_};
    if (memory_ == HostMemory::registered) {
      cuMemHostUnregister(address_);
    } else if (memory_ != HostMemory::pageable) {
      cuMemFreeHost(address_);
    }
  }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(address_); }

 private:
  CUcontext context_;
  Current current_;
  HostMemory memory_;
  void* address_;
};

class CudaDriver final : public Driver {
 public:
  explicit CudaDriver(void* queue) {
    check(cuStreamGetCtx(static_cast<CUstream>(queue), &context_), "find a stream's context");
    const Current current{context_};
    check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "create a stream");
  }
  ~CudaDriver() override {
    const Current current{context_};
    kernels_.reset();
    cuStreamDestroy(stream_);
  }

  Route route(HostMemory memory, std::span<std::byte> array, seam::Handle device) override {
    if (memory == HostMemory::use_host_ptr) {
      throw Unsupported{"CL_MEM_USE_HOST_PTR is OpenCL's; CUDA has registered memory"};
    }
    const auto host = std::make_shared<Host>(context_, memory, array);
    const auto bytes = array.size();
    const auto buffer = cuda::pointer(device);
    if (memory == HostMemory::mapped) return mapped(host, buffer, bytes);

    const auto upload = [this, host, buffer, bytes](CopyCall call) {
      const Current current{context_};
      if (call == CopyCall::queued) {
        return wait(cuMemcpyHtoDAsync(buffer, host->data(), bytes, stream_), stream_);
      }
      // From pageable memory, the call returns once the driver has staged the bytes.
      wait(cuMemcpyHtoD(buffer, host->data(), bytes), nullptr);
    };
    const auto download = [this, host, buffer, bytes](CopyCall call) {
      const Current current{context_};
      if (call == CopyCall::queued) {
        return wait(cuMemcpyDtoHAsync(host->data(), buffer, bytes, stream_), stream_);
      }
      check(cuMemcpyDtoH(host->data(), buffer, bytes), "copy");
    };
    constexpr std::array methods{"cuMemcpy", "cuMemHostAlloc", "cuMemHostRegister"};
    return {{host->data(), bytes}, upload, download, methods.at(static_cast<std::size_t>(memory))};
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const Current current{context_};
    CUdeviceptr address = 0;
    check(cuMemAlloc(&address, bytes), "allocate device memory");
    return {std::bit_cast<void*>(address), [this](void* handle) {
              const Current freeing{context_};
              cuMemFree(cuda::pointer(handle));
            }};
  }

  Run graph(seam::Handle counter, std::size_t count) override {
    const Current current{context_};
    auto* const tick = kernels().kernel("tick");
    CUgraph captured = nullptr;
    check(cuStreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "capture a graph");
    for (std::size_t at = 0; at < count; ++at) kernels().launch(tick, 1, counter, 1U);
    check(cuStreamEndCapture(stream_, &captured), "capture a graph");
    CUgraphExec ready = nullptr;
    const auto status = cuGraphInstantiateWithFlags(&ready, captured, 0);
    cuGraphDestroy(captured);
    check(status, "instantiate a graph");
    return [this, graph = std::shared_ptr<CUgraphExec_st>{ready, cuGraphExecDestroy}] {
      const Current running{context_};
      check(cuGraphLaunch(graph.get(), stream_), "launch a graph");
      check(cuStreamSynchronize(stream_), "finish its work");
    };
  }

 private:
  static void wait(CUresult copy, CUstream stream) {
    check(copy, "copy");
    check(cuStreamSynchronize(stream), "finish a copy");
  }

  CudaBench& kernels() { return kernels_ ? *kernels_ : kernels_.emplace(stream_); }

  Route mapped(const std::shared_ptr<Host>& host, CUdeviceptr buffer, std::size_t bytes) {
    const Current current{context_};
    CUdeviceptr seen = 0;
    check(cuMemHostGetDevicePointer(&seen, host->data(), 0), "map host memory");
    const std::size_t item_bytes = bytes % 16 == 0 ? 16 : 4;
    auto* const kernel = kernels().kernel(item_bytes == 16 ? "copy" : "copy_words");
    const auto copy = [&](CUdeviceptr from, CUdeviceptr to) {
      return [this, host, kernel, from, to, count = bytes / item_bytes](CopyCall) {
        const Current running{context_};
        kernels_->launch(kernel, count, from, to, count);
        kernels_->finish();
      };
    };
    return {{host->data(), bytes},
            copy(seen, buffer),
            copy(buffer, seen),
            "a kernel on mapped host memory",
            false};
  }

  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  std::optional<CudaBench> kernels_;
};

}  // namespace

std::unique_ptr<Driver> open_driver(void* queue) { return std::make_unique<CudaDriver>(queue); }

}  // namespace crosskern::native
