// A library that exports one of the loader's functions, and opens the loader to pass the calls on.
#include <CL/cl.h>
#include <dlfcn.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms,
                                                       cl_uint* count) {
  void* const function = dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetPlatformIDs");
  return reinterpret_cast<decltype(&clGetPlatformIDs)>(function)(room, platforms, count);
}
