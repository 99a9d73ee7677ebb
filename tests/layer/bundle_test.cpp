#include "runtime/transfer/bundle.hpp"

#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::test {
namespace {

using detail::Bundle;
using Floats = std::vector<float>;
using Bundles = DeviceTest;

/// Tiny; small, but several pieces together; and large enough for buffers of their own.
constexpr std::array<std::size_t, 3> sizes{21, 250'001, 300'007};

Floats stretch_of(const Floats& field, Bundle::Stretch stretch) {
  return {&field[stretch.first], &field[stretch.first] + stretch.count};
}

TEST_P(Bundles, BringEachFieldToItsOwnView) {
  for (const auto size : sizes) {
    Bundle bundle{context(), 4, size};
    const Bundle::Stretch stretch{3, size - 8};
    const auto first = ramp(size, 1);
    const auto pinned_values = ramp(size, 2);
    const auto last = ramp(size, 3, -1);
    PinnedBuffer<float> pinned{context(), size};
    std::copy(pinned_values.begin(), pinned_values.end(), pinned.begin());

    bundle.upload(std::array<std::span<const float>, 4>{first, pinned, {}, last}, stretch);
    for (const auto& [index, values] : {std::pair{0U, first}, {1U, pinned_values}, {3U, last}}) {
      EXPECT_TRUE(stretch_of(to_host(queue(), bundle.view(index)), stretch) ==
                  stretch_of(values, stretch))
          << "field " << index << " of " << size;
    }
  }
}

TEST_P(Bundles, ReturnTheStretchAloneWithOrWithoutAMerge) {
  const Bundle::Merge negate = [](std::size_t first, auto values, auto field) {
    std::transform(values.begin(), values.end(), &field[first], std::negate<>{});
  };
  for (const auto size : sizes) {
    Bundle bundle{context(), 4, size};
    for (std::size_t at = 0; at < 4; ++at) {
      queue().upload(ramp(size, static_cast<float>(at)), bundle.view(at));
    }
    for (const float sign : {1.F, -1.F}) {
      Floats second(size, 0.5F);
      PinnedBuffer<float> third{context(), size};
      std::fill(third.begin(), third.end(), 0.5F);
      Floats fourth(size, 0.5F);
      const std::array<std::span<float>, 4> fields{std::span<float>{}, second, third, fourth};
      bundle.download(fields, {1, size - 2}, sign < 0 ? negate : Bundle::Merge{});
      queue().finish();
      for (std::size_t at = 1; at < 4; ++at) {
        auto expected = ramp(size, sign * static_cast<float>(at), sign);
        expected.front() = expected.back() = 0.5F;
        EXPECT_TRUE(std::equal(expected.begin(), expected.end(), fields.at(at).begin()))
            << "field " << at << " of " << size << ", sign " << sign;
      }
    }
  }
}

TEST_P(Bundles, KeepSmallFieldsInOneBuffer) {
  auto own = open();
  Bundle bundle{own, 4, 1000};
  for (std::size_t at = 0; at < 4; ++at) EXPECT_EQ(bundle.view(at).size(), 1000U);
  EXPECT_EQ(own.counters().device_allocations, 1U);
}

CROSSKERN_TEST_ON(Bundles, devices());

}  // namespace
}  // namespace crosskern::test
