# Language, warnings and the layout of the build tree.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The library finds its modules at ../lib/crosskern, so the tree can be moved as a whole.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# The build tree has the installed tree's search paths. To have room for changing one as it
# installs, CMake would pad it with empty entries, which the loader takes for the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-Wno-sign-conversion>"
  "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-std=f2018;-ffree-line-length-100>")
if(CROSSKERN_WARNINGS_AS_ERRORS)
  add_compile_options($<$<OR:$<COMPILE_LANGUAGE:C,CXX>,$<COMPILE_LANG_AND_ID:Fortran,GNU>>:-Werror>)
  # Clang warns of a deprecated call inside libstdc++ 12's own stable_sort.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-error=deprecated-declarations>)
endif()

# Without errno and traps, square roots and selections vectorise. No result changes.
set(CROSSKERN_CPU_KERNEL_FLAGS -O3 -fno-math-errno -fno-trapping-math -ffp-contract=off -fopenmp-simd)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  # With a check on each access, full optimisation makes the kernels three times as slow to compile.
  list(TRANSFORM CROSSKERN_CPU_KERNEL_FLAGS REPLACE -O3 -O1)
endif()

# Sources are compiled several at a time, since reading their headers takes most of a build. Private
# names must therefore differ within a target. A source with options of its own is compiled alone.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(crosskern_batches ${CMAKE_UNITY_BUILD})  # For test programs and benchmarks, in whose folders it is off.
# GCC takes such a source for a header, in which a private type would be a fault.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

# crosskern_untimed(TARGET [EXCEPTION...])
# Optimises a target only lightly, but for the sources named. It is for code that no measurement
# times, where more would only delay the first run.
function(crosskern_untimed target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release,RelWithDebInfo>:-O3>)
endfunction()

# What scripts/run builds: the command, and all else that `cmake --install` needs.
add_custom_target(crosskern_product)
add_dependencies(crosskern_product crosskern_cli)

# Gives a shared library the project's version, and limits what it exports to the public API.
function(crosskern_public_library target)
  set(map ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--version-script=${map})
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${map})
endfunction()

# Declares the run-time module lib/crosskern/crosskern-<name>.so, as the target crosskern-<name>.
function(crosskern_module name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_library(crosskern-${name} MODULE ${ARG_SOURCES})
  target_link_libraries(crosskern-${name} PRIVATE crosskern_internal ${ARG_LIBRARIES})
  target_link_options(crosskern-${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(crosskern-${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/crosskern INSTALL_RPATH "")
  if(name MATCHES "^cuda([0-9]+)")
    # Where this machine has the toolkit, and then where NVIDIA's installers put it.
    get_filename_component(toolkit ${CUDA_nvrtc_LIBRARY} DIRECTORY)
    set_target_properties(crosskern-${name} PROPERTIES
      INSTALL_RPATH "${toolkit};/usr/local/cuda-${CMAKE_MATCH_1}/lib64;/usr/local/cuda/lib64")
  endif()
  set_property(GLOBAL APPEND PROPERTY crosskern_modules crosskern-${name})
endfunction()
