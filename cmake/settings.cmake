# Language, warnings and the layout of the build tree.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The library finds its modules at ../lib/crosskern, so the tree can be moved as a whole.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
if(CROSSKERN_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# Without errno and traps, square roots and selections vectorise. No result changes.
set(CROSSKERN_CPU_KERNEL_FLAGS -O3 -fno-math-errno -fno-trapping-math -ffp-contract=off -fopenmp-simd)

# Declares the run-time module lib/crosskern/crosskern-<name>.so, as the target crosskern-<name>.
function(crosskern_module name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_library(crosskern-${name} MODULE ${ARG_SOURCES})
  target_link_libraries(crosskern-${name} PRIVATE crosskern_internal ${ARG_LIBRARIES})
  target_link_options(crosskern-${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(crosskern-${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/crosskern)
endfunction()
