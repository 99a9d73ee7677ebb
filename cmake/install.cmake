# The installed tree has the build tree's layout, and finds all its parts by relative paths.
include(CMakePackageConfigHelpers)

get_property(modules GLOBAL PROPERTY crosskern_modules)
add_dependencies(crosskern_product ${modules} crosskern_fortran_source)
install(TARGETS ${modules} LIBRARY DESTINATION lib/crosskern COMPONENT runtime)
install(TARGETS crosskern_cli RUNTIME DESTINATION bin COMPONENT runtime)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/crosskern DESTINATION share COMPONENT runtime)

# Installs a library, if it was built, as crosskern::<name>, with a pkg-config file.
function(crosskern_install_library target name)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "INCLUDE;REQUIRES;SUMMARY" "")
  if(NOT TARGET ${target})
    return()
  endif()
  add_dependencies(crosskern_product ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT ${name}
    LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development
    ARCHIVE DESTINATION lib COMPONENT development
    INCLUDES DESTINATION ${ARG_INCLUDE})
  install(EXPORT ${name} NAMESPACE crosskern:: FILE targets-${name}.cmake
    DESTINATION lib/cmake/crosskern COMPONENT development)

  get_target_property(library ${target} OUTPUT_NAME)
  if(NOT library)
    set(library ${target})
  endif()
  string(REPLACE _ - package ${target})
  configure_file(cmake/crosskern.pc.in package/${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${package}.pc
    DESTINATION lib/pkgconfig COMPONENT development)
endfunction()

crosskern_install_library(crosskern crosskern
  INCLUDE include SUMMARY "The same work through CUDA and OpenCL")
install(DIRECTORY api/include/ DESTINATION include COMPONENT development)

crosskern_install_library(crosskern_fortran fortran
  INCLUDE include/crosskern/fortran REQUIRES crosskern SUMMARY "The Fortran module of crosskern")
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/crosskern/fortran
  DESTINATION include/crosskern COMPONENT development)

if(TARGET crosskern_mpi)
  crosskern_install_library(crosskern_mpi mpi
    INCLUDE include REQUIRES crosskern SUMMARY "crosskern on several devices, under MPI")
  crosskern_install_library(crosskern_mpi_fortran mpi_fortran INCLUDE include/crosskern/fortran
    REQUIRES "crosskern-fortran crosskern-mpi" SUMMARY "The Fortran module of crosskern under MPI")
  install(DIRECTORY api/mpi/include/ DESTINATION include COMPONENT development)
endif()

configure_file(cmake/crosskern-config.cmake.in package/crosskern-config.cmake @ONLY)
write_basic_package_version_file(package/crosskern-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/crosskern-config.cmake
              ${PROJECT_BINARY_DIR}/package/crosskern-config-version.cmake
  DESTINATION lib/cmake/crosskern COMPONENT development)

install(DIRECTORY docs examples DESTINATION share/doc/crosskern COMPONENT development)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/crosskern COMPONENT development)
install(FILES data/README.md DESTINATION share/doc/crosskern/data COMPONENT development)
