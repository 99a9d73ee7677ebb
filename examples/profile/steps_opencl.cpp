// The program of steps.hpp through OpenCL, on the first GPU or else the first device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <stdexcept>

#include "steps.hpp"

namespace {

const char* source = R"(
kernel void mix_levels(global const float* field, global const float* metric,
                       global const float* profile, global float* result, ulong cells, ulong first) {
  const ulong at = first * cells + get_global_id(0);
  result[at] = field[at] * metric[at] + profile[at / cells];
})";

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error{"OpenCL error " + std::to_string(status)};
}

/// Calls a function that returns an object, and has its status as its last argument.
template <class Function, class... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* const object = function(arguments..., &status);
  check(status);
  return object;
}

cl_device_id first_device() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  check(clGetPlatformIDs(platforms.size(), platforms.data(), &count));
  for (const cl_device_type type :
       {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (cl_uint at = 0; at < count && at < platforms.size(); ++at) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platforms.at(at), type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
  }
  throw std::runtime_error{"there is no OpenCL device"};
}

class OpenCl {
 public:
  struct Buffers {
    cl_mem field, metric, profile, result;
  };

  void open_queue() { queue_ = create(clCreateCommandQueue, context_, device_, 0); }
  void close_queue() { check(clReleaseCommandQueue(queue_)); }

  void build() {
    program_ = create(clCreateProgramWithSource, context_, 1, &source, nullptr);
    check(clBuildProgram(program_, 1, &device_, "", nullptr, nullptr));
    kernel_ = create(clCreateKernel, program_, "mix_levels");
  }

  void unload() {
    check(clReleaseKernel(kernel_));
    check(clReleaseProgram(program_));
  }

  /// The migration makes the buffer real now, and not in its first copy.
  cl_mem allocate(std::size_t count) {
    cl_mem buffer =
        create(clCreateBuffer, context_, CL_MEM_READ_WRITE, count * sizeof(float), nullptr);
    check(clEnqueueMigrateMemObjects(queue_, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                     nullptr, nullptr));
    check(clFinish(queue_));
    return buffer;
  }

  float* allocate_pinned(std::size_t count) {
    const auto bytes = count * sizeof(float);
    cl_mem buffer = create(clCreateBuffer, context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
    return static_cast<float*>(
        create(clEnqueueMapBuffer, create(clCreateCommandQueue, context_, device_, 0), buffer,
               CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr));
  }

  static void release(cl_mem buffer) { check(clReleaseMemObject(buffer)); }

  void upload(cl_mem to, std::size_t first, const float* from, std::size_t count) {
    check(clEnqueueWriteBuffer(queue_, to, CL_TRUE, first * sizeof(float), count * sizeof(float),
                               from, 0, nullptr, nullptr));
  }

  void download(float* to, cl_mem from, std::size_t count) {
    check(clEnqueueReadBuffer(queue_, from, CL_TRUE, 0, count * sizeof(float), to, 0, nullptr,
                              nullptr));
  }

  void launch_and_wait(const Buffers& buffers, cl_ulong cells, cl_ulong first, std::size_t levels) {
    cl_uint place = 0;
    for (cl_mem buffer : {buffers.field, buffers.metric, buffers.profile, buffers.result}) {
      check(clSetKernelArg(kernel_, place++, sizeof(cl_mem), static_cast<const void*>(&buffer)));
    }
    for (const cl_ulong value : {cells, first})
      check(clSetKernelArg(kernel_, place++, sizeof value, &value));
    const std::size_t items = levels * cells;
    check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &items, &steps::group_size, 0,
                                 nullptr, nullptr));
    check(clFinish(queue_));
  }

 private:
  cl_device_id device_ = first_device();
  cl_context context_ = create(clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  cl_kernel kernel_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) { return steps::run<OpenCl>(argc, argv); }
