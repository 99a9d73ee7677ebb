# Two backends that the catalog does not know, "third" and "fourth", in lib/test-backends/<name>.
# A process gains one by naming its folder in CROSSKERN_BACKEND_PATH.
add_custom_target(third_backend)
if(NOT TARGET crosskern-cpu)
  return()
endif()

foreach(label Third Fourth)
  string(TOLOWER ${label} name)
  string(TOUPPER ${label} prefix)
  set(folder ${PROJECT_BINARY_DIR}/lib/test-backends/${name})
  add_library(crosskern-${name} MODULE module.cpp $<TARGET_OBJECTS:crosskern_cpu_backend>)
  target_compile_definitions(crosskern-${name} PRIVATE BACKEND_NAME="${name}" SWITCH_PREFIX="${prefix}_")
  target_link_libraries(crosskern-${name} PRIVATE crosskern_internal OpenMP::OpenMP_CXX)
  set_target_properties(crosskern-${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder} INSTALL_RPATH "")
  add_dependencies(third_backend crosskern-${name})

  configure_file(description.in ${folder}/${name}.backend @ONLY)
  if(TARGET crosskern-cpu-fftw)
    file(CREATE_LINK ../../crosskern/crosskern-cpu-fftw.so ${folder}/crosskern-${name}-fftw.so SYMBOLIC)
    add_dependencies(third_backend crosskern-cpu-fftw)
  endif()
endforeach()
