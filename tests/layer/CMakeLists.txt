add_library(crosskern_layer_kernels OBJECT kernels.cpp sources.cpp)
target_link_libraries(crosskern_layer_kernels PUBLIC crosskern_internal)
add_executable(layer-probe probe.cpp)
target_link_libraries(layer-probe PRIVATE crosskern_layer_kernels crosskern_runtime)

crosskern_tests(layer
  SOURCES borrow_test.cpp buffer_test.cpp cache_folder_test.cpp cache_test.cpp catalog_test.cpp
          discovery_test.cpp launch_test.cpp math_test.cpp phases_test.cpp pool_test.cpp
          program_test.cpp queue_test.cpp transfer_test.cpp
          bundle_test.cpp pinned_range_test.cpp staging_test.cpp team_test.cpp trace_test.cpp
          constant_test.cpp cuda_source_test.cpp flags_test.cpp include_test.cpp
          local_memory_test.cpp
  ALONE buffer_test.cpp cache_folder_test.cpp math_test.cpp phases_test.cpp pinned_range_test.cpp
        queue_test.cpp trace_test.cpp
  LIBRARIES crosskern_layer_kernels Threads::Threads nlohmann_json::nlohmann_json)
add_dependencies(layer-tests layer-probe third_backend)
# Optimising the assertions costs far more time than it saves.
foreach(target crosskern_layer_kernels layer-probe layer-tests)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

if(CROSSKERN_OPENCL)
  add_library(stand-in-driver MODULE stand_in_driver.cpp)
  target_link_libraries(stand-in-driver PRIVATE crosskern_opencl_loader ${CMAKE_DL_LIBS})

  crosskern_tests(opencl
    SOURCES feigned_opencl.cpp loader_test.cpp opencl_test.cpp ../../backends/opencl/pci_address.cpp
    LIBRARIES crosskern_layer_kernels crosskern_opencl_loader ${CMAKE_DL_LIBS})
  add_dependencies(opencl-tests fake-system-nvml layer-probe stand-in-driver)
  target_compile_options(opencl-tests PRIVATE -O0)
  # The module finds this program's OpenCL calls before the loader's.
  target_link_options(opencl-tests PRIVATE LINKER:--no-as-needed)
  set_target_properties(opencl-tests PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
endif()
