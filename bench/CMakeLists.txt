add_library(crosskern_bench STATIC record.cpp sampling.cpp statistics.cpp synthetic.cpp system.cpp)
target_link_libraries(crosskern_bench
  PUBLIC crosskern_workloads crosskern_formats nlohmann_json::nlohmann_json)
set_source_files_properties(system.cpp PROPERTIES
  COMPILE_DEFINITIONS CROSSKERN_VERSION="${PROJECT_VERSION}")
