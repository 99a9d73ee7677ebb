// On a made-up sysfs tree.
#include "bench/micro/topology.hpp"

#include <gmock/gmock.h>

#include "bench/micro/one_way.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace crosskern::micro {
namespace {

using test::throws;

/// As in the real one, the device's folder is a link to a folder under that of its port.
class Sysfs {
 public:
  explicit Sysfs(const std::string& address = "0000:3b:00.0") {
    device.pci_address = address;
    std::filesystem::create_directories(root / "devices/port/card");
    std::filesystem::create_directories(root / "bus/pci/devices");
    std::filesystem::create_directory_symlink(root / "devices/port/card",
                                              root / "bus/pci/devices" / address);
  }

  void write(const std::string& name, const std::string& line) const {
    const auto file = root / "devices" / name;
    std::filesystem::create_directories(file.parent_path());
    test::write_file(file, line + "\n");
  }
  [[nodiscard]] std::optional<double> link() const { return link_gb_s(device, root.path()); }
  [[nodiscard]] Nodes nodes() const { return memory_nodes(device, root.path()); }

  test::TemporaryFolder root;
  DeviceInfo device;
};

// The figures are the PCI-SIG's for 16 lanes of PCIe 5, and for 8 of PCIe 3 and of PCIe 2.
TEST(Topology, TakesTheSlowerEndOfALink) {
  const Sysfs sysfs;
  EXPECT_FALSE(sysfs.link());
  sysfs.write("port/card/max_link_speed", "32.0 GT/s PCIe");
  sysfs.write("port/card/max_link_width", "16");
  EXPECT_NEAR(sysfs.link().value(), 63.015, 0.001);
  sysfs.write("port/max_link_speed", "8.0 GT/s PCIe");
  sysfs.write("port/max_link_width", "8");
  EXPECT_NEAR(sysfs.link().value(), 7.877, 0.001);
  sysfs.write("port/max_link_speed", "5.0 GT/s PCIe");
  EXPECT_NEAR(sysfs.link().value(), 4, 0.001);
  sysfs.write("port/card/max_link_speed", "Unknown");
  EXPECT_FALSE(sysfs.link());
}

TEST(Topology, FlagsARateThatTheLinkCannotCarry) {
  const Sysfs sysfs;
  const auto warning = [&](const char* scenario, double gb_s) {
    Record record{.experiment = "transfer", .scenario = scenario, .device = {}, .contender = {}};
    record.gb_s = gb_s;
    warn_if_above_link(record, sysfs.device, sysfs.root.path());
    return record.warning;
  };
  EXPECT_EQ(warning("up", 1000), "");
  sysfs.write("port/card/max_link_speed", "32.0 GT/s PCIe");
  sysfs.write("port/card/max_link_width", "16");
  EXPECT_EQ(warning("up", 50), "");
  EXPECT_THAT(warning("down", 100), testing::HasSubstr("63.0 GB/s"));
  EXPECT_EQ(warning("both", 100), "");
  EXPECT_THAT(warning("both", 130), testing::HasSubstr("126.0 GB/s"));
}

TEST(Topology, FindsTheFarthestNodeThatHasMemory) {
  const Sysfs sysfs;
  sysfs.write("system/node/has_memory", "0");
  EXPECT_TRUE(throws<Unsupported>([&] { (void)sysfs.nodes(); }, {"one memory node"}));
  sysfs.write("system/node/online", "0-2,4-5");
  sysfs.write("system/node/has_memory", "0-1,4-5");
  sysfs.write("port/card/numa_node", "-1");
  EXPECT_TRUE(throws<Unsupported>([&] { (void)sysfs.nodes(); }, {"which node"}));
  sysfs.write("port/card/numa_node", "1");
  sysfs.write("system/node/node1/distance", "12 10 80 32 21");
  EXPECT_EQ(sysfs.nodes().local, 1);
  EXPECT_EQ(sysfs.nodes().remote, 4);
}

class NumaOn : public test::DeviceTest {};

// Node 0 is real, and node 900 is not: no time may be reported as that of remote memory.
TEST_P(NumaOn, TimesOnlyMemoryThatIsOnTheNodeAskedFor) {
  const Sysfs sysfs;
  sysfs.write("system/node/online", "0,900");
  sysfs.write("system/node/has_memory", "0,900");
  sysfs.write("system/node/node0/distance", "10 21");
  sysfs.write("port/card/numa_node", "0");
  auto placed = device();
  placed.pci_address = sysfs.device.pci_address;
  const auto variants = [&](const DeviceInfo&, Scenario) {
    return one_way_variants({{"up"}, mib}, placed, sysfs.root.path());
  };
  const auto records =
      compare(Benchmark{.name = "transfer",
                        .scenarios = {Scenario::warm},
                        .variants = variants,
                        .steps = {"up"}},
              {.devices = {device().id},
               .keeps = [](const Variant& variant) { return variant.label.starts_with("numa"); },
               .seconds = 0})
          .records;
  ASSERT_EQ(records.size(), 2);
  if (!records[0].ok()) {
    // A container may forbid the calls, and a driver may place its memory by itself.
    EXPECT_THAT(records[0].reason, testing::ContainsRegex("^the (system does not|driver took)"));
  }
  EXPECT_EQ(records[1].outcome, Outcome::unsupported);
  EXPECT_THAT(records[1].reason, testing::HasSubstr("bound to a node"));
}

CROSSKERN_TEST_ON(NumaOn, test::compiling_devices());

}  // namespace
}  // namespace crosskern::micro
