# A plain program for `crosskern profile` to watch, through each API whose headers are there.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(example-steps-opencl steps_opencl.cpp)
  target_compile_features(example-steps-opencl PRIVATE cxx_std_20)
  target_link_libraries(example-steps-opencl PRIVATE OpenCL::OpenCL)
endif()

find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
  add_executable(example-steps-cuda steps_cuda.cpp)
  target_compile_features(example-steps-cuda PRIVATE cxx_std_20)
  # CUDA::cuda_driver would put the folder of the toolkit's stub on the run-time search path.
  get_filename_component(stubs ${CUDA_cuda_driver_LIBRARY} DIRECTORY)
  target_link_libraries(example-steps-cuda PRIVATE CUDA::toolkit ${CUDA_nvrtc_LIBRARY} -L${stubs} -lcuda)
endif()
