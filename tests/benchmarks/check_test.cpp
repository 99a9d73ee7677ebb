// The checks that stand between a contender and its time: they pass the truth and catch faults.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "tests/support/files.hpp"
#include "workloads/hartree/benchmark/solver.hpp"
#include "workloads/turbulence/benchmark/data.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::bench {
namespace {

/// A case with what BRAMS itself gave.
ColumnData brams_case(const std::string& name) {
  using namespace reference;
  const auto folder = test::data_folder() / "brams" / name;
  ColumnData data{formats::read_turbulence_case(folder)};
  const auto& input = data.input;
  data.routines = {.mxdefm = input.mxdefm, .tracer = input.mxdefm ? std::nullopt : input.tracer};
  const auto read = [&](Output output, const char* field) {
    const auto bytes = test::read_file(folder / fmt::format("out_{}.npy", field));
    auto& values = data.outputs.at(data.written.emplace_back(output));
    values.resize(input.cells());
    const auto size = values.size() * sizeof(float);
    std::memcpy(values.data(), bytes.data() + bytes.size() - size, size);
  };
  read(horizontal_momentum, input.mxdefm ? "km_h" : "k_tracer");
  if (!input.vertical()) return data;
  read(vertical_momentum, "km_v");
  read(vertical_scalar, "kh_v");
  read(richardson, "ri");
  return data;
}

class MxdefmCheck : public testing::TestWithParam<const char*> {};

TEST_P(MxdefmCheck, PassesWhatBramsGave) {
  const auto check = brams_case(GetParam()).check();
  EXPECT_TRUE(check.right);
  EXPECT_LT(check.error, 1e-6);
}

TEST_P(MxdefmCheck, CatchesOneBadCellInAnyField) {
  auto brams = brams_case(GetParam());
  for (const auto output : brams.written) {
    auto& field = brams.outputs.at(output);
    const auto right_with = [&](float& cell, float value) {
      const float before = std::exchange(cell, value);
      const bool right = brams.check().right;
      cell = before;
      return right;
    };
    auto& largest = *std::max_element(field.begin(), field.end());
    EXPECT_FALSE(right_with(largest, largest + 3e-4F * std::max(largest, 1.0F)));
    EXPECT_FALSE(right_with(largest, std::nanf("")));
    EXPECT_FALSE(right_with(field.front(), 0));
  }
}

INSTANTIATE_TEST_SUITE_P(, MxdefmCheck,
                         testing::Values("mxdefm_idiffk1", "mxdefm_idiffk2", "mxdefm_idiffk2_lpw",
                                         "mxdefm_idiffk3", "mxdefm_idiffk7", "mxdefm_tracer"),
                         [](const auto& each) { return each.param; });

HartreeData<float> density_on(const Mesh& mesh) {
  HartreeData<float> data{{.size = mesh}, solver_reference<float>};
  const auto values = synthetic_density(mesh).values;
  data.input.assign(values.begin(), values.end());
  return data;
}

Check solve_and_check(
    HartreeData<float>& data, const std::function<void()>& spoil = [] {}) {
  Context cpu{"cpu"};
  data.poison();
  const auto job = solver_job(data, cpu, "auto", Scenario::warm);
  job.run();
  spoil();
  return job.check();
}

TEST(HartreeCheck, CatchesAFaultInAnyResult) {
  auto data = density_on({12, 10, 9});
  const auto clean = solve_and_check(data);
  EXPECT_TRUE(clean.right);
  EXPECT_GT(clean.error, 1e-9);

  auto& result = data.result;
  EXPECT_FALSE(solve_and_check(data, [&] { data.output.back() += 1e-4F; }).right);
  EXPECT_FALSE(solve_and_check(data, [&] { data.output[3] = std::nanf(""); }).right);
  EXPECT_FALSE(solve_and_check(data, [&] { result.energy *= 1.0001; }).right);
  EXPECT_FALSE(solve_and_check(data, [&] { result.charge *= 1.0001; }).right);
  EXPECT_FALSE(solve_and_check(data, [&] { result.stress.value()[0][2] += 1e-4; }).right);
  EXPECT_FALSE(solve_and_check(data, [&] { data.poison(); }).right);
}

TEST(HartreeCheck, PassesAConstantDensityWhosePotentialIsRoundingNoise) {
  auto data = density_on({7, 11, 13});
  std::ranges::fill(data.input, 0.3F);
  EXPECT_TRUE(solve_and_check(data).right);
}

TEST(SyntheticTurbulence, ReachesBothSidesOfEveryBranch) {
  const auto input = synthetic_turbulence(45, 10, 10, Closure::anisotropic);
  std::array<std::size_t, 3> counts{};
  for (std::size_t cell = 0; cell < input.density.size(); ++cell) {
    ASSERT_GE(input.horizontal_deformation[cell], 0);
    ASSERT_GE(input.vertical_deformation[cell], 0);
    // With columns 5 km apart, the floor is 6413 m^2/s and the squared mixing length 1e6 m^2.
    counts[0] += 1e6 * std::sqrt(double{input.horizontal_deformation[cell]}) < 6413;
    counts[1] += input.buoyancy[cell] < 0;
    counts[2] += input.buoyancy[cell] > input.vertical_deformation[cell] / 3;
  }
  for (const auto count : counts) {
    EXPECT_GT(count, input.density.size() / 10);
    EXPECT_LT(count, input.density.size() * 9 / 10);
  }
}

}  // namespace
}  // namespace crosskern::bench
