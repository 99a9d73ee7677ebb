// A library that exports one of the loader's functions, and opens the loader to pass the calls on.
// It keeps that function in a variable which has the name of another that the probe exports.
#include <CL/cl.h>
#include <dlfcn.h>

// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage)
[[gnu::visibility("default")]] void* cuInit = nullptr;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms,
                                                       cl_uint* count) {
  cuInit = dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetPlatformIDs");
  return reinterpret_cast<decltype(&clGetPlatformIDs)>(cuInit)(room, platforms, count);
}
