// A library that exports three of the loader's functions, and passes the calls on. For the first it
// opens the loader, and keeps that function in a variable named like one that the probe exports.
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

namespace {
constexpr useconds_t pause_us = 300'000;
}

// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage)
[[gnu::visibility("default")]] void* cuInit = nullptr;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms,
                                                       cl_uint* count) {
  cuInit = dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetPlatformIDs");
  return reinterpret_cast<decltype(&clGetPlatformIDs)>(cuInit)(room, platforms, count);
}

// NVIDIA's driver prepares a first launch before it queues the command. Here that takes a pause.
// With LINGERS, the call instead runs the kernel first and then pauses.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] cl_int clEnqueueNDRangeKernel(
    cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
    const size_t* items, const size_t* group, cl_uint awaited_count, const cl_event* awaited,
    cl_event* event) {
  const auto pause_once = [] { [[maybe_unused]] static const int slept = usleep(pause_us); };
  const bool lingers = std::getenv("LINGERS") != nullptr;
  if (!lingers) pause_once();
  const auto status =
      reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(dlsym(RTLD_NEXT, __func__))(
          queue, kernel, axes, offset, items, group, awaited_count, awaited, event);
  if (lingers) reinterpret_cast<decltype(&clFinish)>(dlsym(RTLD_NEXT, "clFinish"))(queue);
  pause_once();
  return status;
}

// A read is queued late in its call too, although it has no deferred work.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] cl_int clEnqueueReadBuffer(
    cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes, void* to,
    cl_uint awaited_count, const cl_event* awaited, cl_event* event) {
  usleep(pause_us);
  return reinterpret_cast<decltype(&clEnqueueReadBuffer)>(dlsym(RTLD_NEXT, __func__))(
      queue, buffer, blocks, offset, bytes, to, awaited_count, awaited, event);
}
