set(sources
  advise.cpp bench.cpp cache.cpp check.cpp command.cpp compare.cpp devices.cpp diff.cpp ending.cpp
  hartree.cpp help.cpp main.cpp measure.cpp profile.cpp report.cpp reproduce.cpp show.cpp trace.cpp
  turbulence.cpp turbulence_files.cpp)
set(libraries crosskern_check crosskern_profile crosskern_workload_commands CLI11::CLI11)
set(definitions CROSSKERN_VERSION="${PROJECT_VERSION}")
if(TOML_INCLUDE_DIR)
  list(APPEND sources kernel.cpp)
  list(APPEND libraries crosskern_user)
  list(APPEND definitions CROSSKERN_HAS_TOML)
endif()

add_executable(crosskern_cli ${sources})
# Compiling CLI11 takes longer than any of these files, so they are one batch.
set_target_properties(crosskern_cli PROPERTIES OUTPUT_NAME crosskern UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(crosskern_cli crosskern_data crosskern_modules)
target_link_libraries(crosskern_cli PRIVATE ${libraries})
target_compile_definitions(crosskern_cli PRIVATE ${definitions})
crosskern_untimed(crosskern_cli)
