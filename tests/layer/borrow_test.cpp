// Another of our own objects plays the host program, and lends its native handles.

#include <limits>

#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/parts.hpp"

namespace crosskern::test {
namespace {

using Borrowed = DeviceTest;

TEST_P(Borrowed, BufferIsTheLendersMemory) {
  const auto lender = to_device(context(), ramp(6));
  const auto allocations = context().counters().device_allocations;
  {
    const auto view = BufferView<float>::borrow(context(), lender.native(), 4);
    EXPECT_EQ(view.size(), 4U);
    EXPECT_EQ(view.native(), lender.native());
    accumulate(queue(), Program{context(), sample_source()}.kernel("accumulate"), view, view, 1);
    EXPECT_TRUE(throws<InputError>([&] { queue().upload(ramp(5), view); }));
  }
  EXPECT_EQ(to_host(queue(), lender), (std::vector<float>{0, 2, 4, 6, 4, 5}));
  EXPECT_EQ(context().counters().device_allocations, allocations);
}

TEST_P(Borrowed, BufferMustExistUnlessItIsEmpty) {
  const Buffer<float> lender{context(), 4};
  constexpr auto wraps_round = std::numeric_limits<std::size_t>::max() / sizeof(float) + 2;
  EXPECT_TRUE(throws<InputError>([&] { BufferView<float>::borrow(context(), nullptr, 1); }));
  EXPECT_TRUE(throws<InputError>(
      [&] { BufferView<float>::borrow(context(), lender.native(), wraps_round); }));
  EXPECT_EQ(BufferView<float>::borrow(context(), nullptr, 0).size(), 0U);
}

TEST_P(Borrowed, PartsThatOverlapAreNotCopied) {
  constexpr auto page = Parts::page;
  auto whole = to_device(context(), ramp(3 * page));
  Parts parts{context(), whole};
  const auto refused = [&](BufferView<float> from, BufferView<float> to) {
    return throws<InputError>([&] { queue().copy(from, to); }, {"overlap"});
  };
  const auto middle = parts.at(page, page + 1);
  EXPECT_TRUE(refused(parts.head(page + 1), middle));
  EXPECT_TRUE(refused(middle, whole.view()));
  EXPECT_EQ(to_host(queue(), whole), ramp(3 * page));
}

TEST_P(Borrowed, PartsThatOnlyMeetAreCopied) {
  constexpr auto page = Parts::page;
  auto whole = to_device(context(), ramp(3 * page));
  Parts parts{context(), whole};
  queue().copy(parts.at(page, page), parts.at(2 * page, page));
  queue().copy(parts.at(page, page), whole);  // Only the target's start is written.
  EXPECT_EQ(to_host(queue(), parts.at(0, page)), ramp(page, page));
  EXPECT_EQ(to_host(queue(), parts.at(2 * page, page)), ramp(page, page));
}

TEST_P(Borrowed, QueueIsTheLendersQueueAndLeavesItOpen) {
  constexpr std::size_t count = 1U << 18U;
  const auto kernel = Program{context(), sample_source()}.kernel("accumulate");
  auto sum = to_device(context(), ramp(count));
  Queue lender{context()};
  {
    auto borrowed = Queue::borrow(context(), lender.native());
    EXPECT_EQ(borrowed.native(), lender.native());
    accumulate(lender, kernel, sum.view(), sum.view(), 1);
    accumulate(borrowed, kernel, sum.view(), sum.view(), 2);
    EXPECT_EQ(to_host(borrowed, sum), ramp(count, 0, 6));
  }
  accumulate(lender, kernel, sum.view(), sum.view(), 1);
  EXPECT_EQ(to_host(lender, sum), ramp(count, 0, 12));
}

CROSSKERN_TEST_ON(Borrowed, devices());

using BorrowedFromADriver = DeviceTest;

TEST_P(BorrowedFromADriver, BufferMustBeLongEnough) {
  const Buffer<float> lender{context(), 4};
  EXPECT_TRUE(throws<InputError>(
      [&] { BufferView<float>::borrow(context(), lender.native(), 1U << 28U); }, {"holds"}));
}

TEST_P(BorrowedFromADriver, ContextWorksOnTheLendersQueueAndBuffers) {
  const auto lender = to_device(context(), ramp(100));
  {
    auto guest = Context::borrow(device().backend, queue().native(), {.timing = Timing::device});
    EXPECT_EQ(guest.device().id, device().id);
    EXPECT_EQ(guest.queue().native(), queue().native());
    const auto kernel = Program{guest, sample_source()}.kernel("accumulate");
    const auto term = to_device(guest, ramp(100, 1, 0));
    const auto view = BufferView<float>::borrow(guest, lender.native(), lender.size());
    accumulate(guest.queue(), kernel, view, term.view(), 5);
    EXPECT_GT(guest.phases().device[Phase::execute].count(), 0);
    EXPECT_TRUE(throws<InputError>([&] { to_host(guest.queue(), lender); }, {"context"}));
  }
  EXPECT_EQ(to_host(queue(), lender), ramp(100, 5));
}

TEST_P(BorrowedFromADriver, ContextNeedsAKnownBackend) {
  EXPECT_TRUE(throws<InputError>([&] { Context::borrow("vulkan", queue().native()); }, {"vulkan"}));
}

// Two contexts on one CUDA device share its primary context; two on an OpenCL device share nothing.
TEST_P(BorrowedFromADriver, HandlesOfASecondContextServeOnlyWhereTheDriverSharesThem) {
  auto other = open();
  const auto lender = to_device(other, ramp(4));
  const auto take_buffer = [&] { return BufferView<float>::borrow(context(), lender.native(), 4); };
  const auto take_queue = [&] { return Queue::borrow(context(), other.queue().native()); };
  if (device().dialect == Dialect::cuda) {
    auto borrowed = take_queue();
    EXPECT_EQ(to_host(borrowed, take_buffer()), ramp(4));
  } else {
    EXPECT_TRUE(throws<InputError>(take_buffer, {"another"}));
    EXPECT_TRUE(throws<InputError>(take_queue, {"another"}));
  }
}

CROSSKERN_TEST_ON(BorrowedFromADriver, compiling_devices());

}  // namespace
}  // namespace crosskern::test
