cmake_minimum_required(VERSION 3.22)
project(crosskern VERSION 0.1.0 LANGUAGES C CXX)

option(CROSSKERN_TESTS "Build the tests, the examples and the benchmark program" ${PROJECT_IS_TOP_LEVEL})
option(CROSSKERN_WARNINGS_AS_ERRORS "Stop at the compiler's first warning" OFF)
option(CROSSKERN_PYTHON "Build the Python extension; pip sets this" OFF)
option(CROSSKERN_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/kernels.cmake)

add_subdirectory(api)
add_subdirectory(backends)
add_subdirectory(runtime)
add_subdirectory(workloads)
add_subdirectory(formats)
add_subdirectory(compare)

# A project that includes this one builds the command only if it asks for crosskern_cli.
if(NOT (PROJECT_IS_TOP_LEVEL OR CROSSKERN_INSTALL))
  set(on_demand EXCLUDE_FROM_ALL)
endif()
foreach(folder data workloads/benchmark bench/native bench/micro bench/advice bench/profile
               bench/workloads bench/check cli)
  add_subdirectory(${folder} ${on_demand})
endforeach()
if(TOML_INCLUDE_DIR)
  add_subdirectory(bench/kernel ${on_demand})
endif()

add_library(crosskern SHARED $<TARGET_OBJECTS:crosskern_runtime_objects>
                             $<TARGET_OBJECTS:crosskern_workloads_objects>
                             $<TARGET_OBJECTS:crosskern_compare_objects>
                             $<TARGET_OBJECTS:crosskern_c_objects>)
target_link_libraries(crosskern
  PUBLIC $<BUILD_INTERFACE:crosskern_api>
  PRIVATE crosskern_formats fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
crosskern_public_library(crosskern)
add_dependencies(crosskern crosskern_modules)
add_library(crosskern::crosskern ALIAS crosskern)
add_subdirectory(api/fortran)

if(MPI_FOUND)
  add_subdirectory(api/mpi ${on_demand})
endif()

if(CROSSKERN_PYTHON)
  add_subdirectory(api/python)
endif()

if(CROSSKERN_TESTS)
  enable_testing()
  set(CMAKE_UNITY_BUILD OFF)  # Examples and helper programs choose private names freely.
  add_subdirectory(bench/speed)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

if(CROSSKERN_INSTALL)
  include(cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
  endif()
endif()

feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
