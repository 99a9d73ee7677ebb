add_library(crosskern_micro STATIC
  alloc.cpp
  bandwidth.cpp
  ceiling.cpp
  experiments.cpp
  fft.cpp
  kernels.cpp
  launch.cpp
  one_way.cpp
  startup.cpp
  tools.cpp
  topology.cpp
  transfer.cpp)
target_link_libraries(crosskern_micro PUBLIC crosskern_compare)
add_dependencies(crosskern_micro crosskern_native)
