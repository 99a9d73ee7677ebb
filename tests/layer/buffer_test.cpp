#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

static_assert(!std::is_copy_constructible_v<Buffer<float>>);
static_assert(!std::is_copy_constructible_v<PinnedBuffer<float>>);
static_assert(std::is_nothrow_move_constructible_v<Buffer<float>>);
static_assert(!std::is_convertible_v<BufferView<const float>, BufferView<float>>);

constexpr auto most = std::numeric_limits<std::size_t>::max();

using Buffers = DeviceTest;

TEST_P(Buffers, MayBeEmpty) {
  const auto before = context().counters();
  Buffer<float> empty{context(), 0};
  Buffer<float> unset;
  const PinnedBuffer<float> pinned{context(), 0};
  EXPECT_EQ(empty.size(), 0U);
  EXPECT_EQ(unset.size(), 0U);
  EXPECT_EQ(pinned.begin(), pinned.end());
  EXPECT_EQ(context().counters(), before);

  queue().upload(pinned, empty);
  queue().upload(pinned, unset);
  queue().copy(empty, unset);
  EXPECT_TRUE(to_host(queue(), empty).empty());
  EXPECT_TRUE(to_host(queue(), unset).empty());
}

TEST_P(Buffers, MoveWithTheirContent) {
  auto first = to_device(context(), ramp(100));
  auto* const handle = first.native();
  Buffer<float> second{std::move(first)};
  EXPECT_EQ(first.size(), 0U);  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  Buffer<float> third{context(), 7};
  third = std::move(second);
  EXPECT_EQ(third.native(), handle);
  EXPECT_EQ(to_host(queue(), third), ramp(100));
}

TEST_P(Buffers, InPinnedMemoryAreHostArrays) {
  const auto values = ramp(1000, 5);
  PinnedBuffer<float> source{context(), values.size()};
  std::copy(values.begin(), values.end(), source.begin());
  const auto moved = std::move(source);
  EXPECT_EQ(moved.size(), values.size());
  EXPECT_EQ(moved[999], 1004);

  Buffer<float> buffer{context(), values.size()};
  PinnedBuffer<float> back{context(), values.size()};
  queue().upload_async(moved, buffer);
  queue().download_async(buffer, back);
  queue().finish();
  EXPECT_EQ(std::vector<float>(back.begin(), back.end()), values);
}

TEST_P(Buffers, RefuseACountWhoseBytesOverflow) {
  for (const auto count : {most, most / sizeof(double) + 2, most / sizeof(double)}) {
    EXPECT_TRUE(throws<OutOfMemory>([&] { Buffer<double>{context(), count}; })) << count;
    EXPECT_TRUE(throws<OutOfMemory>([&] { PinnedBuffer<double>{context(), count}; })) << count;
  }
  EXPECT_TRUE(throws<OutOfMemory>([&] { Buffer<char>{context(), most}; }));
}

TEST_P(Buffers, BeyondTheDeviceAreRefusedAndHarmNothing) {
  // Beyond the address space, so that no overcommitting host grants it.
  constexpr std::size_t bytes = std::size_t{1} << 58U;
  const auto kept = to_device(context(), ramp(100));
  EXPECT_TRUE(throws<OutOfMemory>([&] { Buffer<char>{context(), bytes}; }, {device().id}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { PinnedBuffer<char>{context(), bytes}; }, {device().id}));
  EXPECT_EQ(to_host(queue(), kept), ramp(100));
  EXPECT_EQ(to_host(queue(), to_device(context(), ramp(5000))), ramp(5000));
}

TEST_P(Buffers, AndAllElseOutliveTheirContext) {
  std::optional<Context> own = open();
  Buffer<float> sum = to_device(*own, ramp(100));
  PinnedBuffer<float> pinned{*own, 100};
  const auto kernel = Program{*own, sample_source()}.kernel("accumulate");
  std::optional<Queue> side{std::in_place, *own};
  own.reset();

  accumulate(*side, kernel, sum.view(), sum.view(), 2);
  side->download_async(sum, pinned);
  const auto event = side->record();
  side.reset();
  event.wait();
  EXPECT_EQ(std::vector<float>(pinned.begin(), pinned.end()), ramp(100, 0, 3));
}

CROSSKERN_TEST_ON(Buffers, devices());

}  // namespace
}  // namespace crosskern::test
