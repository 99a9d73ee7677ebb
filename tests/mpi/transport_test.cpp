// When the automatic transport may hand CUDA's memory to MPI.
#include "api/mpi/cuda_support.hpp"
#include "tests/mpi/ranks.hpp"
#include "tests/support/devices.hpp"

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
// The answer of any such Open MPI that was built with CUDA, even with its support turned off.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int MPIX_Query_cuda_support() { return 1; }
#endif

namespace crosskern::test {
namespace {

using mpi::is_cuda_support_on;

TEST(MpiCudaSupport, IsBelievedOnlyOfLibrariesThatAnswerForTheRun) {
  for (const char* version : {"Open MPI v5.0.8, package: Open MPI", "Open MPI v10.0.0",
                              "MPICH Version:\t4.0.2\n", "MPICH Version:      4.2.0\n"}) {
    EXPECT_TRUE(is_cuda_support_on({.version = version, .claims_support = true})) << version;
    EXPECT_FALSE(is_cuda_support_on({.version = version, .claims_support = false})) << version;
  }
  for (const char* version :
       {"Open MPI v4.1.4, package: Debian OpenMPI", "Open MPI v3.1.6", "Open MPI v",
        "MVAPICH2 Version      :\t2.3.7", "Intel(R) MPI Library 2021.18.0", ""}) {
    EXPECT_FALSE(is_cuda_support_on({.version = version, .claims_support = true})) << version;
  }
}

TEST(MpiCudaSupport, OverUcxNeedsItsCudaTransport) {
  mpi::RunningMpi running{.version = "Open MPI v5.0.8", .claims_support = true, .has_ucx = true};
  EXPECT_FALSE(is_cuda_support_on(running));
  running.ucx_has_cuda = true;
  for (const char* transports : {"all", "rc,cuda", "cuda_copy,sm", "^tcp", "^cuda_ipc"}) {
    running.ucx_transports = transports;
    EXPECT_TRUE(is_cuda_support_on(running)) << transports;
  }
  for (const char* transports : {"rc", "rc,gdr_copy", "cuda_ipc", "^cuda", "^tcp,cuda_copy", ""}) {
    running.ucx_transports = transports;
    EXPECT_FALSE(is_cuda_support_on(running)) << transports;
  }
}

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
using MpiTransport = DeviceTest;

TEST_P(MpiTransport, StagesUnderOpenMpi4WhateverItClaims) {
  const mpi::HartreeSolver<float> solver{context(),
                                         MPI_COMM_WORLD,
                                         {.cell = upright_cell, .mesh = {4, 4, 4}},
                                         mpi::even_slab(MPI_COMM_WORLD, 4)};
  EXPECT_EQ(solver.exchange().staged, !device().addresses_host_memory);
}

CROSSKERN_TEST_ON(MpiTransport, devices());
#endif

}  // namespace
}  // namespace crosskern::test
