// Every experiment on every device, with one turn for each row.
#include "bench/micro/experiments.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "runtime/kernel_text.hpp"
#include "tests/cli/process.hpp"
#include "tests/micro/fakes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#ifdef CROSSKERN_HAS_NVRTC
#include "backends/cuda/compiler.hpp"
#endif

namespace crosskern::micro {
namespace {

using Names = std::set<std::string>;
using testing::ElementsAre;

class ExperimentOn : public test::DeviceTest {
 protected:
  std::vector<bench::Record> records_of(const char* name, const std::vector<std::size_t>& sizes,
                                        const Selection& selection = {}) const {
    Lab lab{{.devices = {device()},
             .thorough = false,
             .sizes = sizes,
             .child_command = {test::crosskern_program(), "bench", child_option},
             .folder = folder_.path(),
             .sysfs = folder_.path()}};
    std::vector<bench::Record> all;
    for (const auto& round : plan(find_experiment(name), lab, selection)) {
      const auto records = run(round, {});
      all.insert(all.end(), records.begin(), records.end());
    }
    return all;
  }

  /// Expects every scenario, and a time in each row but those of the variants that a backend lacks.
  void expect_all_but(std::map<std::string, Names> lacking, const char* name,
                      const std::vector<std::size_t>& sizes = {}) const {
    const auto& experiment = find_experiment(name);
    Names scenarios;
    for (const auto& record : records_of(name, sizes)) {
      SCOPED_TRACE(record.scenario + " " + record.contender + ": " + record.reason);
      scenarios.insert(record.scenario);
      const auto& variant = variant_of(record);
      EXPECT_THAT(experiment.variants, testing::Contains(variant));
      const bool lacks = lacking[device().backend].contains(variant) ||
                         variant.starts_with("numa") ||
                         (record.scenario == "double" && !device().has_double);
      EXPECT_EQ(record.outcome, lacks ? bench::Outcome::unsupported : bench::Outcome::ok);
      EXPECT_EQ(record.reason.empty(), !lacks);
      EXPECT_EQ(record.samples_ms.empty(), lacks);
    }
    EXPECT_THAT(scenarios, testing::UnorderedElementsAreArray(experiment.scenarios));
  }

 private:
  test::TemporaryFolder folder_;
};

TEST_P(ExperimentOn, Transfer) {
  expect_all_but({{"cuda", {"use-host-ptr"}},
                  {"opencl", {"registered"}},
                  {"cpu", {"pageable", "native-pinned", "registered", "use-host-ptr", "mapped"}}},
                 "transfer", {4, 5 * mib + 12});
}

TEST_P(ExperimentOn, Launch) {
  expect_all_but({{"opencl", {"graph"}}, {"cpu", {"graph"}}}, "launch");
}

TEST_P(ExperimentOn, Alloc) { expect_all_but({{"cpu", {"raw"}}}, "alloc", {4, mib + 4}); }

TEST_P(ExperimentOn, AllocHoldsNoApisRawCallAgainstTheOthers) {
  Lab lab{{.devices = {device()}, .sizes = {mib}}};
  const auto rounds = plan(find_experiment("alloc"), lab, {});
  ASSERT_EQ(rounds.size(), 1U);
  for (const auto& entry : rounds[0].entries) {
    EXPECT_EQ(entry.alike_across_apis, entry.variant != "raw") << entry.variant;
  }
}

TEST_P(ExperimentOn, Context) { expect_all_but({}, "context"); }

TEST_P(ExperimentOn, Compile) {
  expect_all_but({{"cpu", {"no-cache", "driver-cache", "our-cache"}}}, "compile");
}

TEST_P(ExperimentOn, Fft) { expect_all_but({}, "fft", {15}); }

TEST_P(ExperimentOn, BandwidthCountsEachArrayOnce) {
  std::vector<std::size_t> arrays;
  for (const auto& record : records_of("bandwidth", {192 * kib})) {
    ASSERT_TRUE(record.ok()) << record.reason;
    EXPECT_DOUBLE_EQ(record.gb_s.value() * 1e9 * record.wall_ms.value / 1e3,
                     static_cast<double>(record.bytes));
    arrays.push_back(record.bytes / (192 * kib));
  }
  EXPECT_THAT(arrays, ElementsAre(2, 3, 1));
}

TEST_P(ExperimentOn, RefusesWhatDoesNotFitBeforeItAllocates) {
  const auto records = records_of("transfer", {std::size_t{1} << 44U});
  ASSERT_FALSE(records.empty());
  for (const auto& record : records) EXPECT_EQ(record.outcome, bench::Outcome::unsupported);
}

TEST_P(ExperimentOn, ChecksSeeOneWrongWordAnywhere) {
  Station station{device()};
  std::vector<Word> host(1001);
  auto buffer = station.allocate(host.size() * sizeof(Word));
  station.fill(buffer.view(), 5);
  station.queue().download(buffer, host);
  ASSERT_TRUE(host_holds(host, 5));
  EXPECT_TRUE(station.holds(buffer.view(), 5));
  EXPECT_FALSE(station.holds(buffer.view(), 6));
  for (const std::size_t at : {0, 517, 1000}) {
    host[at] ^= 0x100U;
    station.queue().upload(host, buffer);
    EXPECT_FALSE(host_holds(host, 5));
    EXPECT_FALSE(station.holds(buffer.view(), 5));
    host[at] ^= 0x100U;
  }
}

CROSSKERN_TEST_ON(ExperimentOn, test::devices());

TEST(Experiments, CompileUnderNvrtc) {
#ifdef CROSSKERN_HAS_NVRTC
  const auto text = detail::kernel_text(kernel_source(256), Dialect::cuda);
  EXPECT_EQ(cuda::compile({"micro", text, {}, Math::matched, true}, 90).signatures.size(), 9);
#else
  GTEST_SKIP() << "this build has no CUDA toolkit";
#endif
}

TEST(Experiments, CopyFromFourBytesToAGibibyte) {
  Lab lab{{.devices = {fake_device("cuda:0", "A")}}};
  const auto rounds = plan(find_experiment("transfer"), lab);
  EXPECT_EQ(rounds.front().size, 4);
  EXPECT_EQ(rounds.back().size, 1073741824);
}

TEST(Experiments, RunOnOneCardThroughEachApiUnlessThereIsNone) {
  const auto ids = [](const std::vector<DeviceInfo>& all) {
    std::vector<std::string> chosen;
    for (const auto& device : usual_devices(all)) chosen.push_back(device.id);
    return chosen;
  };
  const auto pocl = fake_device("opencl:0");
  const auto cpu = fake_device("cpu");
  EXPECT_THAT(ids({fake_device("cuda:0", "A"), fake_device("cuda:1", "B"), pocl,
                   fake_device("opencl:1", "B"), fake_device("opencl:2", "A"), cpu}),
              ElementsAre("cuda:0", "opencl:2"));
  EXPECT_THAT(ids({fake_device("cuda:0", "A"), pocl, fake_device("opencl:1", "B"), cpu}),
              ElementsAre("cuda:0", "opencl:1"));
  EXPECT_THAT(ids({pocl, cpu}), ElementsAre("opencl:0", "cpu"));
}

TEST(Experiments, ReadSizes) {
  const auto& transfer = find_experiment("transfer");
  const std::map<std::string, std::size_t> sizes{
      {"4", 4}, {"12B", 12}, {"3K", 3072}, {"256 MiB", 268435456}, {"16GiB", 17179869184}};
  for (const auto& [text, bytes] : sizes) {
    EXPECT_EQ(parse_size(transfer, text), bytes);
    EXPECT_EQ(parse_size(transfer, size_label(transfer, bytes)), bytes);
  }
  // The last is 2^64 + 2^30 bytes.
  for (const auto* text : {"", "0", "6", "-4", "MiB", "1.5M", "1MB", "4x4", "17G",
                           "99999999999999999999", "17179869185G"}) {
    EXPECT_TRUE(test::throws<InputError>([&] { parse_size(transfer, text); }, {"--size"})) << text;
  }
}

}  // namespace
}  // namespace crosskern::micro
