#include <future>
#include <set>

#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

// Enough work that a missing wait shows, and little enough that the sums stay exact.
constexpr std::size_t count = 1U << 18U;
constexpr int rounds = 16;

class Queues : public DeviceTest {
 protected:
  void add_rounds(Queue& target) {
    for (int i = 0; i < rounds; ++i) accumulate(target, kernel, sum.view(), term.view(), 1);
  }

  Kernel kernel = Program{context(), sample_source()}.kernel("accumulate");
  Buffer<float> sum = to_device(context(), ramp(count, 0, 0));
  Buffer<float> term = to_device(context(), ramp(count));
};

TEST_P(Queues, RunCommandsInOrder) {
  const auto ones = ramp(count, 1, 0);
  std::vector<float> midway(count);
  add_rounds(queue());
  queue().download_async(sum, midway);
  queue().upload_async(ones, term);
  add_rounds(queue());
  EXPECT_EQ(to_host(queue(), sum), ramp(count, rounds, rounds));
  EXPECT_EQ(midway, ramp(count, 0, rounds));
}

TEST_P(Queues, MarkTheirWorkWithEvents) {
  PinnedBuffer<float> host{context(), count};
  host[count - 1] = -1;
  add_rounds(queue());
  queue().download_async(sum, host);
  const auto event = queue().record();
  event.wait();
  EXPECT_EQ(host[count - 1], (count - 1) * rounds);
  EXPECT_TRUE(event.done());
}

TEST_P(Queues, TakeADefaultEventAsPast) {
  const Event event;
  EXPECT_TRUE(event.done());
  event.wait();
  queue().wait_for(event);
  EXPECT_EQ(to_host(queue(), term), ramp(count));
}

TEST_P(Queues, WaitForOneAnother) {
  Queue first{context()};
  Queue second{context()};
  Buffer<float> snapshot{context(), count};
  add_rounds(first);
  second.wait_for(first.record());
  second.copy(sum, snapshot);
  add_rounds(second);
  queue().wait_for(second.record());
  EXPECT_EQ(to_host(queue(), sum), ramp(count, 0, 2 * rounds));
  EXPECT_EQ(to_host(queue(), snapshot), ramp(count, 0, rounds));
}

TEST_P(Queues, RefuseAnEventOfAnotherContext) {
  const auto event = open().queue().record();
  EXPECT_TRUE(throws<InputError>([&] { queue().wait_for(event); }, {"context"}));
}

TEST_P(Queues, AreSharedByCopiesOfWhichTheLastWaits) {
  PinnedBuffer<float> host{context(), count};
  host[count - 1] = -1;
  {
    Queue side{context()};
    Queue copy = side;
    EXPECT_EQ(copy.native(), side.native());
    add_rounds(side);
    copy.download_async(sum, host);
  }
  EXPECT_EQ(host[count - 1], (count - 1) * rounds);
}

TEST_P(Queues, HaveTheirOwnNativeHandles) {
  const Queue side{context()};
  const std::set<void*> handles{nullptr, queue().native(), side.native()};
  EXPECT_EQ(handles.size(), device().dialect == Dialect::host ? 1U : 3U);
}

CROSSKERN_TEST_ON(Queues, devices());

using Threads = DeviceTest;

TEST_P(Threads, WorkSideBySideInSeparateContexts) {
  const auto work = [](float factor) {
    auto own = open();
    auto sum = to_device(own, ramp(1000));
    const auto kernel = Program{own, sample_source()}.kernel("accumulate");
    accumulate(own.queue(), kernel, sum.view(), sum.view(), factor);
    return to_host(own.queue(), sum);
  };
  auto first = std::async(std::launch::async, work, 1.F);
  auto second = std::async(std::launch::async, work, 2.F);
  EXPECT_EQ(first.get(), ramp(1000, 0, 2));
  EXPECT_EQ(second.get(), ramp(1000, 0, 3));
}

TEST_P(Threads, TakeTurnsWithOneContext) {
  const auto buffer =
      std::async(std::launch::async, [] { return to_device(context(), ramp(1000)); }).get();
  EXPECT_EQ(to_host(queue(), buffer), ramp(1000));
}

CROSSKERN_TEST_ON(Threads, devices());

}  // namespace
}  // namespace crosskern::test
