# A missing optional dependency switches its feature off, with a line in the summary.
include(FeatureSummary)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Boost 1.71 CONFIG REQUIRED COMPONENTS iostreams)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

find_library(NETCDF_LIBRARY netcdf)
find_path(NETCDF_INCLUDE_DIR netcdf_mem.h)
if(NETCDF_LIBRARY AND NETCDF_INCLUDE_DIR)
  # It is loaded at run time by its soname.
  file(REAL_PATH ${NETCDF_LIBRARY} netcdf_file)
  string(REGEX MATCH "libnetcdf\\.so(\\.[0-9]+)?" CROSSKERN_NETCDF ${netcdf_file})
endif()
add_feature_info(netCDF CROSSKERN_NETCDF "SIESTA's netCDF grids (libnetcdf-dev)")

find_path(TOML_INCLUDE_DIR toml++/toml.h)
add_feature_info(toml++ TOML_INCLUDE_DIR "the command kernel (libtomlplusplus-dev)")

# A project that includes this one gets the Fortran module if it has enabled Fortran itself.
if(PROJECT_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  else()
    unset(CMAKE_Fortran_COMPILER CACHE)  # So that one installed later is found
  endif()
endif()
add_feature_info("Fortran module" CMAKE_Fortran_COMPILER_LOADED "crosskern::fortran (gfortran)")

find_package(OpenMP QUIET COMPONENTS CXX)
add_feature_info(CPU OpenMP_CXX_FOUND "the CPU backend (a compiler with OpenMP)")

find_package(CUDAToolkit 12 QUIET)
add_feature_info(CUDA CUDAToolkit_FOUND "the CUDA backend and cuFFT (CUDA toolkit 12 or 13)")
if(CUDAToolkit_FOUND)
  set(CROSSKERN_CUDA cuda${CUDAToolkit_VERSION_MAJOR})
  # CUDA::cuda_driver would put the folder of the toolkit's stub on the run-time search path.
  get_filename_component(driver_folder ${CUDA_cuda_driver_LIBRARY} DIRECTORY)
  add_library(crosskern_cuda_driver INTERFACE)
  target_link_libraries(crosskern_cuda_driver INTERFACE CUDA::toolkit -L${driver_folder} -lcuda)
endif()

find_package(OpenCL QUIET)
find_path(OPENCL_HPP_INCLUDE_DIR CL/opencl.hpp)
if(OpenCL_FOUND AND OPENCL_HPP_INCLUDE_DIR)
  set(CROSSKERN_OPENCL opencl)
  add_library(crosskern_opencl_loader INTERFACE)
  target_include_directories(crosskern_opencl_loader SYSTEM INTERFACE ${OPENCL_HPP_INCLUDE_DIR})
  target_link_libraries(crosskern_opencl_loader INTERFACE OpenCL::OpenCL)
  target_compile_definitions(crosskern_opencl_loader INTERFACE CL_TARGET_OPENCL_VERSION=120
    CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
endif()
# The summary hides a feature that is named as a quiet package.
add_feature_info("OpenCL 1.2" CROSSKERN_OPENCL "the OpenCL backend (ocl-icd-opencl-dev, opencl-clhpp-headers)")

find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES VkFFT vkFFT)
add_feature_info(VkFFT VKFFT_INCLUDE_DIR "transforms on CUDA and OpenCL (libvkfft-dev)")

find_library(CLFFT_LIBRARY clFFT)
find_path(CLFFT_INCLUDE_DIR clFFT.h)
if(CLFFT_LIBRARY AND CLFFT_INCLUDE_DIR)
  set(CROSSKERN_CLFFT ON)
endif()
add_feature_info(clFFT CROSSKERN_CLFFT "transforms on OpenCL (libclfft-dev)")

find_path(FFTW_INCLUDE_DIR fftw3.h)
set(CROSSKERN_FFTW ${FFTW_INCLUDE_DIR})
foreach(part fftw3_omp fftw3f_omp fftw3 fftw3f)
  find_library(${part}_LIBRARY ${part})
  list(APPEND FFTW_LIBRARIES ${${part}_LIBRARY})
  if(NOT ${part}_LIBRARY)
    set(CROSSKERN_FFTW OFF)
  endif()
endforeach()
add_feature_info(FFTW CROSSKERN_FFTW "transforms on the CPU (libfftw3-dev)")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS C CXX)
add_feature_info("MPI library" MPI_FOUND "the distributed solver (libopenmpi-dev, openmpi-bin)")
