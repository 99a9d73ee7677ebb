#include <algorithm>
#include <array>
#include <limits>

#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random.hpp"

namespace crosskern::test {
namespace {

using Floats = std::vector<float>;
using Transfer = DeviceTest;

TEST_P(Transfer, KeepsEveryByteAtAnySize) {
  Random random{1};
  for (const std::size_t size : {1U, 3U, 511U, 513U, 65537U, (5U << 20U) + 7}) {
    std::vector<std::uint8_t> bytes(size);
    for (auto& byte : bytes) byte = static_cast<std::uint8_t>(random.integer(0, 255));
    Buffer<std::uint8_t> twin{context(), size};
    queue().copy(to_device(context(), bytes), twin);
    EXPECT_TRUE(to_host(queue(), twin) == bytes) << size << " bytes";
  }
}

TEST_P(Transfer, CountsOffsetsInElements) {
  auto buffer = to_device(context(), ramp(6));
  queue().upload(std::array{-1.F, -2.F}, buffer, 3);
  EXPECT_EQ(to_host(queue(), buffer), (Floats{0, 1, 2, -1, -2, 5}));

  Floats tail(5, 9);
  queue().download(buffer, std::span{tail}.subspan(1, 2), 4);
  EXPECT_EQ(tail, (Floats{9, -2, 5, 9, 9}));
}

TEST_P(Transfer, LetsTheHostChangeItsArrayAfterAnUpload) {
  constexpr std::size_t count = 1U << 20U;
  PinnedBuffer<float> host{context(), count};
  Buffer<float> buffer{context(), count};
  std::fill(host.begin(), host.end(), 1.F);
  queue().upload(host, buffer);
  host[count - 1] = 2;
  EXPECT_TRUE(to_host(queue(), buffer) == Floats(count, 1));
}

TEST_P(Transfer, CopiesToTheStartOfALongerBuffer) {
  auto target = to_device(context(), ramp(5));
  queue().copy(to_device(context(), ramp(2, 7)), target);
  EXPECT_EQ(to_host(queue(), target), (Floats{7, 8, 2, 3, 4}));
}

TEST_P(Transfer, CopiesABufferOntoItself) {
  auto buffer = to_device(context(), ramp(5));
  queue().copy(buffer, buffer);
  EXPECT_EQ(to_host(queue(), buffer), ramp(5));
}

TEST_P(Transfer, RefusesARangeThatDoesNotFitAndWritesNothing) {
  constexpr auto most = std::numeric_limits<std::size_t>::max();
  auto buffer = to_device(context(), ramp(8));
  Floats host(4, -1);
  // The last two wrap round when added to the count, or when turned into bytes.
  for (const auto offset : std::array<std::size_t, 5>{5, 8, 9, most - 1, most / 4 + 1}) {
    SCOPED_TRACE(offset);
    EXPECT_TRUE(throws<InputError>([&] { queue().upload(host, buffer, offset); }));
    EXPECT_TRUE(throws<InputError>([&] { queue().upload_async(host, buffer, offset); }));
    EXPECT_TRUE(throws<InputError>([&] { queue().download(buffer, host, offset); }));
    EXPECT_TRUE(throws<InputError>([&] { queue().download_async(buffer, host, offset); }));
  }
  EXPECT_TRUE(throws<InputError>([&] { queue().upload(ramp(9, 1), buffer); }));
  EXPECT_TRUE(throws<InputError>([&] { queue().upload(host, BufferView<float>{}); }));
  EXPECT_TRUE(throws<InputError>([&] { queue().copy(to_device(context(), ramp(9, 1)), buffer); }));
  EXPECT_NO_THROW(queue().upload(Floats{}, buffer, 8));
  EXPECT_EQ(to_host(queue(), buffer), ramp(8));
  EXPECT_EQ(host, Floats(4, -1));
}

TEST_P(Transfer, RefusesABufferOfAnotherContext) {
  auto other = open();
  Buffer<float> foreign{other, 4};
  Buffer<float> own{context(), 4};
  Floats host(4);
  EXPECT_TRUE(throws<InputError>([&] { queue().upload(host, foreign); }, {"context"}));
  EXPECT_TRUE(throws<InputError>([&] { queue().download(foreign, host); }, {"context"}));
  EXPECT_TRUE(throws<InputError>([&] { queue().copy(foreign, own); }, {"context"}));
  EXPECT_TRUE(throws<InputError>([&] { queue().copy(own, foreign); }, {"context"}));
}

CROSSKERN_TEST_ON(Transfer, devices());

}  // namespace
}  // namespace crosskern::test
