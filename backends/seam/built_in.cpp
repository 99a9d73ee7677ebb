#include "backends/seam/catalog.hpp"

namespace crosskern::seam {
namespace {

FftEntry vkfft() { return {.name = "vkfft", .label = "VkFFT", .remedy = "install libvkfft-dev", .takes_our_flags = true}; }

/// NVIDIA's driver has one cache for both APIs.
DriverCaches nvidia_caches() {
  return {.folders = {{"CUDA_CACHE_PATH", "nvidia"}},
          .off = {{"CUDA_CACHE_DISABLE", "1"}},
          .settings = {"CUDA_CACHE_MAXSIZE"}};
}

DriverCaches opencl_caches() {
  auto caches = nvidia_caches();
  caches.folders.insert({{"POCL_CACHE_DIR", "pocl"},
                         {"MESA_SHADER_CACHE_DIR", "mesa"},
                         {"AMD_COMGR_CACHE_DIR", "amd"},
                         {"NEO_CACHE_DIR", ""}});  // Intel's driver does not make its folder.
  caches.off.insert({{"POCL_KERNEL_CACHE", "0"},
                     {"MESA_SHADER_CACHE_DISABLE", "true"},
                     {"AMD_COMGR_CACHE", "0"},
                     {"NEO_CACHE_PERSISTENT", "0"}});
  caches.settings.insert(caches.settings.end(), {"CLFFT_CACHE_PATH", "MESA_SHADER_CACHE_MAX_SIZE",
                                                 "AMD_COMGR_CACHE_POLICY", "NEO_CACHE_MAX_SIZE"});
  return caches;
}

}  // namespace

std::vector<BackendEntry> built_in_backends() {
  return {
      {.name = "cuda",
       .label = "CUDA",
       .compiler = "NVRTC",
       .prebuilt_compiler = "nvcc",
       .modules = {"cuda13", "cuda12"},
       .build_remedy = "install the CUDA toolkit, 12 or 13, and build again",
       .load_remedy = "CUDA needs an NVIDIA GPU, its driver (libcuda) and the toolkit's NVRTC",
       .ffts = {{.name = "cufft", .label = "cuFFT", .remedy = "it comes with the CUDA toolkit"},
                vkfft()},
       .caches = nvidia_caches()},
      {.name = "opencl",
       .label = "OpenCL",
       .modules = {"opencl"},
       .build_remedy = "install ocl-icd-opencl-dev and opencl-clhpp-headers, and build again",
       .load_remedy = "install the OpenCL loader (ocl-icd-libopencl1)",
       .ffts = {vkfft(),
                {.name = "clfft",
                 .label = "clFFT",
                 .remedy = "install libclfft-dev",
                 .compiles_slowly_on_cpu = true}},
       .caches = opencl_caches()},
      {.name = "cpu",
       .label = "CPU",
       .modules = {"cpu"},
       .build_remedy = "build again with a compiler that has OpenMP",
       .load_remedy = "install the OpenMP library (libgomp1)",
       .ffts = {{.name = "fftw", .label = "FFTW", .remedy = "install libfftw3-dev"}},
       .starts_when_loaded = false},
  };
}

}  // namespace crosskern::seam
