add_library(crosskern_runtime_objects OBJECT ../backends/nvtx/range.cpp)
target_link_libraries(crosskern_runtime_objects PUBLIC crosskern_internal)
add_library(crosskern_runtime STATIC $<TARGET_OBJECTS:crosskern_runtime_objects>)
target_link_libraries(crosskern_runtime PUBLIC crosskern_internal ${CMAKE_DL_LIBS})
