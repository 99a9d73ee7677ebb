// What the solver refuses.

#include <cmath>
#include <limits>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/parts.hpp"
#include "tests/support/random.hpp"
#include "tests/workloads/hartree_harness.hpp"

namespace crosskern::test {
namespace {

using Solver = HartreeSolver<float>;

std::vector<Matrix3> bad_cells() {
  return {{},
          {{{1, 0, 0}, {0, 1, 0}, {0, 0, 0}}},
          {{{1, 2, 3}, {2, 4, 6}, {0, 0, 1}}},
          {{{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}}},  // Flat but for rounding
          {{{1, 0, 0}, {0, NAN, 0}, {0, 0, 1}}},
          {{{1, 0, 0}, {0, 1, 0}, {HUGE_VAL, 0, 1}}},
          {{{1e200, 0, 0}, {0, 1e200, 0}, {0, 0, 1e200}}}};
}

using HartreeOptionsCheck = DeviceTest;

TEST_P(HartreeOptionsCheck, RefusesACellWithNoFiniteVolume) {
  for (const auto& cell : bad_cells()) {
    EXPECT_TRUE(throws<InputError>([&] { Solver(context(), {.cell = cell, .mesh = small_mesh}); },
                                   {"cell"}))
        << testing::PrintToString(cell);
  }
}

TEST_P(HartreeOptionsCheck, RefusesAnEmptyMesh) {
  for (const Mesh mesh : {Mesh{0, 4, 4}, Mesh{4, 0, 4}, Mesh{4, 4, 0}}) {
    EXPECT_TRUE(throws<InputError>(
        [&] { Solver(context(), {.cell = triclinic_cell, .mesh = mesh}); }, {"mesh"}));
  }
}

TEST_P(HartreeOptionsCheck, RefusesTooLargeAMeshBeforeAnyWork) {
  constexpr auto most = std::numeric_limits<std::size_t>::max();
  constexpr std::size_t wraps = std::size_t{1} << 32U;
  const auto counters = context().counters();
  for (const auto layout : {Layout::dense, Layout::padded}) {
    const auto take = [&](const Mesh& mesh) {
      Solver(context(), {.cell = triclinic_cell, .mesh = mesh, .layout = layout});
    };
    if (device().memory_bytes < sizeof(float) << 39U) {
      EXPECT_TRUE(throws<Unsupported>([&] { take({8192, 8192, 8191}); }, {"mesh", device().id}));
    }
    EXPECT_TRUE(throws<Unsupported>([&] { take({2, wraps, wraps}); }, {"mesh"}));
    EXPECT_TRUE(throws<Unsupported>([&] { take({most, 1, 1}); }, {"mesh"}));
  }
  EXPECT_EQ(context().counters(), counters);
}

TEST_P(HartreeOptionsCheck, RefusesALibraryThatTheDeviceLacks) {
  const auto take = [](const std::string& fft) {
    Solver(context(), {.cell = triclinic_cell, .mesh = small_mesh, .fft = fft});
  };
  const std::string foreign = device().backend == "cpu" ? "cufft" : "fftw";
  EXPECT_TRUE(throws<InputError>([&] { take("fastest"); }, {"fastest"}));
  EXPECT_TRUE(throws<Unsupported>([&] { take(foreign); }, {foreign}));
}

CROSSKERN_TEST_ON(HartreeOptionsCheck, devices());

/// After each test, the solver must still give its first answer.
class HartreeRefusal : public DeviceTest {
 protected:
  void TearDown() override { EXPECT_EQ(solver.solve(density, potential).energy, energy); }

  Solver solver{context(), {.cell = triclinic_cell, .mesh = small_mesh}};
  std::vector<float> density = Random{12}.reals<float>(points(small_mesh), 0, 1);
  std::vector<float> potential = density;
  double energy = solver.solve(density, potential).energy;
};

TEST_P(HartreeRefusal, OfABadCellKeepsTheOldOne) {
  for (const auto& cell : bad_cells()) {
    EXPECT_TRUE(throws<InputError>([&] { solver.set_cell(cell); }, {"cell"}));
  }
}

TEST_P(HartreeRefusal, OfAWrongSizeNamesTheArray) {
  const auto needed = std::to_string(solver.size());
  for (const auto size : {std::size_t{0}, solver.size() - 1, solver.size() + 1}) {
    for (const auto place : {Place::host, Place::device}) {
      GuardedArray wrong{context(), std::vector<float>(size), place};
      EXPECT_TRUE(throws<InputError>([&] { solver.solve(wrong.array<const float>(), potential); },
                                     {"density", needed}));
      EXPECT_TRUE(
          throws<InputError>([&] { solver.solve(density, wrong.array()); }, {"potential", needed}));
    }
  }
}

TEST_P(HartreeRefusal, OfArraysThatOverlapInPart) {
  std::vector<float> both(solver.size() + 1, 1);
  EXPECT_TRUE(throws<InputError>(
      [&] { solver.solve(std::span{both}.first(solver.size()), std::span{both}.subspan(1)); },
      {"overlap"}));
  if (!device().addresses_host_memory) return;
  const auto view = BufferView<float>::borrow(context(), both.data(), solver.size());
  EXPECT_TRUE(
      throws<InputError>([&] { solver.solve(view, std::span{both}.subspan(1)); }, {"overlap"}));
}

TEST_P(HartreeRefusal, OfPartsOfABufferOnlyWhereTheyOverlap) {
  constexpr auto count = 2 * Parts::page;
  Solver wide{context(), {.cell = triclinic_cell, .mesh = {16, 16, 8}}};
  const auto values = Random{13}.reals<float>(2 * count, 0, 1);
  const auto whole = to_device(context(), values);
  Parts crossing{context(), whole};
  const auto middle = crossing.at(count / 2, count);
  EXPECT_TRUE(throws<InputError>([&] { wide.solve(crossing.head(count), middle); }, {"overlap"}));
  EXPECT_TRUE(throws<InputError>([&] { wide.solve(middle, crossing.head(count)); }, {"overlap"}));
  EXPECT_EQ(to_host(queue(), whole), values);

  std::vector<float> expected(count);
  wide.solve(std::span{values}.first(count), expected);
  const auto other = to_device(context(), values);
  Parts parts{context(), other};
  const auto last = parts.at(count, count);
  wide.solve(parts.at(0, count), last);
  EXPECT_EQ(to_host(queue(), last), expected);
}

TEST_P(HartreeRefusal, OfABufferOfAnotherContext) {
  auto other = open();
  auto foreign = to_device(other, density);
  EXPECT_TRUE(throws<InputError>([&] { solver.solve(foreign, potential); }, {"context"}));
  EXPECT_TRUE(throws<InputError>([&] { solver.solve(density, foreign); }, {"context"}));
}

TEST_P(HartreeRefusal, OfADensityThatIsNotFiniteLeavesTheHostsArrays) {
  const auto before = potential;
  for (const float value : {NAN, HUGE_VALF, -HUGE_VALF}) {
    for (const auto at : {std::size_t{0}, std::size_t{1001}, density.size() - 1}) {
      auto spoilt = density;
      spoilt[at] = value;
      auto in_place = spoilt;
      auto resident = to_device(context(), spoilt);
      EXPECT_TRUE(throws<InputError>([&] { solver.solve(spoilt, potential); }, {"finite"}));
      EXPECT_TRUE(throws<InputError>([&] { solver.solve(in_place, in_place); }, {"finite"}));
      EXPECT_TRUE(throws<InputError>([&] { solver.solve(resident, resident); }, {"finite"}));
      EXPECT_TRUE(same_bits(potential, before));
      EXPECT_TRUE(same_bits(in_place, spoilt));
    }
  }
}

CROSSKERN_TEST_ON(HartreeRefusal, devices());

}  // namespace
}  // namespace crosskern::test
