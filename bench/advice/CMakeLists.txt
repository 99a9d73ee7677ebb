add_library(crosskern_advice STATIC advice.cpp costs.cpp model.cpp report.cpp)
target_link_libraries(crosskern_advice PUBLIC crosskern_micro)
crosskern_untimed(crosskern_advice)
