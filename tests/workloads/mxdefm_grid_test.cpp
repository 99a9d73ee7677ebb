// Random grids and arrangements of the fields, against the plain loops.

#include "tests/support/devices.hpp"
#include "tests/workloads/mxdefm_harness.hpp"

namespace crosskern::test {
namespace {

constexpr std::array plain_places{Place::host, Place::device};
constexpr GridSize odd_size{13, 7, 5};

class MxdefmGrids : public DeviceTest {
 protected:
  /// With and without `fill`.
  void check(const Variant& variant, const GridSize& size, const Arrangement& arrangement) {
    auto problem = random_case(random, variant, size);
    EXPECT_TRUE(runs_right(context(), problem, arrangement));
    problem.settings.fill = random.flip() ? 0.F : -7.F;
    EXPECT_TRUE(runs_right(context(), problem, arrangement));
  }

  Arrangement random_places() {
    Arrangement arrangement;
    for (auto& place : arrangement.places) place = static_cast<Place>(random.integer(0, 3));
    return arrangement;
  }

  Random random{20};
};

TEST_P(MxdefmGrids, OfAnySizeKeepOrFillTheirInactiveCells) {
  std::vector<GridSize> sizes{{4, 1, 1}, {5, 1, 1},  {4, 3, 3},   {5, 3, 3},  {6, 1, 9},
                              {7, 9, 1}, {64, 4, 4}, {301, 3, 3}, {4, 70, 9}, {5000, 1, 2}};
  for (int i = 0; i < 20; ++i) {
    sizes.push_back({random.integer(4, 50), random.integer(3, 12), random.integer(3, 12)});
  }
  for (const auto& size : sizes) {
    for (const auto& variant : all_variants()) {
      for (const auto place : plain_places) check(variant, size, Arrangement::all(place));
    }
  }
}

TEST_P(MxdefmGrids, OfManyWorkGroups) {
  for (const auto closure : {Closure::mellor_yamada, Closure::anisotropic, Closure::isotropic}) {
    check({closure}, {45, 151, 163}, random_places());
  }
}

TEST_P(MxdefmGrids, TakeEachFieldFromAnywhere) {
  for (const auto& variant : all_variants()) {
    check(variant, odd_size, Arrangement::all(Place::shifted_host));
    check(variant, odd_size, Arrangement::all(Place::shifted_device));
    for (int i = 0; i < 12; ++i) check(variant, odd_size, random_places());
  }
}

TEST_P(MxdefmGrids, LetAnyOutputBeAnyInput) {
  for (const auto& variant : all_variants()) {
    const bool four = output_count(random_case(random, variant, odd_size)) == 4;
    for (std::size_t input = 0; input < (four ? 4U : 2U); ++input) {
      SCOPED_TRACE(input);
      for (auto arrangement :
           {Arrangement::all(Place::host), Arrangement::all(Place::device), random_places()}) {
        arrangement.overwrites[four ? 2 : 0] = input;  // With input 0, as BRAMS calls it.
        check(variant, odd_size, arrangement);
        for (std::size_t i = 0; i < 4; ++i) arrangement.overwrites.at(i) = (input + i) % 4;
        check(variant, odd_size, arrangement);
      }
    }
  }
}

TEST_P(MxdefmGrids, ByDefaultLeaveOutTheRingAndStartAtLevelTwo) {
  auto problem = random_case(random, {}, odd_size);
  problem.horizontal_deformation = random.reals<float>(problem.density.size(), 0, 1e-4);
  problem.density = random.reals<float>(problem.density.size(), 0.5, 1);
  problem.settings = {};
  problem.active = {2, 6, 2, 4};
  problem.lowest_level.assign(problem.nx * problem.ny, 2);
  auto spacing = problem.inverse_spacing_x;
  Mxdefm routine{context(), {.nz = 13, .nx = 7, .ny = 5, .inverse_spacing_x = spacing}, {}};
  std::fill(spacing.begin(), spacing.end(), 0.F);  // The grid is read during construction only.
  EXPECT_TRUE(runs_right(context(), routine, problem, Arrangement::all(Place::host)));
}

TEST_P(MxdefmGrids, LeaveTheOutputsThatTheClosureLacks) {
  auto problem = random_case(random, {Closure::nakanishi_niino}, odd_size);
  problem.settings.fill = 0.F;
  MixingArrays arrays{context(), problem, Arrangement::all(Place::host)};
  auto fields = arrays.fields();
  std::vector<float> spare(problem.density.size(), 5);
  fields.vertical_momentum = spare;
  make_routine(context(), problem).run(fields);
  EXPECT_EQ(spare, std::vector<float>(spare.size(), 5));
}

TEST_P(MxdefmGrids, OnASecondCallTakeNewValuesAndNothingFromTheDriver) {
  auto own = open({.pooling = false});
  for (const auto& variant : all_variants()) {
    for (const auto place : plain_places) {
      auto problem = random_case(random, variant, odd_size);
      auto first = make_routine(own, problem);
      EXPECT_TRUE(runs_right(own, first, problem, Arrangement::all(place)));

      auto routine = std::move(first);
      for (auto& value : problem.density) value *= 2;
      MixingArrays arrays{own, problem, Arrangement::all(place)};
      const auto expected = reference_mixing(problem, arrays.outputs());
      const auto counters = own.counters();
      routine.run(arrays.fields());
      EXPECT_EQ(own.counters(), counters);
      EXPECT_TRUE(close(arrays.outputs(), expected));
    }
  }
  EXPECT_EQ(own.counters().device_bytes, 0U);
  own.trim();  // The ring belongs to the context.
  EXPECT_EQ(own.counters().pinned_bytes, 0U);
}

TEST_P(MxdefmGrids, RunPrebuiltAndTimed) {
  auto own = open({.timing = Timing::device, .prebuilt = true, .cpu_threads = 3});
  for (const auto& variant : all_variants()) {
    EXPECT_TRUE(runs_right(own, random_case(random, variant, odd_size), random_places()));
  }
  EXPECT_GT(own.phases().device[Phase::execute].count(), 0);
  EXPECT_FALSE(own.phases().kernels.empty());
}

CROSSKERN_TEST_ON(MxdefmGrids, devices());

}  // namespace
}  // namespace crosskern::test
