# Sets crosskern_nvcc_architectures to nvcc's options for the kernels that are built ahead. It is
# empty where none are, and NVRTC then compiles every kernel at run time.

set(CROSSKERN_CUDA_ARCHITECTURE auto CACHE STRING
  "What nvcc builds kernels for: auto (this machine's GPUs), OFF, or an -arch such as all-major")

# The options for the GPUs that nvidia-smi lists and nvcc knows.
function(crosskern_present_architectures result)
  if(NOT CROSSKERN_PRESENT_GPUS)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE listing ERROR_QUIET TIMEOUT 30)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${listing}")
    string(REPLACE . "" present "${present}")
    # Once found they are kept, so that a cluster's login node does not undo a GPU node's build.
    set(CROSSKERN_PRESENT_GPUS "${present}" CACHE INTERNAL "")
  endif()

  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(SORT known COMPARE NATURAL)
  set(options "")
  foreach(number ${known})
    if(number IN_LIST CROSSKERN_PRESENT_GPUS)
      list(APPEND options -gencode=arch=compute_${number},code=sm_${number})
    endif()
  endforeach()
  if(options)
    # With PTX for the oldest, the build still runs if it is moved to another GPU.
    list(GET known 0 oldest)
    list(APPEND options -gencode=arch=compute_${oldest},code=compute_${oldest})
  endif()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

set(crosskern_nvcc_architectures "")
if(CROSSKERN_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
  if(CROSSKERN_CUDA_ARCHITECTURE STREQUAL auto)
    crosskern_present_architectures(crosskern_nvcc_architectures)
  elseif(CROSSKERN_CUDA_ARCHITECTURE)
    set(crosskern_nvcc_architectures -arch=${CROSSKERN_CUDA_ARCHITECTURE})
  endif()
endif()
add_feature_info("Prebuilt kernels" crosskern_nvcc_architectures
  "built by nvcc (a GPU here, or CROSSKERN_CUDA_ARCHITECTURE=all-major)")
