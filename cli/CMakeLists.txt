set(sources
  advise.cpp bench.cpp cache.cpp command.cpp compare.cpp devices.cpp diff.cpp ending.cpp hartree.cpp
  main.cpp measure.cpp report.cpp reproduce.cpp show.cpp trace.cpp
  turbulence.cpp turbulence_check.cpp turbulence_files.cpp turbulence_run.cpp)
set(libraries crosskern_advice crosskern_workload_commands CLI11::CLI11)
set(definitions CROSSKERN_VERSION="${PROJECT_VERSION}")
if(TOML_INCLUDE_DIR)
  list(APPEND sources kernel.cpp)
  list(APPEND libraries crosskern_user)
  list(APPEND definitions CROSSKERN_HAS_TOML)
endif()

# Compiling CLI11 takes longer than any of these files, so they are compiled as one. Their private
# names must therefore differ. The second target is never built: it gives the linter and editors a
# command for each file.
add_executable(crosskern_cli ${sources})
add_library(crosskern_cli_sources OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(crosskern_cli PROPERTIES OUTPUT_NAME crosskern UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(crosskern_cli crosskern_data crosskern_modules)
foreach(target crosskern_cli crosskern_cli_sources)
  target_link_libraries(${target} PRIVATE ${libraries})
  target_compile_definitions(${target} PRIVATE ${definitions})
  crosskern_untimed(${target})
endforeach()
