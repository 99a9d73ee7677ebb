add_library(crosskern_user STATIC
  agreement.cpp data.cpp expression.cpp guarded_run.cpp problem.cpp ranking.cpp screening.cpp
  server.cpp setting.cpp sources.cpp spec.cpp sweep.cpp tolerance.cpp worker.cpp)
target_link_libraries(crosskern_user PUBLIC crosskern_bench)
target_include_directories(crosskern_user SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
# Most of these is TOML and JSON, whose optimisation only delays the first run.
set_source_files_properties(server.cpp spec.cpp sweep.cpp worker.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
