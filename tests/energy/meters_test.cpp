// The three kinds of meter, on a fake sysfs tree and a fake NVML.
#include "compare/energy/meters.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::energy {
namespace {

namespace fs = std::filesystem;
using test::throws;
using testing::DoubleEq;
using testing::Optional;

DeviceInfo gpu(std::string uuid, std::string address) {
  DeviceInfo device;
  device.type = DeviceType::gpu;
  device.uuid = std::move(uuid);
  device.pci_address = std::move(address);
  return device;
}

class Meters : public testing::Test {
 protected:
  void put(const fs::path& file, const std::string& line) const {
    fs::create_directories((tree / file).parent_path());
    test::write_file(tree / file, line + "\n");
  }

  testing::AssertionResult refuses(const DeviceInfo& device,
                                   const std::vector<std::string>& words) const {
    return throws<Unsupported>([&] { open_meter(device, sources); }, words);
  }

  test::TemporaryFolder tree;
  MeterSources sources{tree.path(), test::executable_folder() / "../lib/fake-nvml.so"};
};

class Rapl : public Meters {
 protected:
  static fs::path file(const std::string& zone, const char* name = "energy_uj") {
    return fs::path{"class/powercap"} / zone / name;
  }

  void add_zone(const std::string& zone, const char* domain, const char* count = "1000000",
                const char* range = "262143328850") const {
    put(file(zone, "name"), domain);
    put(file(zone, "max_energy_range_uj"), range);
    put(file(zone), count);
  }

  DeviceInfo cpu;
};

TEST_F(Rapl, AddsPackagesAndMemoryAndCountsNothingTwice) {
  // Each zone advances by a power of two of joules, so the sum shows which were counted.
  const std::vector<std::pair<const char*, const char*>> zones{
      {"intel-rapl:0", "package-0"},  {"intel-rapl:0:2", "dram"},
      {"intel-rapl:1", "package-1"},  {"intel-rapl:1:0", "dram"},
      {"intel-rapl:0:0", "core"},     {"intel-rapl:0:1", "uncore"},
      {"intel-rapl:2", "psys"},       {"intel-rapl-mmio:0", "package-0"},
      {"intel-rapl-mmio:0:0", "dram"}};
  put(file("intel-rapl", "enabled"), "1");
  for (const auto& [zone, domain] : zones) add_zone(zone, domain);
  const auto meter = open_meter(cpu, sources);
  for (std::size_t index = 0; index < zones.size(); ++index) {
    put(file(zones[index].first), std::to_string(1 + (1 << index)) + "000000");
  }
  const auto reading = meter->read();
  EXPECT_THAT(reading.joules, Optional(DoubleEq(1 + 2 + 4 + 8)));
  EXPECT_FALSE(reading.watts);
  EXPECT_EQ(meter->name(), "RAPL, 2 packages and memory");
}

TEST_F(Rapl, TakesTheMemoryMappedZonesWhereThereAreNoOthers) {
  add_zone("intel-rapl-mmio:0", "package-0");
  const auto meter = open_meter(cpu, sources);
  put(file("intel-rapl-mmio:0"), "3500000");
  EXPECT_THAT(meter->read().joules, Optional(DoubleEq(2.5)));
  EXPECT_EQ(meter->name(), "RAPL, 1 package");
}

TEST_F(Rapl, EachCounterWrapsAtItsOwnRange) {
  add_zone("intel-rapl:0", "package-0", "262000000000", "262144000000");
  add_zone("intel-rapl:0:0", "dram", "65000000000", "65536000000");
  const auto meter = open_meter(cpu, sources);
  put(file("intel-rapl:0"), "6000000");
  EXPECT_THAT(meter->read().joules, Optional(DoubleEq(150)));
  put(file("intel-rapl:0"), "16000000");
  put(file("intel-rapl:0:0"), "4000000");
  EXPECT_THAT(meter->read().joules, Optional(DoubleEq(150 + 10 + 540)));
}

TEST_F(Rapl, AFallThatIsNoWrapIsAFailure) {
  add_zone("intel-rapl:0", "package-0", "9000", "100");
  const auto meter = open_meter(cpu, sources);
  put(file("intel-rapl:0"), "5");
  EXPECT_TRUE(throws<Unsupported>([&] { meter->read(); }, {"energy_uj", "range"}));
}

TEST_F(Rapl, NeedsAPackage) {
  EXPECT_TRUE(refuses(cpu, {"powercap", "no RAPL package"}));
  add_zone("intel-rapl:0", "psys");
  EXPECT_TRUE(refuses(cpu, {"no RAPL package"}));
}

TEST_F(Rapl, GivesNoPartOfTheSumWhereOnePackageIsUnreadable) {
  add_zone("intel-rapl:0", "package-0");
  for (const auto* text : {"", "-5", "12 J", "1e6", "99999999999999999999"}) {
    add_zone("intel-rapl:1", "package-1", text);
    EXPECT_TRUE(refuses(cpu, {"intel-rapl:1/energy_uj", "whole number"})) << text;
  }
  fs::remove(tree / file("intel-rapl:1"));
  EXPECT_TRUE(refuses(cpu, {"intel-rapl:1/energy_uj", "No such file"}));
}

TEST_F(Rapl, SaysWhenTheCounterIsForTheAdministratorOnly) {
  add_zone("intel-rapl:0", "package-0");
  fs::permissions(tree.path(), fs::perms::all);
  for (const auto& entry : fs::recursive_directory_iterator{tree.path()}) {
    fs::permissions(entry, fs::perms::all);
  }
  fs::permissions(tree / file("intel-rapl:0"), fs::perms::none);

  // No mode stops root, so root takes this test as nobody.
  const auto user = geteuid();
  if (user == 0 && seteuid(65534) != 0) GTEST_SKIP() << "root cannot become another user here";
  std::error_code ignored;
  const bool reachable = fs::exists(tree / file("intel-rapl:0"), ignored);
  const auto refusal = refuses(cpu, {"energy_uj", "Permission denied", "administrator"});
  ASSERT_EQ(seteuid(user), 0);
  if (!reachable) GTEST_SKIP() << "TMPDIR is closed to other users";
  EXPECT_TRUE(refusal);
}

class Hwmon : public Meters {
 protected:
  static fs::path file(const char* name, const char* address = "0000:03:00.0") {
    return fs::path{"bus/pci/devices"} / address / "hwmon" / name;
  }

  DeviceInfo card = gpu("", "0000:03:00.0");
};

TEST_F(Hwmon, ReadsThePowerOfTheCardAtTheDevicesAddress) {
  put(file("hwmon0/name", "0000:02:00.0"), "amdgpu");
  put(file("hwmon0/power1_input", "0000:02:00.0"), "9000000");
  put(file("hwmon4/name"), "amdgpu");
  put(file("hwmon4/power1_average"), "187250000");
  const auto meter = open_meter(card, sources);
  EXPECT_THAT(meter->read().watts, Optional(DoubleEq(187.25)));
  EXPECT_FALSE(meter->read().joules);
  EXPECT_EQ(meter->name(), "hwmon, power1_average of amdgpu");
  EXPECT_GT(meter->lag().count(), 0);
}

TEST_F(Hwmon, PrefersInstantPowerUnlessItIsUnreadable) {
  put(file("hwmon1/name"), "amdgpu");
  put(file("hwmon1/power1_average"), "100000000");
  put(file("hwmon1/power1_input"), "120000000");
  EXPECT_THAT(open_meter(card, sources)->read().watts, Optional(DoubleEq(120)));
  put(file("hwmon1/power1_input"), "");
  EXPECT_THAT(open_meter(card, sources)->read().watts, Optional(DoubleEq(100)));
}

TEST_F(Hwmon, CountsTheCardAndNotOneOfItsTiles) {
  put(file("hwmon10/name"), "i915_gt0");
  put(file("hwmon10/energy1_input"), "1000000");
  put(file("hwmon9/name"), "i915");
  put(file("hwmon9/energy1_input"), "8000000500000");
  EXPECT_THAT(open_meter(card, sources)->read().joules, Optional(DoubleEq(8000000.5)));
}

TEST_F(Hwmon, TakesThePackageOnlyWhereTheCardHasNoCounter) {
  put(file("hwmon2/name"), "xe");
  put(file("hwmon2/energy2_input"), "2000000");
  EXPECT_EQ(open_meter(card, sources)->name(), "hwmon, energy2_input of xe");
  put(file("hwmon2/energy1_input"), "3000000");
  EXPECT_THAT(open_meter(card, sources)->read().joules, Optional(DoubleEq(3)));
}

TEST_F(Hwmon, SaysWhyThereIsNoMeter) {
  EXPECT_TRUE(refuses(gpu("", ""), {"no UUID or PCI address"}));
  sources.nvml = tree / "absent.so";
  EXPECT_TRUE(refuses(card, {"NVML is absent", "0000:03:00.0/hwmon has no energy or power"}));
  put(file("hwmon0/name"), "nouveau");
  put(file("hwmon0/temp1_input"), "45000");
  EXPECT_TRUE(refuses(card, {"no energy or power"}));
  put(file("hwmon0/power1_input"), "N/A");
  EXPECT_TRUE(refuses(card, {"power1_input", "whole number"}));
}

using Nvml = Meters;
constexpr const char* first_uuid = "00112233445566778899aabbccddeeff";

TEST_F(Nvml, FindsTheBoardByUuidBeforeItsAddress) {
  const auto meter = open_meter(gpu(first_uuid, "0000:5e:00.0"), sources);
  const auto reading = meter->read();
  EXPECT_THAT(reading.joules, Optional(DoubleEq(5000000.123)));
  EXPECT_THAT(reading.watts, Optional(DoubleEq(310.5)));
  EXPECT_THAT(reading.throttling, testing::ElementsAre("power cap", "temperature"));
  EXPECT_EQ(meter->lag().count(), 0);
}

TEST_F(Nvml, FindsTheBoardOfAPartitionByItsAddress) {
  for (const auto& uuid : {std::string(32, 'f'), std::string{}}) {
    EXPECT_THAT(open_meter(gpu(uuid, "0000:3b:00.0"), sources)->read().watts,
                Optional(DoubleEq(310.5)));
  }
}

TEST_F(Nvml, AnOlderBoardGivesAveragedPowerAlone) {
  const auto meter = open_meter(gpu(std::string(32, '1'), ""), sources);
  const auto reading = meter->read();
  EXPECT_FALSE(reading.joules);
  EXPECT_THAT(reading.watts, Optional(DoubleEq(75.25)));
  EXPECT_THAT(reading.throttling, testing::IsEmpty());
  EXPECT_EQ(meter->lag().count(), 1000);
}

TEST_F(Nvml, NeverTakesAnotherBoardsMeter) {
  EXPECT_TRUE(refuses(gpu(std::string(32, 'f'), "0000:03:00.0"), {"Not Found"}));
  EXPECT_TRUE(refuses(gpu(std::string(32, '2'), ""), {"energy or power", "Not Supported"}));
}

TEST_F(Nvml, PassesOnTheDriversWords) {
  const auto meter = open_meter(gpu(first_uuid, ""), sources);
  const test::EnvironmentGuard lost{"FAKE_NVML", "lost"};
  EXPECT_TRUE(throws<DeviceError>([&] { meter->read(); }, {"energy counter", "GPU is lost"}));
  const test::EnvironmentGuard absent{"FAKE_NVML", "no-driver"};
  EXPECT_TRUE(refuses(gpu(first_uuid, ""), {"Driver Not Loaded"}));
}

}  // namespace
}  // namespace crosskern::energy
