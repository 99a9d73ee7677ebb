set(cpu_kernels hartree/cpu/hartree.cpp hartree/cpu/hartree_box.cpp hartree/cpu/hartree_parts.cpp
  hartree/cpu/tile.cpp hartree/cpu/tiled.cpp
  turbulence/cpu/chain.cpp turbulence/cpu/klbnd.cpp turbulence/cpu/mxdefm.cpp)
add_library(crosskern_workloads_objects OBJECT
  kernels.cpp
  hartree/box.cpp hartree/choice.cpp hartree/lattice.cpp hartree/library_path.cpp
  hartree/periodic.cpp hartree/problem.cpp hartree/profile.cpp hartree/reduction.cpp
  hartree/plane_pipeline.cpp hartree/solver.cpp hartree/spectrum.cpp hartree/totals.cpp
  hartree/tuning.cpp hartree/inspection.cpp hartree/steps.cpp hartree/vacuum.cpp
  hartree/distributed/block_exchange.cpp hartree/distributed/kept_lines.cpp
  hartree/distributed/node_memory.cpp
  hartree/distributed/library_part.cpp hartree/distributed/part.cpp hartree/distributed/regions.cpp
  hartree/distributed/regrouping.cpp hartree/distributed/solver.cpp hartree/tiled_path.cpp
  hartree/fused/butterflies.cpp hartree/fused/lines.cpp hartree/fused/path.cpp hartree/fused/plan.cpp
  hartree/fused/planes.cpp hartree/fused/program.cpp hartree/fused/whole.cpp hartree/isolated.cpp
  turbulence/chain.cpp turbulence/chain_kernels.cpp turbulence/chain_tables.cpp
  turbulence/checks.cpp turbulence/slab_pipeline.cpp
  turbulence/strip_rings.cpp turbulence/strips.cpp
  turbulence/mxdefm.cpp turbulence/routines.cpp turbulence/tables.cpp turbulence/terrain.cpp
  ${cpu_kernels})
target_link_libraries(crosskern_workloads_objects PUBLIC crosskern_internal)
set_source_files_properties(${cpu_kernels} PROPERTIES COMPILE_OPTIONS "${CROSSKERN_CPU_KERNEL_FLAGS}")
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # With aliases, Clang never emits a constructor that only a function's target clones call. It also
  # warns that it leaves some of the step's loops scalar, which costs only time.
  set_property(SOURCE ${cpu_kernels} APPEND PROPERTY
    COMPILE_OPTIONS -Xclang -mno-constructor-aliases -Wno-error=pass-failed)
endif()
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  # Unrolled, with a check on each access, the butterflies would take half a minute to compile.
  set_property(SOURCE hartree/cpu/tile.cpp APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

crosskern_embed_kernels(crosskern_workloads_objects
  TEXTS workloads/dialect.h workloads/*/formulas/*.h workloads/*/kernels/*.h
        cu_kernels/*.cu cu_kernels/*.cuh cl_kernels/*.cl cl_kernels/*.h
  VARIANTS hartree:SINGLE_PRECISION hartree:DOUBLE_PRECISION
           hartree:SINGLE_PRECISION+ANY_PHYSICS hartree:DOUBLE_PRECISION+ANY_PHYSICS
           hartree_box:SINGLE_PRECISION hartree_box:DOUBLE_PRECISION
           hartree_interleaved:SINGLE_PRECISION hartree_interleaved:DOUBLE_PRECISION
           hartree_parts:SINGLE_PRECISION+ANY_PHYSICS hartree_parts:DOUBLE_PRECISION+ANY_PHYSICS
           mxdefm:HORIZONTAL mxdefm:ANISOTROPIC mxdefm:ISOTROPIC
           chain:SPLIT_STRAIN chain:FULL_STRAIN chain:BRUVAIS chain:BRUVAIS_MOIST chain:TKEMY
           chain:OPTION_1 chain:OPTION_1_MOIST chain:OPTION_2 chain:OPTION_2_MOIST
           chain:OPTION_3 chain:OPTION_3_MOIST klbnd:PLAIN)

add_library(crosskern_workloads STATIC $<TARGET_OBJECTS:crosskern_workloads_objects>)
target_link_libraries(crosskern_workloads PUBLIC crosskern_runtime)
