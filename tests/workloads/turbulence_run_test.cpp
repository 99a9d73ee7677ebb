// How a run reaches the device: in slabs, again, in the background, and on a large grid.

#include <filesystem>
#include <set>

#include "tests/support/devices.hpp"
#include "tests/workloads/turbulence_harness.hpp"
#include "workloads/turbulence/slab_pipeline.hpp"

namespace crosskern::test {
namespace {

using Case = TurbulenceCase;

TEST(TurbulenceSlabs, OfPageableFieldsHave32To64MiB) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  for (std::size_t edge = 8; edge < 3000; edge += 7) {
    const std::size_t row = 45 * edge * sizeof(float);
    const std::size_t rows = turbulence::usual_slab_rows(edge, row, true);
    if (edge * row < 64 * mebibyte) {
      EXPECT_EQ(rows, edge);
    } else {
      EXPECT_GE(rows * row, 32 * mebibyte) << edge;
      EXPECT_LE(rows * row, 64 * mebibyte + row) << edge;
    }
  }
}

class TurbulenceRuns : public DeviceTest {
 protected:
  Random random{40};
};

TEST_P(TurbulenceRuns, StreamedEqualWhole) {
  auto cases = every_kind(random, {19, 6, 17});
  for (const auto& physics : main_physics()) {
    auto& problem = cases.emplace_back(random_case(random, Routine::step, physics, {19, 6, 15}));
    problem.klbnd = true;
    problem.settings.boundaries = DomainEdges{};
  }
  for (auto& problem : cases) {
    for (const auto fill : {std::optional<float>{}, std::optional{-7.F}}) {
      problem.settings.fill = fill;
      problem.settings.slab_rows = 0;
      const auto whole = run(context(), problem, Layout::all(Place::device));
      EXPECT_TRUE(agrees(problem, whole));
      for (const std::size_t rows : {1, 2, 3, 7, 1000}) {
        problem.settings.slab_rows = rows;
        for (const auto& layout : {Layout{}, Layout::all(Place::pinned), Layout::mixed(random)}) {
          EXPECT_TRUE(identical(run(context(), problem, layout), whole)) << describe(problem);
        }
      }
    }
  }
}

TEST_P(TurbulenceRuns, LargerThanTheDeviceMemoryAllowedRunToo) {
  for (const auto closure : {Closure::mellor_yamada, Closure::isotropic}) {
    auto problem = random_case(random, Routine::step, {closure, Buoyancy::moist}, {130, 5, 700});
    problem.klbnd = closure == Closure::isotropic;
    if (problem.klbnd) problem.settings.boundaries = DomainEdges{};
    const auto whole = run(context(), problem, Layout::all(Place::device));

    problem.settings.device_bytes = problem.cells() * sizeof(float) * 3 / 4;
    auto own = open();  // Its pool keeps all that the step takes.
    TurbulenceStep step{own, problem.grid(), problem.settings, problem.base()};
    for (const auto place : {Place::host, Place::pinned}) {
      FieldSet fields{own, problem, Layout::all(place)};
      step.run(fields.step());
      if (!device().addresses_host_memory) {  // There the base state has nowhere else to go.
        EXPECT_LE(own.counters().device_bytes, problem.settings.device_bytes);
      }
      EXPECT_TRUE(identical(fields.results(), whole)) << describe(problem);
    }
    // Now only the grid and the base state travel.
    EXPECT_TRUE(identical(run(context(), problem, Layout::all(Place::device)), whole));
  }
}

TEST_P(TurbulenceRuns, OnASecondCallTakeNewValuesAndNothingFromTheDriver) {
  auto own = open({.pooling = false});
  for (const auto place : {Place::host, Place::pinned, Place::device}) {
    auto problem = random_case(random, Routine::step, icy, odd_size);
    problem.settings.slab_rows = 2;
    problem.klbnd = true;
    problem.settings.boundaries = DomainEdges{};
    TurbulenceStep first{own, problem.grid(), problem.settings, problem.base()};
    Tkemy tkemy{own, problem.grid(), problem.settings};
    {
      FieldSet fields{own, problem, Layout::all(place)};
      first.run(fields.step());
      tkemy.run(fields.tkemy());
    }
    auto step = std::move(first);
    for (auto& value : problem.u) value *= 2;
    for (auto& value : problem.tke) value *= 3;
    FieldSet fields{own, problem, Layout::all(place)};
    auto counters = own.counters();
    step.run(fields.step());
    EXPECT_EQ(own.counters(), counters);
    EXPECT_TRUE(agrees(problem, fields.results()));
    counters = own.counters();
    tkemy.run(fields.tkemy());
    EXPECT_EQ(own.counters(), counters);
  }
  EXPECT_EQ(own.counters().device_bytes, 0U);
}

TEST_P(TurbulenceRuns, RunPrebuiltAndTimed) {
  auto own = open({.timing = Timing::device, .prebuilt = true, .cpu_threads = 3});
  for (auto& problem : every_kind(random, odd_size)) {
    problem.settings.slab_rows = 4;
    EXPECT_TRUE(agrees(problem, run(own, problem, Layout::mixed(random))));
  }
  EXPECT_GT(own.phases().device[Phase::execute].count(), 0);
  EXPECT_FALSE(own.phases().kernels.empty());
}

TEST_P(TurbulenceRuns, RunWhileTheCallerGoesOn) {
  auto problem = random_case(random, Routine::step, {}, {45, 20, 30});
  problem.settings.slab_rows = 4;
  const auto expected = run(context(), problem);
  ASSERT_TRUE(agrees(problem, expected));
  for (const auto& layout : {Layout{}, Layout::all(Place::device), Layout::mixed(random)}) {
    std::vector<FieldSet> sets;
    while (sets.size() < 6) sets.emplace_back(context(), problem, layout);
    std::vector<StepFields> fields;
    fields.reserve(sets.size());
    for (auto& set : sets) fields.push_back(set.step());
    {
      TurbulenceStep step{context(), problem.grid(), problem.settings, problem.base()};
      TurbulenceStep other{context(), problem.grid(), problem.settings, problem.base()};
      step.wait();
      step.start(sets[0].step());  // The arrays outlive the call, but the struct does not.
      step.wait();
      step.wait();
      EXPECT_TRUE(identical(sets[0].results(), expected));
      step.start(fields[1]);
      step.start(fields[2]);
      step.run(fields[3]);
      step.start(fields[4]);
      step = std::move(other);  // This waits, as destruction does.
      step.start(fields[5]);
    }
    for (auto& set : sets) EXPECT_TRUE(identical(set.results(), expected));
  }
}

std::set<std::filesystem::path> live_threads() {
  return {std::filesystem::directory_iterator{"/proc/self/task"}, {}};
}

// Intel's CPU driver keeps memory for every thread that has copied.
TEST(TurbulenceInTheBackground, UsesOneThreadForAllItsSteps) {
  Random random{40};
  Context context{"cpu", {.cpu_threads = 1}};
  const auto problem = random_case(random, Routine::step, {}, {8, 5, 5});
  FieldSet set{context, problem, Layout{}};
  TurbulenceStep step{context, problem.grid(), problem.settings, problem.base()};
  const auto before = live_threads();
  std::set<std::filesystem::path> helpers;
  for (int round = 0; round < 3; ++round) {
    step.start(set.step());
    step.wait();
    std::ranges::set_difference(live_threads(), before, std::inserter(helpers, helpers.end()));
  }
  EXPECT_EQ(helpers.size(), 1U);
}

// From 2^20 cells on, a kernel is compiled for the grid and the outputs, and walks many rows.
TEST_P(TurbulenceRuns, OnALargeGridAgreeAndStreamByThemselves) {
  constexpr GridSize large{45, 61, 400};
  std::vector cases{random_case(random, Routine::step, {}, large)};
  if (device().type == DeviceType::gpu) {
    cases = every_kind(random, large);
    cases.push_back(random_case(random, Routine::step, icy, {300, 24, 150}));
  }
  for (auto& problem : cases) {
    problem.active = {2, problem.nx - 1, 2, problem.ny - 1};
    problem.settings.fill = random.flip() ? std::optional{-7.F} : std::nullopt;
    const auto whole = run(context(), problem, Layout::all(Place::device));
    EXPECT_TRUE(agrees(problem, whole)) << describe(problem);
    EXPECT_TRUE(identical(run(context(), problem, Layout::all(Place::pinned)), whole))
        << describe(problem);
  }
}

// Tiles get their full length, up to 32 rows, only once each compute unit has eight of them.
TEST_P(TurbulenceRuns, OnALongGridAgreeOverTheLongestWalks) {
  const GridSize size{5, 5, device().compute_units * 8 * 32 + 7};
  for (const auto routine : {Routine::strain, Routine::step}) {
    for (const auto closure : {Closure::mellor_yamada, Closure::isotropic}) {
      auto problem = random_case(random, routine, {closure}, size);
      problem.active = {2, problem.nx - 1, 2, problem.ny - 1};
      EXPECT_TRUE(agrees(problem, run(context(), problem, Layout::all(Place::device))))
          << describe(problem);
    }
  }
}

TEST_P(TurbulenceRuns, OnALargeGridGiveOtherOutputsOnTheNextCall) {
  const auto problem = random_case(random, Routine::strain, {}, {16, 256, 256});
  Strain strain{context(), problem.grid(), problem.settings};
  for (const auto output : {reference::horizontal_deformation, reference::vertical_deformation}) {
    FieldSet fields{context(), problem, {.wanted = OutputSet{}.set(output)}};
    strain.run(fields.strain());
    EXPECT_TRUE(agrees(problem, fields.results()));
  }
}

CROSSKERN_TEST_ON(TurbulenceRuns, devices());

}  // namespace
}  // namespace crosskern::test
