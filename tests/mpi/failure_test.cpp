// What goes wrong on one rank is an error on all. A hang here ends in CTest's timeout.
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <new>
#include <optional>

#include "tests/mpi/ranks.hpp"
#include "tests/support/errors.hpp"

namespace {

/// If not negative, so many allocations of this thread succeed before one fails.
thread_local long allocations_left = -1;

}  // namespace

void* operator new(std::size_t bytes) {
  const bool fails = allocations_left == 0;
  if (allocations_left >= 0) --allocations_left;
  if (fails) throw std::bad_alloc{};
  if (void* const memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc{};
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace crosskern::test {
namespace {

using Solver = mpi::HartreeSolver<double>;

/// Rank 2 is the one at fault.
class MpiFailure : public testing::Test {
 protected:
  Solver make() { return {cpu, MPI_COMM_WORLD, options, slab}; }

  template <class Expected, class Change>
  void expect_refusal(Change change, const std::vector<std::string>& words) {
    const auto before = std::pair{options, slab};
    if (at_fault) change();
    EXPECT_TRUE(throws<Expected>([&] { make(); }, words));
    std::tie(options, slab) = before;
  }

  /// Fails each allocation of `call` in turn, and returns how many there were.
  long fail_each_allocation(const std::function<void()>& call) const {
    for (long count = 0;; ++count) {
      std::array<int, 2> seen{};  // The ranks that threw, and whether an allocation failed
      allocations_left = at_fault ? count : -1;
      try {
        call();
      } catch (const OutOfMemory& error) {
        seen[0] = std::string_view{error.what()}.starts_with("rank 2: ") ? 1 : -99;
      }
      seen[1] = at_fault && allocations_left < 0 ? 1 : 0;
      allocations_left = -1;
      MPI_Allreduce(MPI_IN_PLACE, seen.data(), 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      EXPECT_TRUE(seen[0] == 0 || seen[0] == world_size) << "at allocation " << count;
      if (seen[1] == 0) return count;
    }
  }

  bool at_fault = rank_in() == 2;
  Context cpu{"cpu"};
  HartreeOptions options{.cell = upright_cell, .mesh = {4, 6, 8}};
  mpi::Slab slab = mpi::even_slab(MPI_COMM_WORLD, 8);
  std::vector<double> density = [] {
    std::vector<double> values(48);
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = at < 24 ? 1 : -1;
    return values;
  }();
  std::vector<double> potential = std::vector<double>(48, 7);
};

TEST_F(MpiFailure, InOpeningADevice) {
  EXPECT_TRUE(
      throws<InputError>([&] { mpi::open_device(MPI_COMM_WORLD, at_fault ? "abacus" : "cpu"); },
                         {"rank 2: ", "abacus"}));
  EXPECT_TRUE(throws<InputError>([] { mpi::open_device(MPI_COMM_NULL); }, {"MPI_COMM_NULL"}));
}

TEST_F(MpiFailure, InConstruction) {
  expect_refusal<InputError>([&] { options.cell = {}; }, {"rank 2: ", "cell"});
  expect_refusal<InputError>([&] { options.fft = "slow"; }, {"rank 2: ", "'slow'"});
  expect_refusal<Unsupported>([&] { options.fft = "cufft"; }, {"rank 2: ", "cufft"});
  expect_refusal<Unsupported>([&] { options.fft = "fused"; }, {"rank 2: ", "fused"});
  expect_refusal<Unsupported>([&] { options.axis_order = AxisOrder::xyz; },
                              {"rank 2: ", "fastest"});
  expect_refusal<InputError>([&] { slab.count = 5; }, {"rank 2: ", "does not fit"});
  expect_refusal<InputError>([&] { slab.first = ~std::size_t{0}; }, {"rank 2: ", "does not fit"});
  expect_refusal<InputError>([&] { slab.count = 3; }, {"ranks 2 and 3 both hold plane 6"});
  expect_refusal<InputError>([&] { slab.count = 1; }, {"no rank's slab holds plane 5"});
  expect_refusal<InputError>([&] { options.mesh[0] = 5; }, {"ranks 0 and 2", "the mesh"});
  expect_refusal<InputError>([&] { options.cell[2][2] = 6; }, {"ranks 0 and 2", "the cell"});
  expect_refusal<InputError>([&] { options.layout = Layout::padded; }, {"the layout"});
  expect_refusal<InputError>([&] { options.cutoff = false; }, {"the cutoff"});
  EXPECT_TRUE(throws<InputError>(
      [&] {
        at_fault ? void(mpi::HartreeSolver<float>{cpu, MPI_COMM_WORLD, options, slab})
                 : void(make());
      },
      {"the precision"}));
  options.mesh = {1 << 16, 1 << 16, 8};
  EXPECT_TRUE(throws<Unsupported>([&] { make(); }, {"2^31", "more ranks"}));
}

TEST_F(MpiFailure, OfBoxes) {
  const std::size_t rank = rank_in();
  const mpi::Box pencil{{0, rank % 2 * 3, rank / 2 * 4}, {4, 3, 4}};
  const auto refused = [&](const mpi::Box& wrong, const std::vector<std::string>& words) {
    return throws<InputError>(
        [&] {
          Solver{cpu, MPI_COMM_WORLD, options, at_fault ? wrong : pencil};
        },
        words);
  };
  EXPECT_TRUE(refused({{1, 0, 4}, {4, 3, 4}}, {"rank 2: ", "4 x 3 x 4", "does not fit"}));
  EXPECT_TRUE(refused({{0, 0, 4}, {4, 4, 4}}, {"ranks 2 and 3 both hold the point (0, 3, 4)"}));
  EXPECT_TRUE(refused({{0, 0, 4}, {4, 3, 3}}, {"only 12 of the 24 points of plane 7"}));
  EXPECT_TRUE(refused({{0, 1, 4}, {4, 3, 4}}, {"both hold"}));

  Solver solver{cpu, MPI_COMM_WORLD, options, pencil};
  const auto before = potential;
  std::vector<double> wrong(48, NAN);
  EXPECT_TRUE(throws<InputError>([&] { solver.solve(at_fault ? wrong : density, potential); },
                                 {"not finite"}));
  wrong.pop_back();
  EXPECT_TRUE(throws<InputError>([&] { solver.solve(at_fault ? wrong : density, potential); },
                                 {"rank 2: ", "box of 4 x 3 x 4 needs 48"}));
  EXPECT_EQ(potential, before);
  EXPECT_GT(fail_each_allocation([&] {
              Solver{cpu, MPI_COMM_WORLD, options, pencil, mpi::Transport::staged}.solve(density,
                                                                                         potential);
            }),
            20);

  options.layout = Layout::padded;
  EXPECT_TRUE(refused({{0, 0, 4}, {2, 3, 4}}, {"rank 2: ", "dense layout"}));
}

TEST_F(MpiFailure, InASolveLeavesTheSolverAndThePotential) {
  options.dipole_correction = true;
  auto solver = make();
  const double energy = solver.solve(density, std::vector<double>(potential)).energy;
  const auto expect_refused = [&](std::vector<double> wrong,
                                  const std::vector<std::string>& words) {
    EXPECT_TRUE(
        throws<InputError>([&] { solver.solve(at_fault ? wrong : density, potential); }, words));
    EXPECT_EQ(potential, std::vector<double>(48, 7));
  };
  expect_refused(std::vector<double>(47), {"rank 2: ", "47 values", "48"});
  expect_refused(std::vector<double>(48, NAN), {"not finite"});
  expect_refused(std::vector<double>(48, 1), {"neutral"});

  Context other{"cpu"};
  Buffer<double> buffer{at_fault ? other : cpu, 48};
  EXPECT_TRUE(
      throws<InputError>([&] { solver.solve(density, buffer); }, {"rank 2: ", "another context"}));
  EXPECT_TRUE(throws<InputError>([&] { solver.set_cell(at_fault ? Matrix3{} : skewed_cell); },
                                 {"rank 2: "}));
  EXPECT_TRUE(throws<InputError>([&] { solver.set_cell(at_fault ? upright_cell : skewed_cell); },
                                 {"the cell"}));
  EXPECT_TRUE(throws<InputError>(
      [&] { at_fault ? solver.set_cell(skewed_cell) : void(solver.solve(density, potential)); },
      {"different calls"}));
  EXPECT_EQ(solver.solve(density, potential).energy, energy);
}

TEST_F(MpiFailure, OfEachAllocationInTurn) {
  options.boundary = Boundary::isolated;
  const auto expected = make().solve(density, potential);
  EXPECT_GT(fail_each_allocation([] { mpi::open_device(MPI_COMM_WORLD, "cpu"); }), 3);
  EXPECT_GT(fail_each_allocation([&] { make(); }), 20);

  // Device time is kept by name, so that each step of a solve allocates.
  auto solver = make();
  cpu.set_timing(Timing::device);
  EXPECT_GT(fail_each_allocation([&] {
              cpu.reset_phases();
              solver.solve(density, potential);
            }),
            6);
  EXPECT_EQ(solver.solve(density, potential).energy, expected.energy);
  EXPECT_GT(fail_each_allocation([&] { solver.set_cell(skewed_cell); }), 10);
}

TEST_F(MpiFailure, InAForkedChildReachesNoRank) {
  auto solver = make();
  std::vector<double> values(solver.size());
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = throws<DeviceError>([&] { solver.solve(values, values); }, {"forked"}) &&
                         throws<DeviceError>([&] { solver.set_cell(skewed_cell); }, {"forked"}) &&
                         throws<DeviceError>([&] { make(); }, {"forked"});
    std::_Exit(refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(solver.solve(values, values).energy, 0);
}

}  // namespace
}  // namespace crosskern::test
