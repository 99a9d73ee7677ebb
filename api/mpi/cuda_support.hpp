#pragma once
// Whether an MPI's claim to take CUDA's pointers holds for this run. One that is handed a pointer
// which it cannot take crashes, so only the libraries that are known to tell the truth are
// believed.

#include <fmt/format.h>

#include <charconv>
#include <string>
#include <string_view>

namespace crosskern::mpi {

struct RunningMpi {
  std::string_view version;     ///< From MPI_Get_library_version
  bool claims_support = false;  ///< From MPIX_Query_cuda_support
  bool has_ucx = false;
  bool ucx_has_cuda = false;                ///< UCX has loaded its module for CUDA
  std::string_view ucx_transports = "all";  ///< `UCX_TLS`
};

/// Open MPI 5 and MPICH answer for the run. Open MPI 4 and MVAPICH2 say only how they were built.
inline bool answers_for_the_run(std::string_view version) {
  constexpr std::string_view open_mpi = "Open MPI v";
  if (!version.starts_with(open_mpi)) return version.starts_with("MPICH Version:");
  int major = 0;
  std::from_chars(version.data() + open_mpi.size(), version.data() + version.size(), major);
  return major >= 5;
}

/// UCX recognises CUDA's pointers through its transport `cuda_copy`. A list that starts with ^
/// names those to leave out.
inline bool allows_cuda_copy(std::string_view transports) {
  const bool excludes = transports.starts_with('^');
  const auto list = fmt::format(",{},", transports.substr(excludes ? 1 : 0));
  const auto names = [&](const char* entry) { return list.find(entry) != std::string::npos; };
  return (names(",all,") || names(",cuda,") || names(",cuda_copy,")) != excludes;
}

/// An MPI passes pointers on to UCX as they are, and its answer does not cover UCX.
inline bool is_cuda_support_on(const RunningMpi& mpi) {
  return mpi.claims_support && answers_for_the_run(mpi.version) &&
         (!mpi.has_ucx || (mpi.ucx_has_cuda && allows_cuda_copy(mpi.ucx_transports)));
}

}  // namespace crosskern::mpi
