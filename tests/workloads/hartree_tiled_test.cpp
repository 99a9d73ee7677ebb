// The CPU backend's transforms: tiles of lines, the path that is built on them, and FFTW's plans in
// tasks.
#include <complex>
#include <numbers>

#include "runtime/fft.hpp"
#include "runtime/libraries.hpp"
#include "tests/workloads/hartree_harness.hpp"
#include "workloads/hartree/cpu/tile.hpp"

namespace crosskern::test {
namespace {

using cpu_kernels::Direction;
using cpu_kernels::TileFft;

template <class Real>
void check_tile(std::size_t length, double limit) {
  SCOPED_TRACE(length);
  const auto fft = TileFft<Real>::plan(length);
  ASSERT_TRUE(fft);
  // The rows are an odd distance apart, as in a spectrum.
  constexpr std::size_t width = cpu_kernels::tile_width<Real>;
  constexpr std::size_t stride = 2 * width + 1;
  const auto given = Random{length}.reals<Real>(length * stride, -1, 1);
  auto values = given;
  const cpu_kernels::Tile<Real> tile{values.data(), values.data() + width + 1, stride};
  const auto store = std::make_unique<cpu_kernels::TileStore<Real>>();
  fft->run(Direction::forward, {tile, store->tile(), tile}, {});

  const auto scale = static_cast<double>(length);
  for (std::size_t row = 0; row < length; row += 1 + length / 64) {
    const std::size_t lane = row % width;
    std::complex<double> sum;
    for (std::size_t j = 0; j < length; ++j) {
      const auto turns = static_cast<double>(j * fft->frequency_at[row] % length) / scale;
      sum += std::complex<double>{given[j * stride + lane], given[j * stride + width + 1 + lane]} *
             std::polar(1.0, -2 * std::numbers::pi * turns);
    }
    ASSERT_NEAR(tile.re[row * stride + lane], sum.real(), limit * std::sqrt(scale));
    ASSERT_NEAR(tile.im[row * stride + lane], sum.imag(), limit * std::sqrt(scale));
  }

  fft->run(Direction::inverse, {tile, store->tile(), tile}, {});
  for (std::size_t at = 0; at < values.size(); ++at) {
    ASSERT_NEAR(values[at] / (at % stride == width ? 1 : scale), given[at], limit) << at;
  }
}

TEST(TileFft, GivesTheDefinitionAndItsInputBack) {
  std::vector<std::size_t> lengths{121, 128, 180, 243, 343, 1000, 1891, 2048};
  for (std::size_t length = 1; length <= 66; ++length) lengths.push_back(length);
  for (const auto length : lengths) {
    check_tile<float>(length, 2e-6);
    check_tile<double>(length, 1e-14);
  }
}

TEST(TileFft, RefusesLongLinesAndLargePrimes) {
  for (const std::size_t length : {67UL, 2 * 67UL, 2050UL, 1UL << 32U}) {
    EXPECT_FALSE(TileFft<float>::plan(length)) << length;
  }
}

class HartreeOnCpu : public testing::Test {
 protected:
  void SetUp() override {
    const auto library = detail::fft_libraries("cpu").front();
    if (library.version.empty()) GTEST_SKIP() << library.reason;
  }

  /// With 7 threads, most meshes here have too few planes to give each thread its own.
  std::array<Context, 3> contexts{Context{"cpu", {.cpu_threads = 1}},
                                  Context{"cpu", {.cpu_threads = 2}},
                                  Context{"cpu", {.cpu_threads = 7}}};

  void check(const HartreeOptions& options, Precision precision, const Field& density,
             const Solution& truth) {
    std::optional<Solution> first;
    for (auto& context : contexts) {
      AnySolver solver{context, options, precision};
      EXPECT_EQ(solver.fft(), "fftw");
      const auto solution = solver.solve(density);
      EXPECT_TRUE(matches(solution, truth, bound(precision)));
      EXPECT_TRUE(matches(solution, first.value_or(solution), 0)) << "other threads, other bits";
      first = solution;
    }
  }
};

TEST_F(HartreeOnCpu, MatchesTheDirectSumOnRandomProblemsWithAnyThreads) {
  Random random{20};
  for (int round = 0; round < 48; ++round) {
    // Rows of up to three tiles in single precision, and five in double.
    const Mesh mesh{random.integer(2, 72), random.integer(1, 20), random.integer(1, 10)};
    const HartreeOptions options{.cell = random_cell(random, mesh, round % 3 == 0 ? 0 : 0.3),
                                 .mesh = mesh,
                                 .layout = random.flip() ? Layout::dense : Layout::padded,
                                 .cutoff = round % 4 != 0};
    SCOPED_TRACE(testing::PrintToString(mesh) + " in round " + std::to_string(round));
    const auto density = random.reals<double>(points(mesh), -0.4, 0.6);
    check(options, random.flip() ? Precision::binary32 : Precision::binary64, density,
          direct_solution(options, density));
  }
}

TEST_F(HartreeOnCpu, MatchesPlaneWavesOnEitherSideOfTheTilesLimits) {
  Random random{21};
  const std::vector<Wave> waves{{{1, 0, 0}, 1, 1}, {{0, -1, 1}, 1, 2}, {{1, 1, -1}, 1, 3}};
  for (const Mesh mesh : {Mesh{2048, 6, 6},
                          {2050, 6, 6},
                          {6, 2048, 6},
                          {6, 6, 2050},
                          {33, 61, 19},
                          {33, 67, 19},
                          {127, 67, 7}}) {
    SCOPED_TRACE(testing::PrintToString(mesh));
    const auto cell = random_cell(random, mesh, 0);
    for (const auto layout : {Layout::dense, Layout::padded}) {
      check({.cell = cell, .mesh = mesh, .layout = layout, .tune = mesh[1] == 61},
            Precision::binary64, density_of(mesh, waves), solution_of(cell, mesh, waves));
    }
  }
}

TEST_F(HartreeOnCpu, MatchesTheDirectSumWhereARowTakesTwoPasses) {
  Random random{22};
  for (const std::size_t length : {90U, 144U, 150U, 180U, 192U, 225U}) {
    SCOPED_TRACE(length);
    const Mesh mesh{length, 3, 2};
    const HartreeOptions options{
        .cell = random_cell(random, mesh, 0), .mesh = mesh, .cutoff = false};
    const auto density = random.reals<double>(points(mesh), -0.4, 0.6);
    const auto truth = direct_solution(options, density);
    for (const auto precision : {Precision::binary32, Precision::binary64})
      check(options, precision, density, truth);
  }
}

TEST_F(HartreeOnCpu, FftwGivesTheKnownTransformInTasksOfAnyAlignment) {
  auto& context = contexts.back();
  for (const Mesh mesh : {Mesh{33, 35, 37}, {34, 35, 37}, {201, 135, 3}, {45, 1, 801}}) {
    for (int kind = 0; kind < 4; ++kind) {
      const seam::FftShape shape{.mesh = mesh,
                                 .layout = kind % 2 == 0 ? Layout::dense : Layout::padded,
                                 .planes_only = kind >= 2};
      const Buffer<std::byte> real{context, shape.real_bytes()};
      const Buffer<std::byte> spectrum{context, shape.spectrum_bytes()};
      detail::Fft fft{context, shape, "fftw"};
      EXPECT_LT(fft.error((shape.in_place() ? spectrum : real).raw(), spectrum.raw()), 2e-5)
          << testing::PrintToString(mesh) << ", kind " << kind;
    }
  }
}

}  // namespace
}  // namespace crosskern::test
