#include "compare/engine/load.hpp"

#include <gtest/gtest.h>

namespace crosskern::engine {
namespace {

TEST(OtherLoad, LeavesOurOwnTimeOut) {
  const ProcessorTime before{.all = 1000, .busy = 400, .ours = 1};
  EXPECT_EQ(other_load(before, {.all = 1020, .busy = 415, .ours = 11}), 0.25);
  EXPECT_EQ(other_load(before, {.all = 1020, .busy = 420, .ours = 21.5}), 0);
}

TEST(OtherLoad, IsUnknownWhereTheKernelCountsNothing) {
  EXPECT_EQ(other_load({}, {.ours = 30}), std::nullopt);
}

}  // namespace
}  // namespace crosskern::engine
