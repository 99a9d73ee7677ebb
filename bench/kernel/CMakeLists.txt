add_library(crosskern_user STATIC
  agreement.cpp benchmark.cpp checks.cpp data.cpp expression.cpp guarded_run.cpp job.cpp problem.cpp
  screening.cpp setting.cpp shared_folder.cpp sources.cpp spec.cpp sweep.cpp
  tolerance.cpp)
target_link_libraries(crosskern_user PUBLIC crosskern_compare)
target_include_directories(crosskern_user SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
crosskern_untimed(crosskern_user data.cpp expression.cpp guarded_run.cpp job.cpp tolerance.cpp)
