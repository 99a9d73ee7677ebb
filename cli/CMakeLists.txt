add_executable(crosskern_cli
  advise.cpp
  bench.cpp
  cache.cpp
  command.cpp
  compare.cpp
  devices.cpp
  diff.cpp
  ending.cpp
  hartree.cpp
  main.cpp
  measure.cpp
  report.cpp
  reproduce.cpp
  show.cpp
  trace.cpp
  turbulence.cpp
  turbulence_check.cpp
  turbulence_files.cpp
  turbulence_run.cpp)
target_link_libraries(crosskern_cli PRIVATE crosskern_advice crosskern_workload_commands CLI11::CLI11)
add_dependencies(crosskern_cli crosskern_data crosskern_modules)
set_target_properties(crosskern_cli PROPERTIES OUTPUT_NAME crosskern)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS CROSSKERN_VERSION="${PROJECT_VERSION}")

# Most of this code is CLI11 and JSON, whose optimisation only delays the first run.
target_compile_options(crosskern_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

if(TOML_INCLUDE_DIR)
  target_sources(crosskern_cli PRIVATE kernel.cpp)
  target_link_libraries(crosskern_cli PRIVATE crosskern_user)
  set_property(SOURCE main.cpp APPEND PROPERTY COMPILE_DEFINITIONS CROSSKERN_HAS_TOML)
endif()
