# Reading the standard library's and fmt's headers takes a third of the time of a typical source.
# This precompiles them once for each set of compiler options that enough sources use. GCC keeps some
# options in a precompiled header, so one made under other options would change the generated code.
# That rules out CMake's own way, which has one header for each target, whatever a source's options.
#
# Include this after the last target. Under a launcher such as ccache it does nothing, since ccache
# caches such compiles only if its checks are loosened.
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(CMAKE_DISABLE_PRECOMPILE_HEADERS OR CMAKE_CXX_COMPILER_LAUNCHER OR multi_config
   OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  return()
endif()

# Appends to `targets` those of `folder` and its subfolders.
function(crosskern_list_targets folder)
  get_directory_property(own DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder ${subfolders})
    crosskern_list_targets(${subfolder})
  endforeach()
  set(targets ${targets} ${own} PARENT_SCOPE)
endfunction()

# Sets `suits` if the target sees the project's internals, and no library adds options to it.
function(crosskern_suits_precompiling target)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  get_property(visibility TARGET ${target} PROPERTY CXX_VISIBILITY_PRESET)
  set(suits OFF PARENT_SCOPE)
  if(libraries MATCHES "OpenMP|nanobind" OR NOT visibility STREQUAL hidden)
    return()
  endif()
  while(libraries)
    list(POP_FRONT libraries library)
    if(library STREQUAL crosskern_internal)
      set(suits ON PARENT_SCOPE)
      return()
    elseif(TARGET ${library} AND NOT library IN_LIST seen)
      list(APPEND seen ${library})
      get_property(further TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND libraries ${further})
    endif()
  endwhile()
endfunction()

function(crosskern_precompile_headers)
  set(targets "")
  set(keys "")
  crosskern_list_targets(${PROJECT_SOURCE_DIR})
  foreach(target ${targets})
    crosskern_suits_precompiling(${target})
    if(NOT suits)
      continue()
    endif()
    get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder} NORMALIZE)
      get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
      get_property(own SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS)
      list(APPEND options ${own})
      string(MD5 key "${options}")
      string(SUBSTRING ${key} 0 8 key)
      list(APPEND keys ${key})
      set(options_${key} ${options})
      list(APPEND targets_${key} ${target})
      list(APPEND sources_${key} ${source})
    endforeach()
  endforeach()

  set(empty ${PROJECT_BINARY_DIR}/precompiled/empty.cpp)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  list(REMOVE_DUPLICATES keys)
  foreach(key ${keys})
    list(LENGTH sources_${key} count)
    if(count LESS 8)  # With GCC 12, making the header costs what four sources save.
      continue()
    endif()
    set(maker crosskern_headers_${key})
    add_library(${maker} OBJECT EXCLUDE_FROM_ALL ${empty})
    target_link_libraries(${maker} PRIVATE fmt::fmt)
    set_property(TARGET ${maker} PROPERTY COMPILE_OPTIONS ${options_${key}})
    target_precompile_headers(${maker} PRIVATE <algorithm> <array> <chrono> <cmath> <cstring>
      <filesystem> <fstream> <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set>
      <span> <sstream> <string> <vector> <fmt/format.h>)

    set(header ${PROJECT_BINARY_DIR}/CMakeFiles/${maker}.dir/cmake_pch.hxx)
    foreach(target source IN ZIP_LISTS targets_${key} sources_${key})
      add_dependencies(${target} ${maker})
      # Two targets may share a source. A program's -fPIE would make the header unusable.
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS
        "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:-fPIC$<SEMICOLON>-include$<SEMICOLON>${header}>")
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS ${header}.gch)
    endforeach()
  endforeach()
endfunction()

crosskern_precompile_headers()
