find_package(OpenMP QUIET COMPONENTS Fortran)
set(source ${PROJECT_BINARY_DIR}/include/crosskern/fortran/crosskern.f90)

add_executable(fortran-test module_test.f90)
target_link_libraries(fortran-test PRIVATE example-fortran-ports
  $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_Fortran>)
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  target_compile_options(fortran-test PRIVATE -O0 -fcheck=bounds
    -Wno-compare-reals -Wno-maybe-uninitialized -Wno-uninitialized)

  # The installed source, under the default kinds that some models are built with.
  add_test(NAME Fortran.SourceCompilesAlone
    COMMAND ${CMAKE_Fortran_COMPILER} -std=f2018 -fsyntax-only -fdefault-real-8 -fdefault-integer-8
            ${source}
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/alone)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/alone)
endif()

add_test(NAME Fortran.ConstantsMatchC
  COMMAND ${CMAKE_COMMAND} -DHEADER=${PROJECT_SOURCE_DIR}/api/include/crosskern/crosskern.h
          -DMODULE=${source} -P ${CMAKE_CURRENT_SOURCE_DIR}/constants_test.cmake)

set(data ${PROJECT_BINARY_DIR}/share/crosskern)
set(cache CROSSKERN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
foreach(name Layer Hartree Arrays Cases Turbulence Threads Stops)
  add_test(NAME Fortran.${name} COMMAND fortran-test ${name} ${data}/brams)
  set_tests_properties(Fortran.${name} PROPERTIES ENVIRONMENT "${cache};CROSSKERN_DEVICE=")
endforeach()
set_tests_properties(Fortran.Stops PROPERTIES
  PASS_REGULAR_EXPRESSION "crosskern: [^\n]*vulkan" FAIL_REGULAR_EXPRESSION "went on")

# The examples' own tests take the default device, which is never OpenCL on a processor.
if(CROSSKERN_OPENCL)
  add_test(NAME Fortran.OpenCl.siesta COMMAND example-fortran-siesta ${data}/siesta/si_fcc)
  add_test(NAME Fortran.OpenCl.brams COMMAND example-fortran-brams ${data}/brams/chain_idiffk1)
  add_test(NAME Fortran.OpenCl.Layer COMMAND fortran-test Layer)
  set_tests_properties(Fortran.OpenCl.siesta Fortran.OpenCl.brams Fortran.OpenCl.Layer PROPERTIES
    ENVIRONMENT "${cache};CROSSKERN_DEVICE=opencl" SKIP_REGULAR_EXPRESSION "backend is unavailable")
endif()
