#pragma once
// Which FFT libraries a backend has.

#include <string>
#include <vector>

namespace crosskern::detail {

struct FftLibraryInfo {
  std::string name;     ///< As HartreeOptions::fft takes it
  std::string version;  ///< Empty if the library is missing
  std::string reason;   ///< Why it is missing, and how to get it
};

/// Loads every FFT adapter of `backend`, in the order in which "auto" tries them.
std::vector<FftLibraryInfo> fft_libraries(const std::string& backend);

}  // namespace crosskern::detail
