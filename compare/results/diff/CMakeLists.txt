target_sources(crosskern_compare_objects PRIVATE
  devices.cpp diff.cpp document.cpp text.cpp time_change.cpp)
