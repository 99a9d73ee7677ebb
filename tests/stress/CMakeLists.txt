add_library(crosskern_test_jobs STATIC c_job.cpp jobs.cpp ../layer/kernels.cpp $<TARGET_OBJECTS:crosskern_c_objects>)
target_link_libraries(crosskern_test_jobs PUBLIC crosskern_workloads)
add_executable(stress-guest guest.cpp guest_forks.cpp guest_signals.cpp)
target_link_libraries(stress-guest PRIVATE crosskern_test_jobs)
add_library(cut-write MODULE cut_write.cpp)

crosskern_tests(stress
  SOURCES faulty_backend.cpp fault_test.cpp large_test.cpp load_test.cpp process_test.cpp
          ../cli/process.cpp
  LIBRARIES crosskern_test_jobs nlohmann_json::nlohmann_json
  # Freed memory must not look like a leak: mallinfo2 counts each thread's cache as in use, and each
  # thread's arena keeps pages resident.
  PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/alone.cmake)
add_dependencies(stress-tests stress-guest cut-write)
# Optimising the assertions costs far more time than it saves.
foreach(target crosskern_test_jobs stress-guest stress-tests)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

add_test(NAME SearchPaths.NeverHoldTheCurrentFolder
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-runpaths ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
add_test(NAME SearchPaths.AreCheckedForEveryKindOfBadEntry
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/runpaths_test.sh ${CMAKE_C_COMPILER})

if(CROSSKERN_OPENCL)
  add_library(lesser-device MODULE lesser_device.cpp)
  target_link_libraries(lesser-device PRIVATE crosskern_opencl_loader ${CMAKE_DL_LIBS})
  target_link_options(lesser-device PRIVATE LINKER:--no-as-needed)
  set_target_properties(lesser-device PROPERTIES CXX_VISIBILITY_PRESET default)

  # Left out: what needs clFFT or strips, which refuse such a device, and the slowest cases.
  set(Hartree "Hartree*:Fused.*:Tuning.*-*clfft:*EachLibrary*:*RowsOfOnePoint*:*Siesta*vkfft")
  string(APPEND Hartree ":HartreeLarge.*:HartreeClosedForm.*:HartreeMeshes.*:*LargeHostArrays*")
  set(Turbulence "Mxdefm*:Turbulence*-TurbulenceStrips.*")
  foreach(workload Hartree Turbulence)
    add_test(NAME Lesser.${workload} COMMAND workloads-tests --gtest_brief=1 "--gtest_filter=${${workload}}")
    set_tests_properties(Lesser.${workload} PROPERTIES
      ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:lesser-device>;CROSSKERN_TEST_DEVICES=opencl:0")
  endforeach()

  find_program(OCLGRIND oclgrind)
  foreach(case
      Fused.TakesFourStagesOnEveryAxisInSmallGroupsAndTiles
      Fused.KeepsPlanesWholeWhereTheNyquistColumnHasNoSparePlaceOfItsOwn
      HartreeCells.WithSlotsExactlyOnTheSphereDropThem
      HartreePhysics.WarnsOfASlabThatHasNoVacuum
      HartreeRecentring.JoinsAMoleculeThatWrapsRoundAnyFaces
      TurbulenceBrams.AllCasesAgree
      TurbulenceGrids.AtEveryMoistureLevel
      TurbulenceGrids.TakeAnyEdgesInKlbnd)
    # Inlining brings in an LLVM intrinsic that Oclgrind lacks.
    add_test(NAME Oclgrind.${case}
      COMMAND ${OCLGRIND} --data-races --build-options "-Drestrict= -Dalways_inline=noinline"
              $<TARGET_FILE:workloads-tests> --gtest_filter=${case}/*)
    # It reports a fault and goes on, so the exit status says nothing.
    set_tests_properties(Oclgrind.${case} PROPERTIES
      ENVIRONMENT CROSSKERN_TEST_DEVICES=opencl:0
      PASS_REGULAR_EXPRESSION "PASSED  \\] 1 test"
      FAIL_REGULAR_EXPRESSION "Kernel: |OCLGRIND"
      DISABLED $<NOT:$<BOOL:${OCLGRIND}>>)
  endforeach()
endif()
