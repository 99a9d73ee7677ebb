#include "compare/results/fit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "tests/results/made_up.hpp"
#include "tests/support/random.hpp"

namespace crosskern::report {
namespace {

/// 8 us and 50 GB/s, whose product is 400 kB.
double link_ms(double bytes) { return 0.008 + bytes / 50e6; }

std::vector<Point> sweep(const std::function<double(double)>& ms) {
  std::vector<Point> points;
  for (int power = 1; power <= 15; ++power) {
    const double bytes = std::pow(4, power);
    points.push_back({bytes, ms(bytes)});
  }
  return points;
}

TEST(Fit, RecoversAnExactLine) {
  const auto line = fit_line(sweep(link_ms)).value();
  EXPECT_NEAR(line.latency_ms, 0.008, 1e-12);
  EXPECT_NEAR(line.gb_s, 50, 1e-9);
  EXPECT_NEAR(line.half_peak_bytes / link_ms(line.half_peak_bytes) / 1e6, 25, 1e-9);
  EXPECT_LT(line.error, 1e-12);
}

// In plain least squares, the noise of the largest size alone is a hundred times the latency.
TEST(Fit, FindsBothEndsUnderNoiseAndReportsThatNoise) {
  test::Random random{3};
  for (int trial = 0; trial < 100; ++trial) {
    const auto noisy = [&](double bytes) { return link_ms(bytes) * random.real(0.95, 1.05); };
    const auto line = fit_line(sweep(noisy)).value();
    EXPECT_NEAR(line.latency_ms / 0.008, 1, 0.05);
    EXPECT_NEAR(line.gb_s / 50, 1, 0.05);
    EXPECT_NEAR(line.error, 0.05 / std::sqrt(3), 0.015);
  }
}

TEST(Fit, OwnsUpToTimesThatAreNoLine) {
  const auto leaves_the_cache = [](double bytes) { return link_ms(bytes * (bytes > 1e7 ? 4 : 1)); };
  EXPECT_GT(fit_line(sweep(leaves_the_cache)).value().error, 0.2);
}

TEST(Fit, GivesNothingThatThePointsDoNotSupport) {
  EXPECT_FALSE(fit_line({}));
  EXPECT_FALSE(fit_line({{4, 1}, {8, 2}}));
  EXPECT_FALSE(fit_line({{4, 3}, {8, 2}, {16, 1}}));
  EXPECT_FALSE(fit_line({{100, 1}, {200, 3}, {300, 5}}));
  EXPECT_FALSE(fit_line({{4, 1}, {4, 1}, {4, 1}}));
}

TEST(Fit, KeepsWaysApartAndGivesTheHalfPeakAsASize) {
  std::vector<Record> records;
  const auto add = [&](const char* scenario, std::size_t size, std::size_t bytes) {
    records.push_back({.experiment = "transfer",
                       .scenario = scenario,
                       .device = "cuda:0",
                       .contender = "cuda:0 pinned",
                       .parameters = {{"variant", "pinned"}, {"size", size}},
                       .bytes = bytes,
                       .wall_ms = {link_ms(static_cast<double>(bytes))}});
  };
  for (const std::size_t size : {4, 4096, 1 << 20, 1 << 28}) {
    add("up", size, size);
    add("both", size, 2 * size);
  }
  add("up", 64, 64);
  records.back().outcome = Outcome::wrong;
  records.back().wall_ms = {};

  const auto fits = fit_transfers(rows_in(records));
  ASSERT_EQ(fits.size(), 2);
  EXPECT_NEAR(fits[0].line.half_peak_bytes, 400e3, 1);
  EXPECT_EQ(fits[1].scenario, "both");
  EXPECT_NEAR(fits[1].line.half_peak_bytes, 200e3, 1);
}

}  // namespace
}  // namespace crosskern::report
