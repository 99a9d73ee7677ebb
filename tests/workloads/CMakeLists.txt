add_library(crosskern_test_harnesses OBJECT
  hartree_harness.cpp hartree_reference.cpp mxdefm_cases.cpp mxdefm_harness.cpp
  turbulence_cases.cpp turbulence_harness.cpp)
target_link_libraries(crosskern_test_harnesses PUBLIC
  crosskern_test_support crosskern_formats crosskern_reference nlohmann_json::nlohmann_json)

crosskern_tests(workloads
  SOURCES hartree_arrays_test.cpp hartree_closed_form_test.cpp hartree_fused_test.cpp
          fft_check_test.cpp hartree_steps_test.cpp hartree_vacuum_test.cpp
          hartree_identity_test.cpp hartree_isolated_test.cpp hartree_plan_test.cpp
          hartree_input_test.cpp hartree_large_test.cpp hartree_physics_test.cpp hartree_siesta_test.cpp
          hartree_order_test.cpp hartree_sweep_test.cpp hartree_tiled_test.cpp
          mxdefm_grid_test.cpp mxdefm_input_test.cpp turbulence_brams_test.cpp
          turbulence_closed_form_test.cpp turbulence_grid_test.cpp turbulence_input_test.cpp
          turbulence_nan_test.cpp turbulence_run_test.cpp turbulence_strips_test.cpp
          turbulence_power_test.cpp turbulence_tracer_test.cpp
  ALONE hartree_fused_test.cpp turbulence_closed_form_test.cpp turbulence_nan_test.cpp
  LIBRARIES crosskern_test_harnesses)
add_dependencies(workloads-tests crosskern_data)
# Optimising the assertions costs far more time than it saves.
target_compile_options(workloads-tests PRIVATE -O0)
get_filename_component(shared ${PROJECT_SOURCE_DIR}/../shared ABSOLUTE)
target_compile_definitions(workloads-tests PRIVATE CROSSKERN_SHARED="${shared}")
