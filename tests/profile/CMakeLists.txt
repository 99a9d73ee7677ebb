if(NOT CROSSKERN_OPENCL)
  return()
endif()

crosskern_tests(profile
  SOURCES apis_test.cpp command_test.cpp diagnoses_test.cpp observer_test.cpp ../cli/process.cpp
  LIBRARIES crosskern_profile nlohmann_json::nlohmann_json)
target_compile_options(profile-tests PRIVATE -O0)
target_compile_definitions(profile-tests PRIVATE CROSSKERN_DOCS="${PROJECT_SOURCE_DIR}/docs")
add_dependencies(profile-tests crosskern_cli example-steps-opencl)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_SOURCE_DIR}/tests/alone.cmake)

foreach(name opencl opencl-opened opencl-wrapped)
  add_executable(profiled-${name} opencl_program.cpp)
  target_compile_definitions(profiled-${name} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_include_directories(profiled-${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(profiled-${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(profiled-${name} PRIVATE -O1)
  add_dependencies(profile-tests profiled-${name})
endforeach()
target_link_libraries(profiled-opencl PRIVATE OpenCL::OpenCL)
add_library(loader-wrapper SHARED wrapper.cpp)
target_compile_definitions(loader-wrapper PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(loader-wrapper SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(loader-wrapper PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(profiled-opencl-wrapped PRIVATE loader-wrapper OpenCL::OpenCL)
target_compile_definitions(profiled-opencl-opened PRIVATE OPENS_LOADER)

file(CONFIGURE OUTPUT idle.c CONTENT "int main(void) { return 0; }\n")
add_executable(profiled-static ${CMAKE_CURRENT_BINARY_DIR}/idle.c)
target_link_options(profiled-static PRIVATE -static)
set_target_properties(profiled-static PROPERTIES SKIP_BUILD_RPATH ON BUILD_WITH_INSTALL_RPATH OFF)
add_dependencies(profile-tests profiled-static)

if(TARGET CUDA::cufft)
  set(program ${PROJECT_BINARY_DIR}/bin/profiled-cuda)
  add_custom_command(OUTPUT ${program}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 ${crosskern_nvcc_architectures} -o ${program}
            ${CMAKE_CURRENT_SOURCE_DIR}/cuda_program.cu -lcufft -Xlinker -rpath,${CUDAToolkit_LIBRARY_DIR}
    DEPENDS cuda_program.cu VERBATIM)
  add_custom_target(profiled-cuda-program DEPENDS ${program})
  add_dependencies(profile-tests profiled-cuda-program example-steps-cuda)
endif()
