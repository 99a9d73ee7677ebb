# The probes that `crosskern profile` puts into a program. They bring their own C++ library, since
# the program may need another, and no sanitizer's, whose start must come first.
add_library(crosskern_probe_recorder STATIC recorder.cpp)
target_link_libraries(crosskern_probe_recorder PUBLIC crosskern_api Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(crosskern_probe_recorder
  PUBLIC ${PROJECT_SOURCE_DIR} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_options(crosskern_probe_recorder PUBLIC -fno-sanitize=all)
target_link_options(crosskern_probe_recorder INTERFACE
  -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections,-Bsymbolic
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

backend_module(probe SOURCES symbols.cpp variables.cpp ../cuda/probe/entry.cpp LIBRARIES crosskern_probe_recorder)
set_source_files_properties(symbols.cpp PROPERTIES COMPILE_OPTIONS -O2)

if(CROSSKERN_OPENCL)
  set(sources calls commands copies memory objects programs registers)
  list(TRANSFORM sources REPLACE ".+" ../opencl/probe/\\0.cpp)
  target_sources(crosskern-probe PRIVATE ${sources})
  target_include_directories(crosskern-probe SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(crosskern-probe PRIVATE Boost::headers)
endif()

if(CROSSKERN_CUDA)
  find_library(CUPTI_LIBRARY cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/lib64)
  find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
endif()
if(CUPTI_LIBRARY AND CUPTI_INCLUDE_DIR)
  set(has_cupti ON)
  backend_module(${CROSSKERN_CUDA}-probe
    SOURCES ../cuda/probe/activity.cpp ../cuda/probe/callbacks.cpp ../cuda/probe/functions.cpp
    LIBRARIES crosskern_probe_recorder ${CUPTI_LIBRARY} crosskern_cuda_driver)
  target_include_directories(crosskern-${CROSSKERN_CUDA}-probe SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
endif()
add_feature_info(CUPTI has_cupti "`profile` of CUDA programs (the CUDA toolkit's CUPTI)")
