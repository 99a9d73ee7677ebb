# Embeds kernel text, and the binaries that nvcc builds from it, in the library.

include(${CMAKE_CURRENT_LIST_DIR}/cuda_architectures.cmake)

# Appends to `arrays` the definition of an array with the bytes of `path`, and sets the variable
# `view` to an expression for them.
macro(crosskern_embed_file path view)
  list(LENGTH embedded count)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(symbol crosskern_${folder}_file_${count})
  string(APPEND arrays
    "asm(R\"(.pushsection .rodata\n.balign 16\n${symbol}:\n.incbin \"${path}\"\n"
    "${symbol}_end:\n.popsection)\");\n"
    "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
  set(${view} "{${symbol}, ${symbol}_end}")
  list(APPEND embedded ${path})
endmacro()

# Adds the source that `template` makes of the files embedded so far.
function(crosskern_add_embedded target template)
  cmake_path(GET template STEM LAST_ONLY name)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name})
  configure_file(${template} ${generated} @ONLY)
  target_sources(${target} PRIVATE ${generated})
  # Compiled alone, since a unity source would not depend on those files.
  set_source_files_properties(${generated} PROPERTIES
    OBJECT_DEPENDS "${embedded}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# crosskern_embed_kernels(TARGET TEXTS pattern... VARIANTS name:DEFINE...)
# The patterns match the kernels and their headers, from the repository's root. A variant is a
# kernel file with one macro defined, or several joined by +. That file is either
# workloads/*/kernels/<name>.h for both APIs, or cu_kernels/<name>.cu and cl_kernels/<name>.cl.
function(crosskern_embed_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "TEXTS;VARIANTS")
  list(TRANSFORM ARG_TEXTS PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB texts CONFIGURE_DEPENDS ${ARG_TEXTS})
  list(FILTER texts EXCLUDE REGEX "/prelude\\.[a-z]+$")  # The runtime has these.
  set(prelude ${PROJECT_SOURCE_DIR}/cu_kernels/prelude.cuh)

  foreach(text ${texts})
    crosskern_embed_file(${text} view)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${text})
    string(APPEND text_table "      {\"${name}\", ${view}},\n")
  endforeach()

  foreach(variant ${ARG_VARIANTS})
    string(REGEX REPLACE ":.*" "" name ${variant})
    string(REGEX REPLACE ".*:" "" define ${variant})
    set(view "{}")
    if(crosskern_nvcc_architectures)
      set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}-${define}.fatbin)
      string(REPLACE "+" ";-D" flags -D${define})
      set(source ${texts})
      list(FILTER source INCLUDE REGEX "/(kernels/${name}\\.h|cu_kernels/${name}\\.cu)$")
      add_custom_command(OUTPUT ${fatbin}
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin ${crosskern_nvcc_architectures}
                -std=c++17 ${flags} -DGROUP_SIZE=256 -I${PROJECT_SOURCE_DIR}
                -include ${prelude} -x cu ${source} -o ${fatbin}
        DEPENDS ${prelude} ${texts}
        COMMENT "Building ${name} ahead, with ${define}" VERBATIM)
      crosskern_embed_file(${fatbin} view)
    endif()
    string(APPEND variant_table "      {\"${name}\", \"${define}\", ${view}},\n")
  endforeach()

  crosskern_add_embedded(${target} ${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in)
endfunction()
