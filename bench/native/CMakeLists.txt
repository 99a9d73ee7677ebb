# The command needs the first, and crosskern-speed both.
add_custom_target(crosskern_native)
add_custom_target(crosskern_native_fft)

function(native_module name)
  crosskern_module(${name} ${ARGN})
  add_dependencies(crosskern_native crosskern-${name})
endfunction()

# VkFFT is built as in the backends' adapters.
function(native_fft_module backend source)
  crosskern_module(${backend}-native-fft SOURCES ${source} LIBRARIES ${ARGN})
  add_dependencies(crosskern_native_fft crosskern-${backend}-native-fft)
  target_include_directories(crosskern-${backend}-native-fft SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  target_compile_options(crosskern-${backend}-native-fft PRIVATE -Og -w)
endfunction()

if(CROSSKERN_CUDA)
  set(libraries crosskern_nvrtc crosskern_cuda_driver ${CUDA_nvrtc_LIBRARY})
  native_module(${CROSSKERN_CUDA}-native SOURCES cuda.cpp cuda_driver.cpp LIBRARIES ${libraries})
  if(CROSSKERN_TESTS AND VKFFT_INCLUDE_DIR AND TARGET CUDA::cufft)
    native_fft_module(${CROSSKERN_CUDA} cuda_fft.cpp ${libraries} CUDA::cufft CUDA::cudart)
  endif()

  # It takes minutes to compile, so it is built only on request.
  set(CROSSKERN_MATHDX "" CACHE PATH "NVIDIA's MathDx, for the cuFFTDx baseline on sm_90")
  if(CROSSKERN_TESTS AND CROSSKERN_MATHDX)
    add_custom_command(OUTPUT cufftdx.o
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 -arch=sm_90 --expt-relaxed-constexpr -w
              -Xcompiler -fPIC,-fvisibility=hidden -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/api/include
              -I${CROSSKERN_MATHDX}/include -I${CROSSKERN_MATHDX}/external/cutlass/include
              -c ${CMAKE_CURRENT_SOURCE_DIR}/cufftdx.cu -o cufftdx.o
      DEPENDS cufftdx.cu cufftdx.hpp cufftdx_kernels.cuh ${PROJECT_SOURCE_DIR}/backends/seam/module.hpp
      VERBATIM)
    crosskern_module(${CROSSKERN_CUDA}-native-dx SOURCES ${CMAKE_CURRENT_BINARY_DIR}/cufftdx.o LIBRARIES CUDA::cudart)
    set_target_properties(crosskern-${CROSSKERN_CUDA}-native-dx PROPERTIES LINKER_LANGUAGE CXX)
    add_dependencies(crosskern_native_fft crosskern-${CROSSKERN_CUDA}-native-dx)
  endif()
endif()

if(CROSSKERN_OPENCL)
  native_module(opencl-native SOURCES opencl.cpp opencl_driver.cpp LIBRARIES crosskern_opencl_loader)
  if(CROSSKERN_TESTS AND VKFFT_INCLUDE_DIR AND CROSSKERN_CLFFT)
    native_fft_module(opencl opencl_fft.cpp crosskern_opencl_loader ${CLFFT_LIBRARY})
    target_include_directories(crosskern-opencl-native-fft SYSTEM PRIVATE ${CLFFT_INCLUDE_DIR})
  endif()
endif()

# PyPI's packages of MKL have the versioned library alone.
find_path(MKL_INCLUDE_DIR mkl_dfti.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl)
find_library(MKL_LIBRARY NAMES mkl_rt libmkl_rt.so.3 libmkl_rt.so.2 HINTS ENV MKLROOT PATH_SUFFIXES lib)
if(CROSSKERN_TESTS AND TARGET crosskern-cpu AND MKL_LIBRARY AND MKL_INCLUDE_DIR)
  # Older versions name the strides otherwise.
  file(STRINGS ${MKL_INCLUDE_DIR}/mkl_dfti.h CROSSKERN_MKL REGEX DFTI_FWD_STRIDES)
endif()
add_feature_info(MKL CROSSKERN_MKL "the CPU's baseline in crosskern-speed (MKLROOT; PyPI's mkl and mkl-include)")
if(CROSSKERN_MKL)
  crosskern_module(cpu-native-fft SOURCES mkl.cpp LIBRARIES ${MKL_LIBRARY})
  add_dependencies(crosskern_native_fft crosskern-cpu-native-fft)
  target_include_directories(crosskern-cpu-native-fft SYSTEM PRIVATE ${MKL_INCLUDE_DIR})
  # Its scaling pass gets the widest vectors too.
  target_compile_options(crosskern-cpu-native-fft PRIVATE -O3 -march=native)
endif()
