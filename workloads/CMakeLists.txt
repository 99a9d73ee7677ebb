set(cpu_kernels ../cpu_kernels/chain.cpp ../cpu_kernels/hartree.cpp ../cpu_kernels/hartree_box.cpp
  ../cpu_kernels/hartree_parts.cpp ../cpu_kernels/klbnd.cpp ../cpu_kernels/mxdefm.cpp)
add_library(crosskern_workloads_objects OBJECT
  cache_sweep.cpp kernels.cpp
  hartree/box.cpp hartree/choice.cpp hartree/lattice.cpp hartree/library_path.cpp
  hartree/periodic.cpp hartree/problem.cpp hartree/profile.cpp hartree/reduction.cpp
  hartree/relay.cpp hartree/solver.cpp hartree/spectrum.cpp hartree/totals.cpp hartree/tuning.cpp
  hartree/inspection.cpp hartree/steps.cpp hartree/vacuum.cpp
  hartree/distributed/part.cpp hartree/distributed/solver.cpp
  hartree/fused/butterflies.cpp hartree/fused/lines.cpp hartree/fused/path.cpp hartree/fused/plan.cpp
  hartree/fused/planes.cpp
  turbulence/chain.cpp turbulence/chain_kernels.cpp turbulence/chain_tables.cpp
  turbulence/checks.cpp turbulence/conveyor.cpp
  turbulence/mxdefm.cpp turbulence/routines.cpp turbulence/tables.cpp turbulence/terrain.cpp
  ${cpu_kernels})
target_link_libraries(crosskern_workloads_objects PUBLIC crosskern_internal)
set_source_files_properties(${cpu_kernels} PROPERTIES COMPILE_OPTIONS "${CROSSKERN_CPU_KERNEL_FLAGS}")

crosskern_embed_kernels(crosskern_workloads_objects
  TEXTS formulas/dialect.h formulas/hartree.h formulas/hartree_box.h formulas/mxdefm.h
        formulas/bruvais.h formulas/chain.h formulas/klbnd.h formulas/strain.h formulas/tkemy.h
        formulas/bounds.h formulas/turbulence.h
        shared_kernels/arguments.h shared_kernels/chain.h shared_kernels/chain_columns.h
        shared_kernels/chain_stores.h shared_kernels/chain_tile.h shared_kernels/chain_variants.h
        shared_kernels/hartree_box.h shared_kernels/klbnd.h
        cu_kernels/groups.cuh cl_kernels/groups.h cu_kernels/quads.cuh cl_kernels/quads.h
        formulas/hartree_line.h shared_kernels/fft.h shared_kernels/fused.h
        shared_kernels/fused_columns.h shared_kernels/fused_layout.h shared_kernels/fused_lines.h
        shared_kernels/fused_memory.h shared_kernels/fused_planes.h shared_kernels/fused_rows.h
        cu_kernels/fused.cu cl_kernels/fused.cl
        formulas/hartree_parts.h shared_kernels/hartree_parts.h
        cu_kernels/portable.cuh cl_kernels/portable.h
  VARIANTS hartree:SINGLE_PRECISION hartree:DOUBLE_PRECISION
           hartree:SINGLE_PRECISION+ANY_PHYSICS hartree:DOUBLE_PRECISION+ANY_PHYSICS
           hartree_box:SINGLE_PRECISION hartree_box:DOUBLE_PRECISION
           hartree_interleaved:SINGLE_PRECISION hartree_interleaved:DOUBLE_PRECISION
           hartree_parts:SINGLE_PRECISION+ANY_PHYSICS hartree_parts:DOUBLE_PRECISION+ANY_PHYSICS
           mxdefm:HORIZONTAL mxdefm:ANISOTROPIC mxdefm:ISOTROPIC
           chain:SPLIT_STRAIN chain:FULL_STRAIN chain:BRUVAIS chain:BRUVAIS_MOIST chain:TKEMY
           chain:OPTION_1 chain:OPTION_1_MOIST chain:OPTION_2 chain:OPTION_2_MOIST
           chain:OPTION_3 chain:OPTION_3_MOIST klbnd:PLAIN
           sweep:PLAIN)

add_library(crosskern_workloads STATIC $<TARGET_OBJECTS:crosskern_workloads_objects>)
target_link_libraries(crosskern_workloads PUBLIC crosskern_runtime)
