#include "runtime/state.hpp"
#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

using Floats = std::vector<float>;
using Pinning = DeviceTest;
constexpr std::size_t count = 1U << 20U;

TEST_P(Pinning, LetsAnArrayCopyWithNoRing) {
  auto own = open();
  auto host = ramp(count);
  Buffer<float> buffer{own, count};
  const PinnedRange range{own, host};
  EXPECT_EQ(range.is_pinned(),
            device().backend == "cuda" || detail::Access::state(own)->device->has_own_memory());
  EXPECT_TRUE(host == ramp(count));

  own.queue().upload(host, buffer);
  own.queue().download(buffer, std::span{host}.first(count - 1), 1);
  EXPECT_TRUE(std::equal(host.begin(), host.end() - 1, ramp(count, 1).begin()));
  if (range.is_pinned()) {
    EXPECT_EQ(own.counters().pinned_allocations, 0U);
  }
}

TEST_P(Pinning, OfAPartLeavesEveryRangeFitToCopy) {
  const auto original = ramp(count);
  auto host = original;
  constexpr std::size_t first = 3001;
  constexpr std::size_t last = 5003;
  const PinnedRange range{context(), std::span{host}.subspan(first, last - first)};
  const PinnedRange neighbour{context(), std::span{host}.subspan(last, 5)};
  Buffer<float> buffer{context(), count};
  using Bounds = std::pair<std::size_t, std::size_t>;
  for (const auto& [begin, end] : std::initializer_list<Bounds>{{0, count},
                                                                {0, first},
                                                                {0, first + 1},
                                                                {first, last},
                                                                {first, last + 1},
                                                                {last - 1, count},
                                                                {first - 1, last + 9},
                                                                {last + 5, last + 6}}) {
    const auto part = std::span{host}.subspan(begin, end - begin);
    queue().upload(part, buffer);
    std::fill(part.begin(), part.end(), -1.F);
    queue().download(buffer, part);
    ASSERT_TRUE(host == original) << begin << " to " << end;
  }
}

TEST_P(Pinning, OfAPartKeepsItsDownloadAheadOfAnUploadOfTheWhole) {
  Floats host(count);
  const auto middle = std::span{host}.subspan(count / 4, count / 2);
  const PinnedRange range{context(), middle};
  const auto source = to_device(context(), ramp(count / 2, 1));
  Buffer<float> whole{context(), count};
  queue().upload(host, whole);

  queue().download_async(source, middle);
  queue().upload(host, whole);
  Floats back(count / 2);
  queue().download(whole, back, count / 4);
  EXPECT_TRUE(back == ramp(count / 2, 1));
}

TEST_P(Pinning, EndsAfterTheCopiesInFlight) {
  const auto buffer = to_device(context(), ramp(count));
  Floats host(count);
  auto range = PinnedRange{context(), host};
  const bool pins = range.is_pinned();
  queue().download_async(buffer, host);
  range = {};
  if (!pins) queue().finish();
  EXPECT_TRUE(host == ramp(count));
  EXPECT_EQ((PinnedRange{context(), host}.is_pinned()), pins);
}

TEST_P(Pinning, TakesAnEmptyArrayButNoneTwice) {
  Floats host;
  EXPECT_FALSE((PinnedRange{context(), host}.is_pinned()));
  host.resize(count);
  if (const PinnedRange range{context(), host}; range.is_pinned()) {
    EXPECT_TRUE(throws<InputError>([&] { PinnedRange{context(), host}; }, {"pinned already"}));
  }
}

CROSSKERN_TEST_ON(Pinning, devices());

}  // namespace
}  // namespace crosskern::test
