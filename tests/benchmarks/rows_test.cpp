// The rows of the workloads' benchmarks, and the sizes that the default run takes.
#include <gmock/gmock.h>

#include "bench/workloads/plan.hpp"
#include "compare/engine/ratios.hpp"
#include "tests/support/made_up_devices.hpp"
#include "workloads/hartree/benchmark/benchmarks.hpp"
#include "workloads/kernels.hpp"
#include "workloads/turbulence/benchmark/benchmarks.hpp"

namespace crosskern::bench {
namespace {

using test::made_up_gpu;
using test::made_up_processor;
using testing::Contains;
using testing::ElementsAre;

constexpr Mesh size{8, 8, 8};

std::vector<engine::Row> rows_of(const Benchmark& benchmark, Scenario scenario,
                                 const std::vector<DeviceInfo>& devices) {
  return engine::plan_tables({benchmark}, devices, {.scenarios = {scenario}}).front().rows;
}

std::vector<std::string> labels(const Benchmark& benchmark, Scenario scenario,
                                const std::vector<DeviceInfo>& devices = {
                                    made_up_gpu("cuda:0", "a"), made_up_processor("opencl:0")}) {
  std::vector<std::string> all;
  for (const auto& row : rows_of(benchmark, scenario, devices)) all.push_back(row.contender());
  return all;
}

TEST(WorkloadRows, ShowCudaBuiltBothWays) {
  if (!kernels::has_prebuilt(Dialect::cuda))
    GTEST_SKIP() << "this build has no kernels built ahead";
  EXPECT_THAT(labels(solver_benchmark({.size = size}), Scenario::cold),
              ElementsAre("cuda:0 NVRTC VkFFT", "cuda:0 nvcc VkFFT", "cuda:0 nvcc cuFFT",
                          "opencl:0 VkFFT"));
  EXPECT_THAT(labels(mxdefm_benchmark({.size = size}), Scenario::per_call),
              ElementsAre("cuda:0 NVRTC", "cuda:0 nvcc", "opencl:0"));
  EXPECT_THAT(labels(mxdefm_benchmark({.size = size, .math = Math::fast}), Scenario::warm),
              ElementsAre("cuda:0 NVRTC", "opencl:0"));
}

TEST(WorkloadRows, SetOnlyBuildsFromSourceAgainstTheOtherApiInEveryScenario) {
  for (const auto& workload : workloads()) {
    const auto benchmark = workload.make({.size = size});
    for (const auto scenario : benchmark.scenarios) {
      const auto rows =
          rows_of(benchmark, scenario, {made_up_gpu("cuda:0", "a"), made_up_gpu("opencl:0", "a")});
      EXPECT_EQ(rows.front().partners.size(), 1) << workload.name << ", " << name(scenario);
      for (const auto& row : rows) EXPECT_TRUE(row.partners.empty() || !row.options.prebuilt);
    }
  }
}

TEST(WorkloadRows, IncludeTheFusedPathOnAGpuWhereItIsKept) {
  const auto benchmark = solver_benchmark({.size = size});
  const auto fused = testing::EndsWith("fused");
  EXPECT_THAT(labels(benchmark, Scenario::warm), Contains(fused).Times(1));
  EXPECT_THAT(labels(benchmark, Scenario::resident), Contains(fused).Times(1));
  EXPECT_THAT(labels(benchmark, Scenario::cold), Contains(fused).Times(0));
  EXPECT_THAT(labels(benchmark, Scenario::resident), Contains("cuda:0 NVRTC fused-same").Times(1));
}

TEST(WorkloadRows, AreTheNamedPathsThatEachDeviceHas) {
  EXPECT_THAT(labels(solver_benchmark({.size = size, .ffts = {"fftw", "fused"}}), Scenario::warm,
                     {made_up_gpu("opencl:0", ""), made_up_processor("cpu")}),
              ElementsAre("opencl:0 fused", "cpu FFTW"));
}

TEST(WorkloadRows, OfTheStepHavePinnedArraysAndOneCore) {
  const std::vector devices{made_up_gpu("opencl:0", ""), made_up_processor("cpu")};
  const auto benchmark = step_benchmark({.size = size});
  EXPECT_THAT(labels(benchmark, Scenario::warm, devices),
              ElementsAre("opencl:0", "opencl:0 pinned", "cpu", "cpu 1 core"));
  const auto rows = rows_of(benchmark, Scenario::warm, devices);
  EXPECT_EQ(engine::contrast(rows[1], rows[0]), Contrast::memory);
  EXPECT_EQ(engine::contrast(rows[3], rows[2]), Contrast::threads);
  EXPECT_EQ(rows[1].variant.footprint.own_host, rows[1].variant.footprint.host);
  EXPECT_EQ(labels(benchmark, Scenario::resident, devices).size(), 3);
}

TEST(Tasks, OfTheDefaultRunHaveALargeSizeOfEachWorkloadForGpus) {
  const auto for_gpus = [](const WorkloadChoice& choice) {
    return std::ranges::count(plan_tasks(choice, {}, "data"), true, &PlannedTask::is_for_gpus);
  };
  EXPECT_EQ(for_gpus({}), 2);
  EXPECT_EQ(for_gpus({.sizes = {"16"}}), 0);
  EXPECT_EQ(for_gpus({.workload = "hartree"}), 0);
}

TEST(Tasks, TakeSidesAsEveryOtherSize) {
  EXPECT_EQ(plan_tasks({.workload = "hartree", .sizes = {"1kx1e2X3"}}, {}, {}).at(0).task.size,
            (Mesh{1024, 100, 3}));
}

TEST(Tasks, ComeBackWholeFromTheirText) {
  const Task task{.input = "a \"b\\\n\xE9",
                  .size = {1, 2, 3},
                  .is_double = false,
                  .math = Math::fast,
                  .closure = Closure::isotropic,
                  .reading = {.end_planes = formats::EndPlanes{},
                              .grids = {2, 1},
                              .cell = Matrix3{{{0.1, 1e-300, 1.0 / 3}}},
                              .axis_order = AxisOrder::xyz},
                  .ffts = {"fused", "vkfft"}};
  const auto back = task_from(text_of(task));
  const auto members = [](const Task& each) {
    const auto& reading = each.reading;
    return std::tie(each.input, each.size, each.is_double, each.math, each.closure, each.ffts,
                    reading.density_unit, reading.end_planes, reading.grids, reading.cell,
                    reading.axis_order);
  };
  EXPECT_TRUE(members(back) == members(task));
}

}  // namespace
}  // namespace crosskern::bench
