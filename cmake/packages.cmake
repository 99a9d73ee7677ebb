# `cpack` makes a tarball and a .deb, of the same tree.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_VENDOR "The crosskern developers")
set(CPACK_PACKAGE_CONTACT "The crosskern developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs, checks and times the same work through CUDA and OpenCL")
set(CPACK_PACKAGE_DESCRIPTION
  "A library and a command line, with SIESTA's Hartree solver and BRAMS' mixing coefficients.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} crosskern runtime /
                                 ${PROJECT_BINARY_DIR} crosskern development /)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "libgomp1, libfftw3-double3, libfftw3-single3, ocl-icd-libopencl1, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclfft2, libnetcdf-dev, libopenmpi-dev")
set(CPACK_CROSSKERN_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/debian_depends.cmake)
include(CPack)
