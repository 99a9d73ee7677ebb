// The distributed solver against one device's, against closed forms, and against SIESTA.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <limits>
#include <numeric>

#include "formats/grid.hpp"
#include "tests/mpi/ranks.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random.hpp"
#include "tests/workloads/hartree_reference.hpp"

namespace crosskern::test {
namespace {

using Slabs = std::vector<mpi::Slab>;
using Boxes = std::vector<mpi::Box>;

enum class Where { host, device, host_in_place, device_in_place };

struct Trial {
  HartreeOptions options;
  Slabs slabs{};
  Where where = Where::host;
  mpi::Transport transport = mpi::Transport::automatic;
  Boxes boxes{};  ///< In place of the slabs

  [[nodiscard]] int ranks() const { return static_cast<int>(slabs.size() + boxes.size()); }
  [[nodiscard]] mpi::Box box_of(int rank) const {
    if (slabs.empty()) return boxes.at(rank);
    return {{0, 0, slabs.at(rank).first}, {options.mesh[0], options.mesh[1], slabs.at(rank).count}};
  }
};

/// A box of a dense field, with NaN in any padding.
template <class Real>
std::vector<Real> cut(const Field& whole, const HartreeOptions& options, const mpi::Box& box) {
  if (points(box.count) == 0) return {};
  const auto [n1, n2, n3] = box.count;
  const std::size_t row = options.layout == Layout::padded ? n1 / 2 * 2 + 2 : n1;
  std::vector<Real> part(row * n2 * n3, std::numeric_limits<Real>::quiet_NaN());
  for (std::size_t at = 0; at < n1 * n2 * n3; ++at) {
    const std::size_t line =
        (box.first[2] + at / n1 / n2) * options.mesh[1] + box.first[1] + at / n1 % n2;
    part[at / n1 * row + at % n1] =
        static_cast<Real>(whole[line * options.mesh[0] + box.first[0] + at % n1]);
  }
  return part;
}

Solution on_one_device(Context& context, HartreeOptions options, const Field& density) {
  options.layout = Layout::dense;
  Solution solution{{}, Field(density.size())};
  solution.result = HartreeSolver<double>{context, options}.solve(density, solution.potential);
  return solution;
}

double largest(const Field& values) {
  double most = std::numeric_limits<double>::min();
  for (const double value : values) most = std::max(most, std::abs(value));
  return most;
}

Field numbers_of(const HartreeResult& result) {
  Field numbers{result.charge, result.energy};
  for (const auto& row : result.stress.value_or(Matrix3{})) {
    numbers.insert(numbers.end(), row.begin(), row.end());
  }
  return numbers;
}

template <class Real>
HartreeResult solve(mpi::HartreeSolver<Real>& solver, Context& context, Where where,
                    std::vector<Real>& field) {
  if (where == Where::host_in_place) return solver.solve(field, field);
  const auto density = field;
  std::ranges::fill(field, std::numeric_limits<Real>::quiet_NaN());
  if (where == Where::host) return solver.solve(density, field);
  Buffer<Real> in{context, field.size()};
  Buffer<Real> other{context, field.size()};
  auto& out = where == Where::device ? other : in;
  context.queue().upload(density, in);
  auto result = solver.solve(in, out);
  if (where == Where::device) {
    context.queue().download(in, field);
    EXPECT_TRUE(field.empty() ||
                std::memcmp(field.data(), density.data(), field.size() * sizeof(Real)) == 0);
  }
  context.queue().download(out, field);
  return result;
}

/// The largest error so far of a solve in double precision, relative to the largest value.
double worst_error = 0;

template <class Real>
void expect_solution(mpi::HartreeSolver<Real>& solver, Context& context, MPI_Comm ranks,
                     const Trial& trial, const Field& density, const Solution& expected) {
  const auto& options = trial.options;
  const auto box = trial.box_of(rank_in(ranks));
  const auto expect_near = [](double error, double scale, const char* what) {
    EXPECT_LE(error / scale, sizeof(Real) == 8 ? 1e-12 : 1e-5) << what;
    if (sizeof(Real) == 8) worst_error = std::max(worst_error, error / scale);
  };
  auto field = cut<Real>(density, options, box);
  const auto result = solve(solver, context, trial.where, field);

  const auto potential = cut<double>(expected.potential, options, box);
  double error = 0;
  for (std::size_t at = 0; at < field.size(); ++at) {
    if (std::isnan(potential[at])) continue;
    error = std::isnan(field[at]) ? HUGE_VAL : std::max(error, std::abs(field[at] - potential[at]));
  }
  expect_near(error, largest(expected.potential), "the potential");

  const auto numbers = numbers_of(result);
  const auto wanted = numbers_of(expected.result);
  expect_near(std::abs(numbers[0] - wanted[0]), largest(density) * volume(options.cell),
              "the charge");
  expect_near(std::abs(numbers[1] - wanted[1]), largest({wanted[1]}), "the energy");
  for (std::size_t at = 2; at < wanted.size(); ++at) {
    expect_near(std::abs(numbers[at] - wanted[at]), largest({wanted.begin() + 2, wanted.end()}),
                "the stress");
  }
  EXPECT_EQ(result.stress.has_value(), expected.result.stress.has_value());
  EXPECT_EQ(result.dipole.has_value(), expected.result.dipole.has_value());
  if (result.dipole && expected.result.dipole) {
    expect_near(std::abs(result.dipole->moment - expected.result.dipole->moment),
                largest(density) * volume(options.cell), "the dipole");
    EXPECT_EQ(result.dipole->jump, expected.result.dipole->jump);
  }
  EXPECT_EQ(result.warnings, expected.result.warnings);

  auto of_first = numbers;
  MPI_Bcast(of_first.data(), static_cast<int>(of_first.size()), MPI_DOUBLE, 0, ranks);
  EXPECT_EQ(numbers, of_first);
}

template <class Real>
void expect_solution(Context& context, const Trial& trial, const Field& density,
                     const Solution& expected) {
  on_ranks(trial.ranks(), [&](MPI_Comm ranks) {
    const auto make = [&](const auto& held) {
      return mpi::HartreeSolver<Real>{context, ranks, trial.options, held.at(rank_in(ranks)),
                                      trial.transport};
    };
    auto solver = trial.slabs.empty() ? make(trial.boxes) : make(trial.slabs);
    if (trial.options.fft == "fused") {
      EXPECT_EQ(solver.fft(), "fused");
    }
    expect_solution(solver, context, ranks, trial, density, expected);
  });
}

/// Uneven, often empty, and in any order of the ranks.
Slabs random_slabs(Random& random, std::size_t ranks, std::size_t planes) {
  std::vector<std::size_t> cuts{0, planes};
  while (cuts.size() <= ranks) cuts.push_back(random.integer(0, planes));
  std::ranges::sort(cuts);
  Slabs slabs;
  for (std::size_t at = 0; at < ranks; ++at) {
    slabs.push_back({cuts[at], cuts[at + 1] - cuts[at]});
    std::swap(slabs.back(), slabs[random.integer(0, at)]);
  }
  return slabs;
}

/// One box is cut in two, again and again. Many come out empty.
Boxes random_boxes(Random& random, std::size_t ranks, const HartreeOptions& options) {
  Boxes boxes{{{}, options.mesh}};
  while (boxes.size() < ranks) {
    auto& lower = boxes[random.integer(0, boxes.size() - 1)];
    const std::size_t axis = random.integer(options.layout == Layout::padded ? 1 : 0, 2);
    auto upper = lower;
    lower.count.at(axis) = random.integer(0, upper.count.at(axis));
    upper.first.at(axis) += lower.count.at(axis);
    upper.count.at(axis) -= lower.count.at(axis);
    boxes.insert(boxes.begin() + static_cast<std::ptrdiff_t>(random.integer(0, boxes.size())),
                 upper);
  }
  return boxes;
}

Field neutral_noise(Random& random, const Mesh& mesh) {
  auto noise = random.reals<double>(points(mesh), -1, 1);
  const double mean = std::reduce(noise.begin(), noise.end()) / static_cast<double>(noise.size());
  for (double& value : noise) value -= mean;
  return noise;
}

class MpiOn : public DeviceTest {
 protected:
  void TearDown() override {
    MPI_Allreduce(MPI_IN_PLACE, &worst_error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank_in() == 0 && worst_error > 0) std::cout << "largest error: " << worst_error << '\n';
    worst_error = 0;
  }

  /// PoCL takes seconds to compile each shape of transform.
  static bool is_brief() {
    return device().type == DeviceType::cpu && test::is_pocl(device()) &&
           environment_variable("CROSSKERN_TEST_THOROUGH") != "1";
  }
};

// With two ranks, each kernel takes several groups of a GPU's size.
TEST_P(MpiOn, MatchesOneDeviceWithOneToFourRanks) {
  if (!device().has_double) GTEST_SKIP() << "no double precision";
  const HartreeOptions options{.cell = {{{2.4, 32.8, 31.2}, {16.8, -0.8, 16}, {5.2, 5.5, 0.4}}},
                               .mesh = {64, 32, 8}};
  Random random{1};
  const auto density = random.reals<double>(points(options.mesh), 0, 1);
  Context cpu{"cpu"};
  const auto expected = on_one_device(is_brief() ? cpu : context(), options, density);
  const std::vector<Trial> trials{
      {options, {{0, 8}}, Where::device},
      {options, {{3, 5}, {0, 3}}, Where::host},
      {options, {{0, 4}, {99, 0}, {4, 4}}, Where::host_in_place},
      {options, {{0, 3}, {0, 0}, {3, 5}, {8, 0}}, Where::device_in_place}};
  for (const auto& trial : trials) {
    SCOPED_TRACE(testing::Message{} << trial.slabs.size() << " ranks");
    if (is_brief() && trial.slabs.size() != 2) continue;
    expect_solution<double>(context(), trial, density, expected);
  }
}

TEST_P(MpiOn, MatchesOneDeviceOnRandomMeshesBoxesAndOptions) {
  if (is_brief()) GTEST_SKIP() << "set CROSSKERN_TEST_THOROUGH=1 to run it here";
  if (!device().has_double) GTEST_SKIP() << "no double precision";
  Context cpu{"cpu"};
  for (std::size_t seed = 0; seed < (device().dialect == Dialect::host ? 400 : 20); ++seed) {
    SCOPED_TRACE(testing::Message{} << "seed " << seed);
    Random random{seed};
    const std::size_t physics = seed % 5;
    const std::size_t longest = seed % 7 == 0 ? 3 : 13;
    const std::size_t shortest = device().dialect == Dialect::host ? 1 : 2;
    const HartreeOptions options{
        .cell = physics == 1 || random.flip() ? upright_cell : skewed_cell,
        .mesh = {random.integer(shortest, longest), random.integer(1, longest),
                 random.integer(physics == 0 ? 1 : 2, longest)},
        .layout = random.flip() ? Layout::padded : Layout::dense,
        .boundary = physics < 3 ? static_cast<Boundary>(physics) : Boundary::periodic,
        .cutoff = physics != 3,
        .dipole_correction = physics == 4};
    Trial trial{options,
                {},
                static_cast<Where>(random.integer(0, 3)),
                random.integer(0, 15) >> rank_in() & 1U ? mpi::Transport::staged
                                                        : mpi::Transport::automatic};
    if (random.flip()) {
      trial.slabs = random_slabs(random, 1 + seed % world_size, options.mesh[2]);
    } else {
      trial.boxes = random_boxes(random, 1 + seed % world_size, options);
    }
    // On the coarsest meshes a slab keeps only the mean, and a neutral density would give zero.
    const auto density = options.dipole_correction
                             ? neutral_noise(random, options.mesh)
                             : random.reals<double>(points(options.mesh), -0.5, 1);
    const auto expected = on_one_device(cpu, options, density);
    if (seed % 3 == 0) {
      expect_solution<float>(context(), trial, density, expected);
    } else {
      expect_solution<double>(context(), trial, density, expected);
    }
  }
}

TEST_P(MpiOn, RollsAWrappedSlabOrMoleculeAndUnshearsAsOneDeviceDoes) {
  if (is_brief()) GTEST_SKIP() << "set CROSSKERN_TEST_THOROUGH=1 to run it here";
  if (!device().has_double) GTEST_SKIP() << "no double precision";
  const Mesh mesh{12, 10, 14};
  Field density(points(mesh));
  for (std::size_t at = 0; at < density.size(); ++at) {
    const auto j = coordinates(mesh, at);
    const auto from = [&](std::size_t axis, double centre) {
      return std::remainder(static_cast<double>(j[axis]) - centre, static_cast<double>(mesh[axis]));
    };
    density[at] = std::exp(-std::pow(std::hypot(from(0, 0.3), from(1, -0.8), from(2, 1.2)), 2) / 3);
  }
  const Matrix3 box{{{6, 0, 0}, {0, 5, 0}, {0, 0, 7}}};
  Context cpu{"cpu"};
  for (HartreeOptions options :
       {HartreeOptions{.cell = box, .mesh = mesh, .boundary = Boundary::slab},
        {.cell = box, .mesh = mesh, .boundary = Boundary::isolated, .recentre = true},
        {.cell = {{{6, 0, 0}, {30, 5, 0}, {0, 0, 7}}}, .mesh = mesh}}) {
    const auto expected = on_one_device(cpu, options, density);
    EXPECT_EQ(expected.result.corner[2] > 0, options.boundary != Boundary::periodic);
    expect_solution<double>(context(), {options, {{9, 5}, {0, 0}, {0, 9}}}, density, expected);
    if (device().dialect == Dialect::host) continue;
    // The rule picks one kind of path, and this is the other.
    options.fft = device().type == DeviceType::cpu ? "fused" : "vkfft";
    expect_solution<double>(context(), {options, {{9, 5}, {0, 9}}}, density, expected);
  }
}

// The cutoff drops lines, in other places for each cell. Its third case leaves the planes to a
// library, and its last rolls the lines.
TEST_P(MpiOn, TheFusedKernelsMatchOneDevice) {
  if (device().dialect == Dialect::host) GTEST_SKIP() << "it has none";
  if (!device().has_double) GTEST_SKIP() << "no double precision";
  const Boxes pencils{
      {{0, 0, 0}, {20, 7, 10}}, {{0, 7, 0}, {20, 11, 10}}, {{0, 0, 10}, {20, 18, 14}}, {{}, {}}};
  const std::vector<Trial> trials{
      {.options = {.cell = skewed_cell, .mesh = {20, 18, 24}, .cutoff = true}, .boxes = pencils},
      {{.cell = upright_cell, .mesh = {15, 16, 9}, .layout = Layout::padded, .cutoff = true},
       {{4, 5}, {0, 0}, {0, 4}},
       Where::device_in_place},
      {{.cell = skewed_cell, .mesh = {17, 12, 10}, .cutoff = true},
       {{0, 3}, {3, 7}},
       Where::device},
      {{.cell = upright_cell, .mesh = {8, 6, 10}, .boundary = Boundary::slab}, {{0, 3}, {3, 7}}}};
  Context cpu{"cpu"};
  Random random{5};
  for (auto trial : trials) {
    SCOPED_TRACE(testing::Message{} << "N1 = " << trial.options.mesh[0]);
    auto density = random.reals<double>(points(trial.options.mesh), 0, 1);
    const bool rolls = trial.options.boundary == Boundary::slab;
    if (rolls) std::fill_n(density.begin() + 2 * 48, 5 * 48, 0);
    const auto expected = on_one_device(cpu, trial.options, density);
    EXPECT_EQ(expected.result.corner[2] > 0, rolls);
    trial.options.fft = "fused";
    expect_solution<double>(context(), trial, density, expected);
    if (is_brief()) break;
  }
}

// The second rank takes the device too, and shares the staged blocks with the first; or it takes
// the CPU backend, and so trades by messages as a rank on another node does.
TEST_P(MpiOn, StagesInSharedMemoryOrByMessages) {
  if (is_brief()) GTEST_SKIP() << "set CROSSKERN_TEST_THOROUGH=1 to run it here";
  if (!device().has_double) GTEST_SKIP() << "no double precision";
  const HartreeOptions options{.cell = upright_cell, .mesh = {256, 256, 32}, .cutoff = false};
  const std::vector<Wave> waves{{{100, -2, 3}, 40, 0.3}, {{0, 0, 2}, 1, 1}, {{5, 90, -14}, 30, 2}};
  const bool takes_part = rank_in() < 2;
  const auto density = takes_part ? density_of(options.mesh, waves) : Field{};
  const auto expected = takes_part ? solution_of(options.cell, options.mesh, waves) : Solution{};
  Context cpu{"cpu"};
  for (const bool shares : {true, false}) {
    const bool is_staged = shares || rank_in() == 0;
    expect_solution<double>(is_staged ? context() : cpu,
                            {options,
                             {{0, 28}, {28, 4}},
                             Where::device,
                             is_staged ? mpi::Transport::staged : mpi::Transport::direct},
                            density, expected);
  }
}

TEST_P(MpiOn, MatchesOneDeviceWithTheSecondLibrary) {
  if (device().dialect == Dialect::host) GTEST_SKIP() << "it has one";
  if (is_brief()) GTEST_SKIP() << "set CROSSKERN_TEST_THOROUGH=1 to run it here";
  HartreeOptions options{.cell = skewed_cell, .mesh = {6, 5, 4}};
  Random random{4};
  const auto density = neutral_noise(random, options.mesh);
  Context cpu{"cpu"};
  const auto expected = on_one_device(cpu, options, density);
  options.fft = device().dialect == Dialect::cuda ? "vkfft" : "clfft";
  try {
    expect_solution<float>(context(), {options, {{0, 1}, {1, 3}}}, density, expected);
  } catch (const Unsupported& error) {
    GTEST_SKIP() << error.what();
  }
}

// Its planes and lines each take several groups, and their transposition partial tiles.
TEST_P(MpiOn, MatchesAClosedFormInSinglePrecision) {
  if (is_brief()) GTEST_SKIP() << "set CROSSKERN_TEST_THOROUGH=1 to run it here";
  const HartreeOptions options{
      .cell = upright_cell, .mesh = {144, 120, 40}, .layout = Layout::padded};
  const std::vector<Wave> waves{
      {{1, -2, 3}, 1, 0.3}, {{0, 0, 2}, 2, 1}, {{5, 9, -4}, 3, 2}, {{0, -7, 1}}};
  expect_solution<float>(context(), {options, {{0, 40}, {0, 0}}, Where::device},
                         density_of(options.mesh, waves),
                         solution_of(options.cell, options.mesh, waves));
}

TEST_P(MpiOn, HandsMpiOnlyMemoryThatItCanTake) {
  const auto make = [&] {
    return mpi::HartreeSolver<float>{context(),
                                     MPI_COMM_WORLD,
                                     {.cell = upright_cell, .mesh = {4, 4, 4}},
                                     mpi::even_slab(MPI_COMM_WORLD, 4),
                                     mpi::Transport::direct};
  };
  if (device().dialect == Dialect::opencl) {
    EXPECT_TRUE(throws<Unsupported>(make, {device().id, "no address"}));
  } else {
    EXPECT_FALSE(make().exchange().staged);
  }
}

CROSSKERN_TEST_ON(MpiOn, devices());

TEST(Mpi, GivesSiestasPotential) {
  Context cpu{"cpu"};
  for (const std::string name : {"si_fcc", "cnt_3_3"}) {
    const auto folder = data_folder() / "siesta" / name;
    const auto grid = formats::read_grid(folder / (name + ".DRHO"));
    const HartreeOptions options{.cell = grid.cell, .mesh = grid.mesh};
    auto expected = on_one_device(cpu, options, grid.values);
    read_file(folder / "potential.f64")
        .copy(reinterpret_cast<char*>(expected.potential.data()),
              points(grid.mesh) * sizeof(double));
    Random random{2};
    expect_solution<double>(cpu, {options, random_slabs(random, world_size, grid.mesh[2])},
                            grid.values, expected);
  }
}

TEST(Mpi, TakesANewCellWithNoNewMemory) {
  Context cpu{"cpu"};
  Random random{3};
  for (const auto boundary : {Boundary::periodic, Boundary::isolated}) {
    Trial trial{{.cell = upright_cell, .mesh = {6, 5, 7}, .boundary = boundary},
                random_slabs(random, world_size, 7)};
    mpi::HartreeSolver<double> solver{cpu, MPI_COMM_WORLD, trial.options, trial.slabs[rank_in()]};
    const auto before = cpu.counters();
    solver.set_cell(trial.options.cell = skewed_cell);
    if (boundary == Boundary::periodic) {
      EXPECT_EQ(cpu.counters(), before);
    }
    const auto density = neutral_noise(random, trial.options.mesh);
    expect_solution(solver, cpu, MPI_COMM_WORLD, trial, density,
                    on_one_device(cpu, trial.options, density));
  }
}

TEST(Mpi, OneRankIsThePlainSolver) {
  Context cpu{"cpu", {.pooling = false}};
  const HartreeOptions options{.cell = skewed_cell, .mesh = {12, 10, 8}};
  const auto density = Random{6}.reals<double>(points(options.mesh), 0, 1);
  const auto expected = on_one_device(cpu, options, density);
  mpi::HartreeSolver<double> solver{cpu, MPI_COMM_SELF, options, {0, 8}};
  Field potential(density.size());
  EXPECT_EQ(solver.solve(density, potential).energy, expected.result.energy);
  EXPECT_EQ(potential, expected.potential);
  EXPECT_EQ(solver.exchange().time.count(), 0);
}

TEST(Mpi, SharesPlanesEvenly) {
  const Slabs of_six{{0, 2}, {2, 2}, {4, 1}, {5, 1}};
  EXPECT_EQ(mpi::even_slab(MPI_COMM_WORLD, 6).first, of_six[rank_in()].first);
  EXPECT_EQ(mpi::even_slab(MPI_COMM_WORLD, 6).count, of_six[rank_in()].count);
  EXPECT_EQ(mpi::even_slab(MPI_COMM_WORLD, 1).count, rank_in() == 0 ? 1U : 0U);
}

}  // namespace
}  // namespace crosskern::test
