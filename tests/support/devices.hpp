#pragma once
// The devices under test.
//
// CROSSKERN_TEST_DEVICES=cuda:0,opencl:1,cpu limits them. A program that uses this header gains the
// suite GpuCoverage, which reports a skip for each API that has no GPU among them, or a failure
// under CROSSKERN_REQUIRE_GPU=1.

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

#include "crosskern/context.hpp"

namespace crosskern {

std::ostream& operator<<(std::ostream& out, const DeviceInfo& device);
std::ostream& operator<<(std::ostream& out, const Counters& counters);

}  // namespace crosskern

namespace crosskern::test {

const std::vector<DeviceInfo>& devices();

std::vector<DeviceInfo> devices_where(bool (*wanted)(const DeviceInfo&));

/// Those that compile kernel text: all but the CPU backend.
std::vector<DeviceInfo> compiling_devices();

std::vector<DeviceInfo> opencl_devices();

/// The OpenCL devices that are CPUs.
std::vector<DeviceInfo> opencl_processors();

/// A context with the default options that stays open until the tests end, since opening a GPU
/// takes tenths of a second. Leave its timing off.
Context& shared_context(const DeviceInfo& device);
void close_shared_contexts();

/// PoCL takes seconds over each new kernel, so some tests give it fewer.
inline bool is_pocl(const DeviceInfo& device) {
  return device.driver.starts_with("Portable Computing Language");
}

/// The id as part of a test's name: "cuda_0".
std::string label(const DeviceInfo& device);

/// The base of a suite that runs on several devices.
class DeviceTest : public testing::TestWithParam<DeviceInfo> {
 protected:
  static const DeviceInfo& device() { return GetParam(); }
  static Context& context() { return shared_context(device()); }
  static Queue& queue() { return context().queue(); }

  /// A context of the test's own, with empty pools and counters at zero.
  static Context open(const ContextOptions& options = {}) { return Context{device().id, options}; }
};

}  // namespace crosskern::test

/// Runs a DeviceTest on each device of `list`, which may be empty.
#define CROSSKERN_TEST_ON(Suite, list)                       \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite);      \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(list), \
                           [](const auto& each) { return crosskern::test::label(each.param); })
