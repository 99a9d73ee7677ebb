// The memory that the distributed solver holds, and the bytes that it sends.
#include <gtest/gtest.h>

#include "tests/mpi/ranks.hpp"
#include "tests/workloads/hartree_reference.hpp"

namespace crosskern::test {
namespace {

TEST(Mpi, HoldsAndSendsWhatTheManualSays) {
  constexpr std::size_t n = 64;
  constexpr std::size_t part = (n + 2) * n * n * sizeof(double) / world_size;
  constexpr Matrix3 cube{{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}}};
  for (const auto transport : {mpi::Transport::automatic, mpi::Transport::staged}) {
    const bool staged = transport == mpi::Transport::staged;
    Context cpu{"cpu", {.timing = Timing::host, .pooling = false}};
    mpi::HartreeSolver<double> solver{cpu,
                                      MPI_COMM_WORLD,
                                      {.cell = cube, .mesh = {n, n, n}},
                                      mpi::even_slab(MPI_COMM_WORLD, n),
                                      transport};
    const auto held = cpu.counters();
    constexpr double order = (n + 2.0) * n * 2;
    constexpr double totals = (7 * 32 + 1) * sizeof(double);  // On both sides, for any mesh
    EXPECT_NEAR(static_cast<double>(held.device_bytes) - totals, part * (2 + 2.0 / n) + order,
                1024);
    EXPECT_NEAR(static_cast<double>(held.pinned_bytes) - totals, 0, 1024);  // One node shares them

    Field field(solver.size(), 1);
    cpu.reset_phases();
    const double start = MPI_Wtime();
    solver.solve(field, field);
    const double wall = 1e3 * (MPI_Wtime() - start);
    const auto report = solver.exchange();
    EXPECT_EQ(cpu.counters(), held);
    EXPECT_EQ(report.staged, staged);
    // The sphere's shadow covers pi / 4 of a plane.
    EXPECT_NEAR(static_cast<double>(report.bytes_sent) / (2 * part * 0.75), 0.785, 0.02);
    EXPECT_EQ(report.bytes_received, report.bytes_sent);
    EXPECT_GT(report.time.count(), 0);
    EXPECT_GT(report.waiting.count(), 0);
    EXPECT_LE((report.time + report.waiting + cpu.phases().host.total()).count(), wall);
    EXPECT_EQ(cpu.phases().host[Phase::copy].count() > 0, staged);

    solver.reset_exchange();
    EXPECT_EQ(solver.exchange().bytes_sent, 0U);
    EXPECT_EQ(solver.exchange().staged, staged);
  }
}

TEST(Mpi, PencilsTradeOnlyWithThoseThatShareTheirPlanes) {
  Context cpu{"cpu"};
  const HartreeOptions options{.cell = upright_cell, .mesh = {8, 8, 8}};
  const auto bytes_sent = [&](const auto& held) {
    mpi::HartreeSolver<double> solver{cpu, MPI_COMM_WORLD, options, held};
    Field field(solver.size(), 1);
    solver.solve(field, field);
    return solver.exchange().bytes_sent;
  };
  const std::size_t rank = rank_in();
  const std::size_t of_slabs = bytes_sent(mpi::Slab{2 * rank, 2});
  EXPECT_EQ(bytes_sent(mpi::Box{{0, 0, 2 * rank}, {8, 8, 2}}), of_slabs);
  // Half of a pencil leaves, and half of a slab.
  EXPECT_EQ(bytes_sent(mpi::Box{{0, rank % 2 * 4, rank / 2 * 4}, {8, 4, 4}}),
            of_slabs + sizeof(double) * 8 * 4 * 4);
}

}  // namespace
}  // namespace crosskern::test
