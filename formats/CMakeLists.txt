# Apart, since the runtime writes its traces with it.
add_library(crosskern_output STATIC cleanup.cpp output_file.cpp output_sort.cpp)
target_link_libraries(crosskern_output PUBLIC crosskern_internal)

add_library(crosskern_formats STATIC
  cube.cpp end_planes.cpp file_type.cpp grid.cpp grid_output.cpp heading.cpp input_file.cpp
  input_stream.cpp json_file.cpp netcdf.cpp npy.cpp numbers.cpp planar_average.cpp siesta.cpp
  stored_grid.cpp text_file.cpp text_reader.cpp vasp.cpp xsf.cpp xsf_sections.cpp
  turbulence_case.cpp turbulence_parameters.cpp turbulence_reader.cpp)
target_link_libraries(crosskern_formats
  PUBLIC crosskern_output
  PRIVATE Boost::iostreams FastFloat::fast_float nlohmann_json::nlohmann_json Threads::Threads
          ${CMAKE_DL_LIBS})

if(CROSSKERN_NETCDF)
  target_include_directories(crosskern_formats SYSTEM PRIVATE ${NETCDF_INCLUDE_DIR})
  cmake_path(GET NETCDF_LIBRARY PARENT_PATH netcdf_folder)
  target_link_directories(crosskern_formats PUBLIC ${netcdf_folder})
  set_source_files_properties(netcdf.cpp PROPERTIES
    COMPILE_DEFINITIONS CROSSKERN_NETCDF="${CROSSKERN_NETCDF}")
endif()
