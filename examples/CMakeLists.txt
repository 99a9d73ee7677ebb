# This folder also builds by itself, against an installed crosskern.
if(NOT TARGET crosskern::crosskern)
  cmake_minimum_required(VERSION 3.22)
  project(crosskern_examples LANGUAGES C CXX)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(fortran_parts fortran mpi_fortran)
  endif()
  find_package(crosskern REQUIRED OPTIONAL_COMPONENTS mpi ${fortran_parts})
  enable_testing()
endif()

# Each example checks its own result: `compare` on every device, and the others on the default one.
set(compare_arguments compare.json 0)
foreach(name compare hartree kernel mxdefm turbulence)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE crosskern::crosskern)
  add_test(NAME Example.${name} COMMAND example-${name} ${${name}_arguments})
  set_tests_properties(Example.${name} PROPERTIES
    ENVIRONMENT "CROSSKERN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;CROSSKERN_DEVICE=")
endforeach()

foreach(name hartree kernel)
  add_executable(example-c-${name} c/${name}.c)
  set_target_properties(example-c-${name} PROPERTIES C_STANDARD 99)
  target_link_libraries(example-c-${name} PRIVATE crosskern::crosskern m)
  add_test(NAME Example.c.${name} COMMAND example-c-${name})
  set_tests_properties(Example.c.${name} PROPERTIES
    ENVIRONMENT "CROSSKERN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;CROSSKERN_DEVICE=")
endforeach()

add_subdirectory(profile)

if(TARGET crosskern::fortran)
  add_subdirectory(fortran)
endif()

if(TARGET crosskern::mpi)
  add_subdirectory(mpi)
endif()
