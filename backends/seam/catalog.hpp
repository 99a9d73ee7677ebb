#pragma once
// The modules that can exist. A new backend or FFT adapter adds a line here.

#include <string>
#include <vector>

namespace crosskern::seam {

struct FftEntry {
  std::string name;
  std::string remedy;
};

struct BackendEntry {
  std::string name;
  std::vector<std::string> modules;  ///< Tried in turn; an FFT adapter's is "<module>-<library>"
  std::string build_remedy;          ///< For a module that was not built
  std::string load_remedy;           ///< For a module whose libraries are missing
  std::vector<FftEntry> ffts;        ///< In the order in which "auto" tries them
  bool starts_when_loaded = true;    ///< Or else only when a device is opened
};

/// In order of preference.
inline const std::vector<BackendEntry>& catalog() {
  static const std::vector<BackendEntry> entries{
      {"cuda",
       {"cuda13", "cuda12"},
       "install the CUDA toolkit, 12 or 13, and build again",
       "CUDA needs an NVIDIA GPU, its driver (libcuda) and the toolkit's NVRTC",
       {{"cufft", "it comes with the CUDA toolkit"}, {"vkfft", "install libvkfft-dev"}}},
      {"opencl",
       {"opencl"},
       "install ocl-icd-opencl-dev and opencl-clhpp-headers, and build again",
       "install the OpenCL loader (ocl-icd-libopencl1)",
       {{"vkfft", "install libvkfft-dev"}, {"clfft", "install libclfft-dev"}}},
      {"cpu",
       {"cpu"},
       "build again with a compiler that has OpenMP",
       "install the OpenMP library (libgomp1)",
       {{"fftw", "install libfftw3-dev"}},
       false},
  };
  return entries;
}

}  // namespace crosskern::seam
