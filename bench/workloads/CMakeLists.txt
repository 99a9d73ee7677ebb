add_library(crosskern_workload_commands STATIC
  plan.cpp run.cpp ../papers/hartree.cpp ../papers/mxdefm.cpp ../papers/papers.cpp)
target_link_libraries(crosskern_workload_commands PUBLIC crosskern_benchmarks crosskern_micro)
crosskern_untimed(crosskern_workload_commands)
