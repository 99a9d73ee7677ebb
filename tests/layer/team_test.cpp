#include "runtime/transfer/team.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <latch>
#include <set>

#include "tests/support/random.hpp"

namespace crosskern::test {
namespace {

using detail::Team;

TEST(Team, DoesEachTaskOnceWhetherItsHelpersAreAwakeOrNot) {
  Random random{1};
  for (const std::size_t size : {1U, 2U, 5U}) {
    Team team{size};
    for (int round = 0; round < 300; ++round) {
      std::vector<int> calls(random.integer(0, 70));
      team.run(calls.size(), [&](std::size_t index) { ++calls[index]; });
      ASSERT_EQ(std::count(calls.begin(), calls.end(), 1), calls.size());
      if (round % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
  }
}

TEST(Team, WakesEveryHelper) {
  constexpr std::size_t size = 4;
  Team team{size};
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
