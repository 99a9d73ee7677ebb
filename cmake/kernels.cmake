# Embeds kernel text, and the binaries that nvcc builds from it, in the library.

include(${CMAKE_CURRENT_LIST_DIR}/cuda_architectures.cmake)

# crosskern_embed_kernels(TARGET TEXTS file... VARIANTS name:DEFINE...)
# A variant is cu_kernels/<name>.cu or cl_kernels/<name>.cl with one macro defined, or several
# joined by +. The texts are the headers that they include.
function(crosskern_embed_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "TEXTS;VARIANTS")
  set(texts ${ARG_TEXTS})
  foreach(variant ${ARG_VARIANTS})
    string(REGEX REPLACE ":.*" "" name ${variant})
    list(APPEND texts cu_kernels/${name}.cu cl_kernels/${name}.cl)
  endforeach()
  list(REMOVE_DUPLICATES texts)
  list(TRANSFORM ARG_TEXTS PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE headers)

  # Defines an array with the bytes of `path`, and sets `view` to an expression for them.
  macro(embed label path)
    string(MAKE_C_IDENTIFIER crosskern_${label} symbol)
    string(APPEND arrays
      "asm(R\"(.pushsection .rodata\n.balign 16\n${symbol}:\n.incbin \"${path}\"\n"
      "${symbol}_end:\n.popsection)\");\n"
      "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    set(view "{${symbol}, ${symbol}_end}")
    list(APPEND embedded ${path})
  endmacro()

  foreach(text ${texts})
    embed(${text} ${PROJECT_SOURCE_DIR}/${text})
    string(APPEND text_table "      {\"${text}\", ${view}},\n")
  endforeach()

  foreach(variant ${ARG_VARIANTS})
    string(REGEX REPLACE ":.*" "" name ${variant})
    string(REGEX REPLACE ".*:" "" define ${variant})
    set(view "{}")
    if(crosskern_nvcc_architectures)
      set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}-${define}.fatbin)
      string(REPLACE "+" ";-D" flags -D${define})
      add_custom_command(OUTPUT ${fatbin}
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin ${crosskern_nvcc_architectures}
                -std=c++17 ${flags} -DGROUP_SIZE=256 -I${PROJECT_SOURCE_DIR}
                ${PROJECT_SOURCE_DIR}/cu_kernels/${name}.cu -o ${fatbin}
        DEPENDS ${PROJECT_SOURCE_DIR}/cu_kernels/${name}.cu ${headers}
        COMMENT "Building ${name}.cu ahead, with ${define}" VERBATIM)
      embed(${name}_${define} ${fatbin})
    endif()
    string(APPEND variant_table "      {\"${name}\", \"${define}\", ${view}},\n")
  endforeach()

  set(generated ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${generated} @ONLY)
  target_sources(${target} PRIVATE ${generated})
  set_source_files_properties(${generated} PROPERTIES OBJECT_DEPENDS "${embedded}")
endfunction()
