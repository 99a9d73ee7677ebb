#include "compare/engine/memory.hpp"

#include <gmock/gmock.h>

#include "compare/engine/plan.hpp"
#include "tests/support/made_up_devices.hpp"

namespace crosskern::engine {
namespace {

using test::gibibyte;
using test::made_up_gpu;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Room, IsCountedOnceForBothApisOfOneCard) {
  const Variant large{.footprint = {.host = gibibyte, .device = 5 * gibibyte}};
  Row cuda{made_up_gpu("cuda:0", "a"), large};
  Row other_card{made_up_gpu("cuda:1", "b"), large};
  Row opencl{made_up_gpu("opencl:0", "a"), large};
  const std::vector rows{&cuda, &other_card, &opencl};
  EXPECT_THAT(batches_of(rows, Processes::one, 64 * gibibyte),
              ElementsAre(ElementsAre(&cuda, &other_card), ElementsAre(&opencl)));
  // Each process has the host's arrays again.
  EXPECT_EQ(batches_of(rows, Processes::one_for_each, 3 * gibibyte).size(), 3U);
}

TEST(Room, NamesTheLimitThatIsPassed) {
  const auto refusal = [](const DeviceInfo& info, Footprint need) {
    for (auto* bytes : {&need.host, &need.device, &need.largest, &need.own_host})
      *bytes *= gibibyte;
    return lack_of_room(need, info, 10 * gibibyte).value_or("fits");
  };
  const auto card = made_up_gpu("cuda:0", "a");
  EXPECT_EQ(refusal(card, {9, 8, 2}), "fits");
  EXPECT_THAT(refusal(card, {11, 1, 1}), HasSubstr("the host has 10 GiB free"));
  EXPECT_THAT(refusal(card, {1, 4, 3}), HasSubstr("largest buffer is 2 GiB"));
  EXPECT_EQ(refusal(card, {1, 9, 1}), "it needs 9 GiB, and the device has 8 GiB");
  EXPECT_THAT(refusal(card, {6, 1, 1, 6}), HasSubstr("6 GiB more, and the host has 4 GiB left"));
  EXPECT_EQ(refusal(test::made_up_processor("cpu"), {9, 8, 2}),
            "it needs 8 GiB, and the device has 1 GiB");
}

}  // namespace
}  // namespace crosskern::engine
