#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>

#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

void take_and_release(Context& context, std::size_t bytes) {
  const Buffer<char> device{context, bytes};
  const PinnedBuffer<char> pinned{context, bytes};
  EXPECT_EQ(device.size(), bytes);
  EXPECT_EQ(pinned.size(), bytes);
}

/// The counters after the same requests for both kinds of memory.
Counters both(std::size_t allocations, std::size_t bytes) {
  return {.device_allocations = allocations,
          .pinned_allocations = allocations,
          .device_bytes = bytes,
          .pinned_bytes = bytes};
}

using Pool = DeviceTest;

TEST_P(Pool, ReusesABlockThatIsAtMostAnEighthTooLarge) {
  auto own = open();
  take_and_release(own, 9216);
  EXPECT_EQ(own.counters(), both(1, 9216));
  take_and_release(own, 9216);
  take_and_release(own, 8192);
  EXPECT_EQ(own.counters(), both(1, 9216));
  take_and_release(own, 7680);
  EXPECT_EQ(own.counters(), both(2, 9216 + 7680));
  take_and_release(own, 9217);
  EXPECT_EQ(own.counters(), both(3, 9216 + 7680 + 9728)) << "blocks are multiples of 512 bytes";
}

TEST_P(Pool, NeverLendsABlockTwice) {
  take_and_release(context(), 400);
  const auto first = to_device(context(), ramp(100, 1));
  const auto second = to_device(context(), ramp(100, 2));
  EXPECT_EQ(to_host(queue(), first), ramp(100, 1));
  EXPECT_EQ(to_host(queue(), second), ramp(100, 2));
}

TEST_P(Pool, IsSharedByCopiesOfAContextAndTrimmedOfIdleBlocksOnly) {
  auto own = open();
  auto copy = own;
  const auto kept = to_device(own, ramp(128));
  take_and_release(copy, 1U << 20U);
  EXPECT_EQ(own.counters().device_bytes, (1U << 20U) + 512);
  own.trim();
  EXPECT_EQ(copy.counters().device_bytes, 512U);
  EXPECT_EQ(copy.counters().pinned_bytes, 0U);
  EXPECT_EQ(to_host(copy.queue(), kept), ramp(128));
}

TEST_P(Pool, CanBeSwitchedOff) {
  auto own = open({.pooling = false});
  take_and_release(own, 4096);
  take_and_release(own, 4096);
  EXPECT_EQ(own.counters(), both(2, 0));
}

/// Releases a buffer that queued kernels still read, and lets `successor` spoil its block.
void check_release_in_use(Context& context, Queue& reader,
                          const std::function<Queue()>& successor) {
  constexpr std::size_t count = 1U << 18U;
  constexpr int rounds = 32;
  const auto kernel = Program{context, sample_source()}.kernel("accumulate");
  const auto spoiler = ramp(count, -1, 0);
  auto sum = to_device(context, ramp(count, 0, 0));
  {
    const auto term = to_device(context, ramp(count));
    for (int i = 0; i < rounds; ++i) accumulate(reader, kernel, sum.view(), term.view(), 1);
  }
  successor().upload(spoiler, Buffer<float>{context, count}.view());
  EXPECT_EQ(to_host(reader, sum), ramp(count, 0, rounds));
}

TEST_P(Pool, DoesNotLetANewOwnerSpoilQueuedWork) {
  for (const bool pooling : {true, false}) {
    auto own = open({.pooling = pooling});
    check_release_in_use(own, own.queue(), [&] { return own.queue(); });
    own.trim();
    check_release_in_use(own, own.queue(), [&] { return Queue{own}; });
    own.trim();
    Queue side{own};
    check_release_in_use(own, side, [&] { return own.queue(); });
  }
}

CROSSKERN_TEST_ON(Pool, devices());

/// Lets this process map only `spare_bytes` more, until destruction.
class AddressSpaceLimit {
 public:
  explicit AddressSpaceLimit(std::size_t spare_bytes) {
    std::size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    EXPECT_EQ(getrlimit(RLIMIT_AS, &before_), 0);
    const rlimit limit{pages * sysconf(_SC_PAGESIZE) + spare_bytes, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
  }
  AddressSpaceLimit(const AddressSpaceLimit&) = delete;
  AddressSpaceLimit& operator=(const AddressSpaceLimit&) = delete;
  ~AddressSpaceLimit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

// All backends share the pool, and only the host's memory can be made scarce for one process.
TEST(PoolUnderPressure, GivesUpIdleBlocksBeforeItFails) {
  constexpr std::size_t block = std::size_t{128} << 20U;
  Context cpu{"cpu"};
  EXPECT_EQ((Buffer<char>{cpu, block}.size()), block);
  const AddressSpaceLimit limit{block / 2};
  const Buffer<char> larger{cpu, block + 512};
  EXPECT_EQ(cpu.counters().device_bytes, larger.size());
  EXPECT_TRUE(throws<OutOfMemory>([&] { Buffer<char>{cpu, block}; }, {"cpu"}));
}

}  // namespace
}  // namespace crosskern::test
