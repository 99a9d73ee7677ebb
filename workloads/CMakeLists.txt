set(cpu_kernels ../cpu_kernels/hartree.cpp ../cpu_kernels/mxdefm.cpp)
add_library(crosskern_workloads_objects OBJECT
  cache_sweep.cpp kernels.cpp
  hartree/lattice.cpp hartree/reduction.cpp hartree/solver.cpp hartree/spectrum.cpp
  turbulence/mxdefm.cpp turbulence/tables.cpp
  ${cpu_kernels})
target_link_libraries(crosskern_workloads_objects PUBLIC crosskern_internal)
set_source_files_properties(${cpu_kernels} PROPERTIES COMPILE_OPTIONS "${CROSSKERN_CPU_KERNEL_FLAGS}")

crosskern_embed_kernels(crosskern_workloads_objects
  TEXTS formulas/dialect.h formulas/hartree.h formulas/mxdefm.h
        cu_kernels/quads.cuh cl_kernels/quads.h
  VARIANTS hartree:SINGLE_PRECISION hartree:DOUBLE_PRECISION
           hartree_interleaved:SINGLE_PRECISION hartree_interleaved:DOUBLE_PRECISION
           mxdefm:HORIZONTAL mxdefm:ANISOTROPIC mxdefm:ISOTROPIC
           sweep:PLAIN)

add_library(crosskern_workloads STATIC $<TARGET_OBJECTS:crosskern_workloads_objects>)
target_link_libraries(crosskern_workloads PUBLIC crosskern_runtime)
