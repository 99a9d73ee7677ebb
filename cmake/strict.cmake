# A toolchain file for commands that take no CMake options, such as the manual's under CI.
set(CROSSKERN_WARNINGS_AS_ERRORS ON CACHE BOOL "Stop at the compiler's first warning")
