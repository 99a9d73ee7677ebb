# The ports and what stands in for their programs. The module's tests use them too.
add_library(example-fortran-ports STATIC
  reference_data.f90 brams_modules.f90 brams_cases.f90 brams_model.f90 brams_port.f90)
target_link_libraries(example-fortran-ports PUBLIC crosskern::fortran)
target_include_directories(example-fortran-ports PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

function(fortran_example name)
  add_executable(example-fortran-${name} ${ARGN})
  target_link_libraries(example-fortran-${name} PRIVATE example-fortran-ports)
  set_target_properties(example-fortran-${name} PROPERTIES
    Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  # As models often are in development.
  target_compile_options(example-fortran-${name} PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-ffpe-trap=invalid$<COMMA>zero$<COMMA>overflow>)
endfunction()

fortran_example(brams brams.f90)
fortran_example(siesta siesta.F90 poison.F90)
fortran_example(siesta-single siesta.F90 poison.F90)
target_compile_definitions(example-fortran-siesta-single PRIVATE GRID_SP)

if(TARGET crosskern_data)
  add_dependencies(example-fortran-ports crosskern_data)
  set(crosskern_DATA_DIR ${PROJECT_BINARY_DIR}/share/crosskern)
  set(crosskern_DATA_DIR ${crosskern_DATA_DIR} PARENT_SCOPE)
endif()

function(fortran_example_test test name)
  string(REGEX REPLACE -.* "" program ${name})
  list(TRANSFORM ARGN PREPEND ${crosskern_DATA_DIR}/${program}/)
  add_test(NAME Example.fortran.${test} COMMAND example-fortran-${name} ${ARGN})
  set_tests_properties(Example.fortran.${test} PROPERTIES
    ENVIRONMENT "CROSSKERN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;CROSSKERN_DEVICE=")
endfunction()

fortran_example_test(siesta.single siesta-single si_fcc o2_spin)
fortran_example_test(siesta siesta h2o si_fcc cnt_3_3 o2_spin)
fortran_example_test(brams.nested brams chain_idiffk1 chain_idiffk2 chain_idiffk1)
fortran_example_test(brams.moist brams chain_idiffk3)
