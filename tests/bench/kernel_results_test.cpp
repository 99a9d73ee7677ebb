// What `crosskern kernel` does with its measurements.
#include <gmock/gmock.h>

#include "bench/kernel/energy_message.hpp"
#include "bench/kernel/ranking.hpp"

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
