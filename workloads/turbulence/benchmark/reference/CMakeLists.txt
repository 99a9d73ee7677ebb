# It uses the public headers only, and shares no code with the kernels.
add_library(crosskern_reference STATIC bruvais.cpp chain.cpp check.cpp mxdefm.cpp strain.cpp tkemy.cpp)
target_link_libraries(crosskern_reference PUBLIC crosskern_internal)
