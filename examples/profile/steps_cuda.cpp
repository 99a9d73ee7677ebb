// The program of steps.hpp through CUDA's driver API and NVRTC, on the first GPU.
#include <cuda.h>
#include <nvrtc.h>

#include <array>
#include <stdexcept>

#include "steps.hpp"

namespace {

constexpr const char* source = R"(
extern "C" __global__ void mix_levels(const float* field, const float* metric, const float* profile,
                                      float* result, size_t cells, size_t first) {
  const size_t at = first * cells + size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  result[at] = field[at] * metric[at] + profile[at / cells];
})";

void check(int status) {
  if (status != 0) throw std::runtime_error{"CUDA error " + std::to_string(status)};
}

class Cuda {
 public:
  struct Buffers {
    CUdeviceptr field, metric, profile, result;
  };

  Cuda() {
    CUdevice device{};
    CUcontext context{};
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
  }

  void open_queue() { check(cuStreamCreate(&stream_, CU_STREAM_DEFAULT)); }
  void close_queue() { check(cuStreamDestroy(stream_)); }

  void build() {
    nvrtcProgram program{};
    check(nvrtcCreateProgram(&program, source, "mix.cu", 0, nullptr, nullptr));
    check(nvrtcCompileProgram(program, 0, nullptr));
    std::size_t size = 0;
    check(nvrtcGetPTXSize(program, &size));
    std::string ptx(size, '\0');
    check(nvrtcGetPTX(program, ptx.data()));
    check(nvrtcDestroyProgram(&program));
    check(cuModuleLoadData(&module_, ptx.c_str()));
    check(cuModuleGetFunction(&kernel_, module_, "mix_levels"));
  }

  void unload() { check(cuModuleUnload(module_)); }

  static CUdeviceptr allocate(std::size_t count) {
    CUdeviceptr buffer{};
    check(cuMemAlloc(&buffer, count * sizeof(float)));
    return buffer;
  }

  static float* allocate_pinned(std::size_t count) {
    void* memory = nullptr;
    check(cuMemAllocHost(&memory, count * sizeof(float)));
    return static_cast<float*>(memory);
  }

  static void release(CUdeviceptr buffer) { check(cuMemFree(buffer)); }

  void upload(CUdeviceptr to, std::size_t first, const float* from, std::size_t count) {
    check(cuMemcpyHtoDAsync(to + first * sizeof(float), from, count * sizeof(float), stream_));
    check(cuStreamSynchronize(stream_));
  }

  static void download(float* to, CUdeviceptr from, std::size_t count) {
    check(cuMemcpyDtoH(to, from, count * sizeof(float)));
  }

  void launch_and_wait(Buffers buffers, std::size_t cells, std::size_t first, std::size_t levels) {
    std::array<void*, 6> arguments{&buffers.field,  &buffers.metric, &buffers.profile,
                                   &buffers.result, &cells,          &first};
    check(cuLaunchKernel(kernel_, static_cast<unsigned>(levels * cells / steps::group_size), 1, 1,
                         steps::group_size, 1, 1, 0, stream_, arguments.data(), nullptr));
    check(cuStreamSynchronize(stream_));
  }

 private:
  CUstream stream_{};
  CUmodule module_{};
  CUfunction kernel_{};
};

}  // namespace

int main(int argc, char** argv) { return steps::run<Cuda>(argc, argv); }
