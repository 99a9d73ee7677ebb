# Run by cpack. The .deb depends on what the command and the library link, and not on what their
# optional modules do, as it would under CPACK_DEBIAN_PACKAGE_SHLIBDEPS.
if(CPACK_GENERATOR STREQUAL DEB)
  set(folder ${CPACK_CROSSKERN_BUILD}/package)
  file(WRITE ${folder}/debian/control "")
  # The tool resolves $ORIGIN only within a package's tree.
  set(tree ${folder}/debian/crosskern)
  file(MAKE_DIRECTORY ${tree}/DEBIAN)
  file(COPY ${CPACK_CROSSKERN_BUILD}/bin/crosskern ${CPACK_CROSSKERN_BUILD}/lib/libcrosskern.so
    DESTINATION ${tree}/files FOLLOW_SYMLINK_CHAIN)
  execute_process(COMMAND dpkg-shlibdeps -O ${tree}/files/crosskern ${tree}/files/libcrosskern.so
    WORKING_DIRECTORY ${folder} OUTPUT_VARIABLE line OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${line}")
endif()
