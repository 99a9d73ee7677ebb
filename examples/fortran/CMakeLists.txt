# The ports and what stands in for their programs. The module's tests use them too.
add_library(example-fortran-ports STATIC
  reference_data.f90 brams_modules.f90 brams_cases.f90 brams_model.f90 brams_port.f90
  siesta_port.f90)
target_link_libraries(example-fortran-ports PUBLIC crosskern::fortran)
target_include_directories(example-fortran-ports PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

foreach(name brams siesta)
  add_executable(example-fortran-${name} ${name}.f90)
  target_link_libraries(example-fortran-${name} PRIVATE example-fortran-ports)
  # As models often are in development.
  target_compile_options(example-fortran-${name} PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-ffpe-trap=invalid$<COMMA>zero$<COMMA>overflow>)
endforeach()

if(TARGET crosskern_data)
  add_dependencies(example-fortran-ports crosskern_data)
  set(crosskern_DATA_DIR ${PROJECT_BINARY_DIR}/share/crosskern)
endif()

function(fortran_example_test test name)
  list(TRANSFORM ARGN PREPEND ${crosskern_DATA_DIR}/${name}/)
  add_test(NAME Example.fortran.${test} COMMAND example-fortran-${name} ${ARGN})
  set_tests_properties(Example.fortran.${test} PROPERTIES
    ENVIRONMENT "CROSSKERN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;CROSSKERN_DEVICE=")
endfunction()

fortran_example_test(siesta siesta h2o si_fcc cnt_3_3 o2_spin)
fortran_example_test(brams.nested brams chain_idiffk1 chain_idiffk2 chain_idiffk1)
fortran_example_test(brams.moist brams chain_idiffk3)
