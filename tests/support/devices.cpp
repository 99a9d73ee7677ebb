#include "tests/support/devices.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

#include "tests/support/environment.hpp"

namespace crosskern {

std::ostream& operator<<(std::ostream& out, const DeviceInfo& device) { return out << device.id; }

std::ostream& operator<<(std::ostream& out, const Counters& counters) {
  return out << counters.device_allocations << " device allocations (" << counters.device_bytes
             << " bytes held), " << counters.pinned_allocations << " pinned ("
             << counters.pinned_bytes << "), " << counters.compiles << " compiles, "
             << counters.binary_loads << " binary loads";
}

}  // namespace crosskern

namespace crosskern::test {
namespace {

Discovery select_devices() {
  const auto list = environment_variable("CROSSKERN_TEST_DEVICES").value_or("");
  if (list.empty()) return discover();
  Discovery chosen;
  std::istringstream selectors{list};
  for (std::string selector; std::getline(selectors, selector, ',');) {
    chosen.devices.push_back(find_device(selector));
  }
  return chosen;
}

const Discovery& selection() {
  static const Discovery instance = select_devices();
  return instance;
}

/// Closes the contexts before main() returns, while their drivers are still up.
class OpenContexts final : public testing::Environment {
 public:
  Context& get(const std::string& id) { return contexts_.try_emplace(id, id).first->second; }
  void TearDown() override { contexts_.clear(); }

 private:
  std::map<std::string, Context> contexts_;
};

void report_coverage(const std::string& backend) {
  if (std::any_of(devices().begin(), devices().end(), [&](const DeviceInfo& device) {
        return device.backend == backend && device.type == DeviceType::gpu;
      })) {
    return;
  }
  std::string message = "nothing is tested on a GPU through " + backend;
  for (const auto& missing : selection().unavailable) {
    if (missing.backend == backend) message += ": " + missing.reason;
  }
  ASSERT_NE(environment_variable("CROSSKERN_REQUIRE_GPU").value_or(""), "1") << message;
  GTEST_SKIP() << message;
}

TEST(GpuCoverage, Cuda) { report_coverage("cuda"); }
TEST(GpuCoverage, OpenCl) { report_coverage("opencl"); }

// GoogleTest owns it. NOLINTNEXTLINE(bugprone-throwing-static-initialization)
auto* const open_contexts =
    static_cast<OpenContexts*>(testing::AddGlobalTestEnvironment(new OpenContexts));

}  // namespace

const std::vector<DeviceInfo>& devices() { return selection().devices; }

std::vector<DeviceInfo> devices_where(bool (*wanted)(const DeviceInfo&)) {
  std::vector<DeviceInfo> found;
  std::ranges::copy_if(devices(), std::back_inserter(found), wanted);
  return found;
}

std::vector<DeviceInfo> compiling_devices() {
  return devices_where([](const DeviceInfo& device) { return device.dialect != Dialect::host; });
}

std::vector<DeviceInfo> opencl_devices() {
  return devices_where([](const DeviceInfo& device) { return device.backend == "opencl"; });
}

std::vector<DeviceInfo> opencl_processors() {
  return devices_where([](const DeviceInfo& device) {
    return device.backend == "opencl" && device.type == DeviceType::cpu;
  });
}

Context& shared_context(const DeviceInfo& device) { return open_contexts->get(device.id); }

void close_shared_contexts() { open_contexts->TearDown(); }

std::string label(const DeviceInfo& device) {
  auto name = device.id;
  std::replace(name.begin(), name.end(), ':', '_');
  return name;
}

}  // namespace crosskern::test
