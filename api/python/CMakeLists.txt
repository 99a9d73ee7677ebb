# The extension, and all else that the wheel holds beside the Python files. pip drives this build.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind REQUIRED CONFIG)

set_directory_properties(PROPERTIES COMPILE_OPTIONS "")  # Our warnings are not for nanobind's code.
# nanobind would optimise for size, which makes the checks of a call's arrays slower.
nanobind_add_module(crosskern_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN crosskern
  core/benchmark.cpp core/compare.cpp core/dlpack.cpp core/hartree.cpp core/kernels.cpp
  core/module.cpp core/operand.cpp core/turbulence.cpp)
get_directory_property(warnings DIRECTORY ${PROJECT_SOURCE_DIR} COMPILE_OPTIONS)
target_compile_options(crosskern_python PRIVATE ${warnings})
target_compile_definitions(crosskern_python PRIVATE CROSSKERN_VERSION="${PROJECT_VERSION}")
target_link_libraries(crosskern_python PRIVATE crosskern crosskern_output)
add_dependencies(crosskern_python crosskern_cli)
set_target_properties(crosskern_python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH $ORIGIN/lib)

# A wheel holds no symbolic links, so the library is one file, under its soname.
set_target_properties(crosskern PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})

get_property(modules GLOBAL PROPERTY crosskern_modules)
install(TARGETS crosskern_python LIBRARY DESTINATION . COMPONENT python)
install(TARGETS crosskern LIBRARY DESTINATION lib COMPONENT python NAMELINK_SKIP)
install(TARGETS ${modules} LIBRARY DESTINATION lib/crosskern COMPONENT python)
install(TARGETS crosskern_cli RUNTIME DESTINATION bin COMPONENT python)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/crosskern DESTINATION share COMPONENT python)
