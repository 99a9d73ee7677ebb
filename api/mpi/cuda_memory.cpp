#include "api/mpi/cuda_memory.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdint>
#include <cstdlib>

#include "api/mpi/cuda_support.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace crosskern::mpi {
namespace {

/// The CUDA backend has loaded the driver, so this library need not link it.
template <class... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void* const function = driver ? dlsym(driver, name) : nullptr;
  return function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

bool is_loaded(const char* name) {
  void* const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) dlclose(library);
  return library != nullptr;
}

bool claims_cuda_support() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)  // Open MPI, MPICH
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace

bool takes_cuda_memory() {
  // The library that runs may be another than the one whose header this was built with.
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  const char* const transports = std::getenv("UCX_TLS");
  return is_cuda_support_on({.version = version.data(),
                             .claims_support = claims_cuda_support(),
                             .has_ucx = is_loaded("libucp.so.0"),
                             .ucx_has_cuda = is_loaded("libuct_cuda.so.0"),
                             .ucx_transports = transports == nullptr ? "all" : transports});
}

CudaContextOf::CudaContextOf(const void* memory) {
  constexpr int context_attribute = 1;  // CU_POINTER_ATTRIBUTE_CONTEXT
  void* context = nullptr;
  pushed_ = memory != nullptr &&
            call_driver("cuPointerGetAttribute", &context, context_attribute,
                        reinterpret_cast<std::uintptr_t>(memory)) &&
            call_driver("cuCtxPushCurrent_v2", context);
}

CudaContextOf::~CudaContextOf() {
  void* context = nullptr;
  if (pushed_) call_driver("cuCtxPopCurrent_v2", &context);
}

}  // namespace crosskern::mpi
