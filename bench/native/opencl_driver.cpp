#include <cstring>

#include "backends/opencl/driver.hpp"
#include "bench/native/driver.hpp"

namespace crosskern::native {
namespace {

using opencl::check;
using opencl::create;
using opencl::property;

class OpenclDriver final : public Driver {
 public:
  explicit OpenclDriver(const cl::CommandQueue& other)
      : context_{property<CL_QUEUE_CONTEXT>(other)},
        queue_{create<cl::CommandQueue>("create a queue", context_,
                                        property<CL_QUEUE_DEVICE>(other),
                                        cl_command_queue_properties{0})} {}

  Route route(HostMemory memory, std::span<std::byte> array, seam::Handle device) override {
    auto* const buffer = static_cast<cl_mem>(device);
    const auto bytes = array.size();
    switch (memory) {
      case HostMemory::pageable:
        return copies({array.data(), [](void*) {}}, buffer, bytes, "clEnqueueWrite/ReadBuffer");
      case HostMemory::pinned:
        return copies(host_buffer(CL_MEM_ALLOC_HOST_PTR, bytes, nullptr), buffer, bytes,
                      "CL_MEM_ALLOC_HOST_PTR");
      case HostMemory::use_host_ptr:
        return copies(host_buffer(CL_MEM_USE_HOST_PTR, bytes, array.data()), buffer, bytes,
                      "CL_MEM_USE_HOST_PTR");
      case HostMemory::mapped:
        return mapped(array, buffer);
      case HostMemory::registered:
        break;
    }
    throw Unsupported{"OpenCL cannot register an array; the nearest is use-host-ptr"};
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    cl_int status = CL_SUCCESS;
    auto* const buffer = clCreateBuffer(context_(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "allocate device memory");
    return {buffer, clReleaseMemObject};
  }

  Run graph(seam::Handle /*counter*/, std::size_t /*count*/) override {
    throw Unsupported{"OpenCL 1.2 has no graphs"};
  }

 private:
  void finish() { check(clFinish(queue_()), "finish a copy"); }

  void* map(cl_mem buffer, cl_map_flags flags, std::size_t bytes) {
    cl_int status = CL_SUCCESS;
    auto* const address = clEnqueueMapBuffer(queue_(), buffer, CL_TRUE, flags, 0, bytes, 0, nullptr,
                                             nullptr, &status);
    check(status, "map a buffer");
    return address;
  }

  /// The address of a buffer that stays mapped. With the flag on the device's side of a copy
  /// instead, the bytes might never leave the host.
  std::shared_ptr<void> host_buffer(cl_mem_flags flag, std::size_t bytes, void* array) {
    const auto buffer = create<cl::Buffer>("allocate host memory", context_,
                                           cl_mem_flags{CL_MEM_READ_WRITE} | flag, bytes, array);
    return {map(buffer(), CL_MAP_READ | CL_MAP_WRITE, bytes), [this, buffer](void* address) {
              queue_.enqueueUnmapMemObject(buffer, address);
              queue_.finish();
            }};
  }

  Route copies(const std::shared_ptr<void>& host, cl_mem buffer, std::size_t bytes,
               const char* method) {
    const auto upload = [this, host, buffer, bytes](CopyCall call) {
      check(clEnqueueWriteBuffer(queue_(), buffer, call == CopyCall::blocking, 0, bytes, host.get(),
                                 0, nullptr, nullptr),
            "copy to the device");
      finish();  // A blocking write promises only that the array may be used again.
    };
    const auto download = [this, host, buffer, bytes](CopyCall call) {
      check(clEnqueueReadBuffer(queue_(), buffer, call == CopyCall::blocking, 0, bytes, host.get(),
                                0, nullptr, nullptr),
            "copy from the device");
      if (call == CopyCall::queued) finish();
    };
    return {{static_cast<std::byte*>(host.get()), bytes}, upload, download, method};
  }

  Route mapped(std::span<std::byte> array, cl_mem buffer) {
    const auto unmap = [this, buffer](void* address) {
      check(clEnqueueUnmapMemObject(queue_(), buffer, address, 0, nullptr, nullptr), "unmap");
      finish();
    };
    const auto upload = [this, array, buffer, unmap](CopyCall) {
      auto* const address = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, array.size());
      std::memcpy(address, array.data(), array.size());
      unmap(address);
    };
    const auto download = [this, array, buffer, unmap](CopyCall) {
      auto* const address = map(buffer, CL_MAP_READ, array.size());
      std::memcpy(array.data(), address, array.size());
      unmap(address);
    };
    return {array, upload, download, "map the device buffer, memcpy, unmap", false};
  }

  cl::Context context_;
  cl::CommandQueue queue_;
};

}  // namespace

std::unique_ptr<Driver> open_driver(void* queue) {
  return std::make_unique<OpenclDriver>(
      cl::CommandQueue{static_cast<cl_command_queue>(queue), true});
}

}  // namespace crosskern::native
