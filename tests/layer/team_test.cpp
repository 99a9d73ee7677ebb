#include "backends/seam/team.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <latch>
#include <set>

#include "tests/support/random.hpp"

namespace crosskern::test {
namespace {

using seam::Team;

constexpr std::chrono::microseconds patience{250};

TEST(Team, DoesEachTaskOnceWhetherItsHelpersAreAwakeOrNot) {
  Random random{1};
  for (const std::size_t size : {1U, 2U, 5U}) {
    Team team{{.size = size, .patience = patience}};
    for (int round = 0; round < 300; ++round) {
      std::vector<int> calls(random.integer(0, 70));
      team.run(calls.size(), [&](std::size_t index) { ++calls[index]; });
      ASSERT_EQ(std::count(calls.begin(), calls.end(), 1), calls.size());
      if (round % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
  }
}

TEST(Team, DoesNotWaitForHelpersThatHaveNoProcessor) {
  std::latch finished{1};
  Team team{{.size = 4, .patience = patience, .start = [&](std::size_t) { finished.wait(); }}};
  std::vector<int> calls(1000);
  team.run(calls.size(), [&](std::size_t index) { ++calls[index]; });
  finished.count_down();
  EXPECT_EQ(std::count(calls.begin(), calls.end(), 1), calls.size());
}

TEST(Team, DoesEachTaskOnceInARunThatOutlastsItsHelpersTurns) {
  Team team{{.size = 3, .patience = patience}};
  std::vector<int> calls(90);
  team.run(calls.size(), [&](std::size_t index) {
    std::this_thread::sleep_for(std::chrono::microseconds{500});
    ++calls[index];
  });
  EXPECT_EQ(std::count(calls.begin(), calls.end(), 1), calls.size());
}

TEST(Team, WakesEveryHelper) {
  constexpr std::size_t size = 4;
  Team team{{.size = size, .patience = patience}};
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
    std::latch all_at_work{size};
    std::vector<std::thread::id> workers(size);
    team.run(size, [&](std::size_t index) {
      workers[index] = std::this_thread::get_id();
      all_at_work.arrive_and_wait();
    });
    EXPECT_EQ(std::set(workers.begin(), workers.end()).size(), size);
  }
}

}  // namespace
}  // namespace crosskern::test
