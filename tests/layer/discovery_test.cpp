#include <algorithm>
#include <set>

#include "crosskern/crosskern.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

TEST(Discovery, GivesEachBackendEitherDevicesOrAReason) {
  const auto found = discover();
  for (const std::string backend : {"cuda", "opencl", "cpu"}) {
    const auto is_it = [&](const auto& each) { return each.backend == backend; };
    EXPECT_NE(std::any_of(found.devices.begin(), found.devices.end(), is_it),
              std::any_of(found.unavailable.begin(), found.unavailable.end(), is_it))
        << backend;
  }
  for (const auto& missing : found.unavailable) {
    EXPECT_FALSE(missing.reason.empty());
    EXPECT_TRUE(throws<DeviceError>([&] { find_device(missing.backend); }, {missing.reason}));
    EXPECT_TRUE(throws<DeviceError>([&] { Context{missing.backend}; }, {missing.reason}));
  }
}

TEST(Discovery, GivesEachDeviceItsOwnId) {
  std::set<std::string> ids;
  for (const auto& device : discover().devices) {
    EXPECT_TRUE(ids.insert(device.id).second) << device.id;
    EXPECT_EQ(find_device(device.id).name, device.name);
  }
  EXPECT_TRUE(ids.contains("cpu"));
}

TEST(Selector, OfABackendPrefersAGpu) {
  for (const auto& device : discover().devices) {
    const auto best = find_device(device.backend);
    EXPECT_EQ(best.backend, device.backend);
    EXPECT_TRUE(device.type != DeviceType::gpu || best.type == DeviceType::gpu) << best;
  }
}

TEST(Selector, ByDefaultIsTheFirstGpuOrElseTheCpu) {
  const auto all = discover().devices;
  const auto gpu = std::find_if(all.begin(), all.end(),
                                [](const auto& device) { return device.type == DeviceType::gpu; });
  EXPECT_EQ(find_device("").id, gpu == all.end() ? "cpu" : gpu->id);
}

TEST(Selector, ThatNamesNoDeviceIsRefused) {
  for (const std::string selector : {"vulkan", "cpu:7", "cpux", ":0"}) {
    EXPECT_TRUE(throws<InputError>([&] { find_device(selector); }, {selector}));
  }
  const EnvironmentGuard variable{"CROSSKERN_DEVICE", "vulkan"};
  EXPECT_TRUE(throws<InputError>([] { Context{}; }, {"vulkan"}));
}

TEST(CpuBackend, TakesAThreadCount) {
  EXPECT_EQ((Context{"cpu", {.cpu_threads = 3}}.device().compute_units), 3U);
}

using Device = DeviceTest;

TEST_P(Device, DescribesItself) {
  const auto& info = context().device();
  EXPECT_EQ(info.id, device().id);
  EXPECT_TRUE(info.id.starts_with(info.backend));
  EXPECT_FALSE(info.name.empty());
  EXPECT_EQ(info.name.find('\0'), std::string::npos);
  EXPECT_FALSE(info.driver.empty());
  EXPECT_GT(info.max_buffer_bytes, 0U);
  EXPECT_GE(info.memory_bytes, info.max_buffer_bytes);
  EXPECT_GT(info.compute_units, 0U);
  EXPECT_GT(info.max_group_size, 0U);
}

TEST_P(Device, IsChosenByTheEnvironmentUnlessAnotherIsNamed) {
  const EnvironmentGuard variable{"CROSSKERN_DEVICE", device().id};
  EXPECT_EQ(find_device("").id, device().id);
  EXPECT_EQ(find_device("cpu").id, "cpu");
}

TEST_P(Device, IsNotChosenByABadIndex) {
  for (const auto* index : {":999", ":-1", ":", ":0x", ":18446744073709551616"}) {
    const auto selector = device().backend + index;
    EXPECT_TRUE(throws<InputError>([&] { find_device(selector); }, {selector}));
  }
}

TEST_P(Device, OpensWithItsOptionsAndNothingHeld) {
  const auto fresh = open({.math = Math::strict, .caching = Caching::memory, .pooling = false});
  EXPECT_EQ(fresh.options().math, Math::strict);
  EXPECT_EQ(fresh.options().caching, Caching::memory);
  EXPECT_FALSE(fresh.options().pooling);
  EXPECT_EQ(fresh.counters(), Counters{});
}

CROSSKERN_TEST_ON(Device, devices());

}  // namespace
}  // namespace crosskern::test
