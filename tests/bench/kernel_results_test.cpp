// What `crosskern kernel` does with its measurements.
#include <gmock/gmock.h>

#include "bench/kernel/energy_message.hpp"
#include "compare/results/ranking.hpp"
#include "bench/kernel/tolerance.hpp"

namespace crosskern::user {
namespace {

using testing::ElementsAre;

TEST(Ranking, NamesTheBestOfEachSizeAndDeviceAndItsCloseRivals) {
  std::vector<bench::Record> rows;
  const auto add = [&](const char* device, std::size_t size, const char* setting, double ms) {
    auto& row = rows.emplace_back(bench::Record{
        "kernel", "resident", device, device, {{"size", std::vector{size}}, {"setting", setting}}});
    row.outcome = ms > 0 ? bench::Outcome::ok : bench::Outcome::error;
    row.samples_ms.assign(8, {ms});
    row.wall_ms.value = ms;
  };
  add("cuda:0", 1, "a", 2), add("cuda:0", 1, "b", 1), add("cuda:0", 1, "c", 1.01),
      add("cuda:0", 1, "d", 0);
  add("opencl:1", 1, "a", 3), add("opencl:1", 1, "b", 4), add("cuda:0", 2, "a", 9);
  const auto best = best_of(rows);
  ASSERT_EQ(best.size(), 3U);
  EXPECT_EQ(best[0].record, &rows[1]);
  EXPECT_THAT(best[0].close, ElementsAre("c"));
  EXPECT_EQ(best[1].record, &rows[4]);
  EXPECT_EQ(best[2].record, &rows[6]);
}

template <class T>
bool passes(const std::vector<T>& found, const std::vector<T>& expected, double tolerance = 1e-5,
            const Sensitivity& sensitivity = {}, std::optional<double> typical = {}) {
  const ArgumentSpec argument{.name = "y",
                              .origin = {},
                              .type = std::is_integral_v<T> ? Element::int32 : Element::float32,
                              .expected = Content{},
                              .tolerance = tolerance,
                              .typical = typical};
  return !judge(argument, std::as_bytes(std::span{found}), std::as_bytes(std::span{expected}),
                [&]() -> const Sensitivity& { return sensitivity; })
              .mismatch;
}

TEST(Tolerance, IsOfAnElementAndTheMedianAndNeverAboveTheLargest) {
  EXPECT_TRUE(passes<float>({1e6F, 1, 1, 9e-6F, 1}, {1e6F, 1, 1, 0, 1}));
  EXPECT_FALSE(passes<float>({1e6F, 1, 1, 2e-5F, 1}, {1e6F, 1, 1, 0, 1}));
  EXPECT_TRUE(passes<float>({1e6F + 5, 1, 1}, {1e6F, 1, 1}));
  EXPECT_FALSE(passes<float>({1.000015F, 1, 1}, {1, 1, 1}));
  EXPECT_FALSE(passes<float>({NAN, 1}, {1, 1}));
  EXPECT_FALSE(passes<float>({INFINITY, 1, 2}, {INFINITY, 1, 1}));
  EXPECT_FALSE(passes<float>({1, 1}, {INFINITY, 1}));
}

TEST(Tolerance, OfASparseOutputFollowsItsValuesUnlessTheZerosAreMissed) {
  EXPECT_TRUE(passes<float>({0, 0, 0, 0, 0, 1e-7F, 1, 2}, {0, 0, 0, 0, 0, 0, 1, 2}));
  EXPECT_FALSE(passes<float>({1, 1, 1, 1e30F}, {0, 0, 0, 1e30F}));
  EXPECT_FALSE(passes<float>({0, 0, 0, 0, 1e30F}, {0, 0, 0, 1, 1e30F}));
  EXPECT_FALSE(passes<float>({0, 1e-20F}, {0, 0}));
  EXPECT_TRUE(passes<float>({0, 1e-20F}, {0, 0}, 1e-5, {}, 1));
}

TEST(Tolerance, AllowsForRoundingWhereTermsCancel) {
  const std::vector<float> expected{1e-6F, 1e-6F, 1};
  EXPECT_FALSE(passes<float>({1.1e-6F, 1e-6F, 1}, expected));
  EXPECT_TRUE(passes<float>({1.1e-6F, 1e-6F, 1}, expected, 1e-5, {1, 1, 1}));
  EXPECT_FALSE(passes<float>({1e-3F, 1e-6F, 1}, expected, 1e-5, {1e9, 1, 1}));
}

TEST(Tolerance, OfIntegersIsNoneOrAtLeastOne) {
  EXPECT_FALSE(passes<int>({1, 1'000'000'001}, {1, 1'000'000'000}, 0));
  EXPECT_TRUE(passes<int>({2, 1, 255}, {1, 1, 255}, 0.005));
  EXPECT_FALSE(passes<int>({0, 0, 1'000'000}, {5, 5, 1'000'000}, 0.005));
}

TEST(EnergyMessage, KeepsWhatIsSetAndWhatIsNot) {
  const auto energy = decode_energy(encode(bench::Energy{.meter = "m",
                                                         .joules = 2,
                                                         .period = Milliseconds{3},
                                                         .throttling = {"heat"},
                                                         .calls = 4,
                                                         .host_estimate = true}));
  EXPECT_EQ(std::tie(energy.meter, energy.joules, energy.period, energy.calls),
            std::tuple("m", 2.0, Milliseconds{3}, 4U));
  EXPECT_THAT(energy.throttling, ElementsAre("heat"));
  EXPECT_TRUE(energy.host_estimate && !energy.peak_watts && !energy.call);
}

}  // namespace
}  // namespace crosskern::user
