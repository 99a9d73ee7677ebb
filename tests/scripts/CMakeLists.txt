add_test(NAME Scripts.CheckAndLint COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check_test.sh)
add_test(NAME Scripts.CudaArchitectures
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.sh ${CMAKE_COMMAND})
