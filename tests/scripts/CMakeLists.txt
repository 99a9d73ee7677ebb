add_test(NAME Scripts.CheckAndLint COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check_test.sh)
add_test(NAME Scripts.CudaArchitectures
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.sh ${CMAKE_COMMAND})
add_test(NAME Scripts.TestDrivers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/drivers_test.sh)
add_test(NAME Includes.PointOneWay COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-includes)
add_test(NAME Includes.AreCheckedForEveryLayer
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/includes_test.sh)
add_test(NAME Scripts.FiguresAgreeWithTheirFiles
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/figures_test.sh ${PROJECT_BINARY_DIR})
