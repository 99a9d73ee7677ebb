// The experiments on every device, in this process and with one turn for each row. Those that need
// new processes run in command_test.cpp.
#include "bench/micro/experiments.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "bench/micro/ceiling.hpp"
#include "bench/micro/tools.hpp"
#include "compare/engine/plan.hpp"
#include "compare/engine/registry.hpp"
#include "runtime/kernel_text.hpp"
#include "tests/micro/fakes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

#ifdef CROSSKERN_HAS_NVRTC
#include "backends/cuda/compiler.hpp"
#endif

namespace crosskern::micro {
namespace {

using NameSet = std::set<std::string>;
using testing::ElementsAre;

class ExperimentOn : public test::DeviceTest {
 protected:
  static std::vector<Record> records_of(const char* name, const std::vector<std::size_t>& sizes,
                                        Selection selection = {}) {
    selection.sizes = sizes;
    selection.thorough = false;
    return compare(plan(find_experiment(name), {device()}, selection),
                   {.devices = {device().id}, .seconds = 0})
        .records;
  }

  /// Expects every scenario, and a time in each row but those of the variants that a backend lacks.
  static void expect_all_but(std::map<std::string, NameSet> lacking, const char* name,
                             const std::vector<std::size_t>& sizes = {}) {
    const auto& experiment = find_experiment(name);
    NameSet scenarios;
    for (const auto& record : records_of(name, sizes)) {
      SCOPED_TRACE(record.scenario + " " + record.contender + ": " + record.reason);
      scenarios.insert(record.scenario);
      const auto variant = variant_of(record.parameters);
      EXPECT_EQ(record.contender, device().id + " " + variant);
      // These depend on the host.
      if (variant.starts_with("numa")) continue;
      EXPECT_THAT(experiment.variants, testing::Contains(variant));
      const bool lacks = lacking[device().backend].contains(variant) ||
                         (record.scenario == "double" && !device().has_double);
      EXPECT_EQ(record.outcome, lacks ? Outcome::unsupported : Outcome::ok);
      EXPECT_EQ(record.reason.empty(), !lacks);
      EXPECT_EQ(record.samples.empty(), lacks);
    }
    EXPECT_THAT(scenarios, testing::UnorderedElementsAreArray(experiment.scenarios));
  }
};

TEST_P(ExperimentOn, Transfer) {
  expect_all_but({{"cuda", {"use-host-ptr"}},
                  {"opencl", {"registered"}},
                  {"cpu", {"pageable", "native-pinned", "registered", "use-host-ptr", "mapped"}}},
                 "transfer", {4, 5 * mib + 12});
}

TEST_P(ExperimentOn, TransferTimesBothDirectionsOfAnUncachedSizeInOneCall) {
  const auto steps = [](const Selection& selection) {
    std::vector<Names> all;
    for (const auto& each : plan(find_experiment("transfer"), {device()}, selection)) {
      all.push_back(each.steps);
    }
    return all;
  };
  EXPECT_THAT(steps({{"up", "down"}, {}, {64 * mib, 256 * mib}}),
              ElementsAre(Names{"up"}, Names{"down"}, Names{"up", "down"}));
  EXPECT_THAT(steps({{"down"}, {}, {256 * mib}}), ElementsAre(Names{"", "down"}));

  // The same job at a size that is quick to run.
  auto both = find_experiment("transfer").make({{"up", "down"}, mib});
  both.name = "transfer";
  both.steps = {"up", "down"};
  NameSet timed;
  for (const auto& record : compare(both, {.devices = {device().id}, .seconds = 0}).records) {
    EXPECT_TRUE(record.ok() || record.outcome == Outcome::unsupported) << record.reason;
    if (record.wall_ms.value > 0)
      timed.insert(record.scenario + " " + variant_of(record.parameters));
  }
  EXPECT_THAT(timed,
              testing::IsSupersetOf({"up staged", "down staged", "up pinned", "down pinned"}));
}

TEST_P(ExperimentOn, ChecksFailOnPoisonedOutputs) {
  auto benchmarks = plan(find_experiment("bandwidth"), {device()}, {.sizes = {64 * kib}});
  std::ranges::move(plan(find_experiment("transfer"), {device()}, {{"both", "device"}, {}, {kib}}),
                    std::back_inserter(benchmarks));
  ASSERT_EQ(benchmarks.size(), 5);
  for (const auto& benchmark : benchmarks) {
    SCOPED_TRACE(benchmark.steps.at(0));
    const auto job = benchmark.variants(device(), Scenario::warm).at(0).setup(context(), {});
    job.time_steps();
    EXPECT_TRUE(job.check().right);
    job.poison();
    EXPECT_FALSE(job.check().right);
  }
}

TEST_P(ExperimentOn, Launch) {
  expect_all_but({{"opencl", {"graph"}}, {"cpu", {"graph"}}}, "launch");
}

TEST_P(ExperimentOn, Alloc) { expect_all_but({{"cpu", {"raw"}}}, "alloc", {4, mib + 4}); }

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
  for (const auto& record : records) EXPECT_EQ(record.outcome, Outcome::unsupported);
}

TEST_P(ExperimentOn, ChecksSeeOneWrongWordAnywhere) {
  DeviceTools tools{context()};
  std::vector<Word> host(1001);
  auto buffer = tools.allocate(host.size() * sizeof(Word));
  tools.fill(buffer.view(), 5);
  tools.queue().download(buffer, host);
  ASSERT_TRUE(host_holds(host, 5));
  EXPECT_TRUE(tools.holds(buffer.view(), 5));
  EXPECT_FALSE(tools.holds(buffer.view(), 6));
  for (const std::size_t at : {0, 517, 1000}) {
    host[at] ^= 0x100U;
    tools.queue().upload(host, buffer);
    EXPECT_FALSE(host_holds(host, 5));
    EXPECT_FALSE(tools.holds(buffer.view(), 5));
    host[at] ^= 0x100U;
  }
}

CROSSKERN_TEST_ON(ExperimentOn, test::devices());

TEST(Ceilings, GoToResidentRowsWithARateUnlessTheRunWasInterrupted) {
  Results results{.devices = {find_device("cpu")}, .interrupted = true};
  for (const char* scenario : {"resident", "resident", "up"}) {
    results.records.push_back({"blur", scenario, "cpu", "cpu"});
    results.records.back().samples = {{0, {1}}};
    results.records.back().wall_ms.value = 1;
  }
  results.records[0].gb_s = results.records[2].gb_s = 1;
  add_ceilings(results, {});
  EXPECT_FALSE(results.records[0].ceiling_gb_s);
  results.interrupted = false;
  add_ceilings(results, {});
  ASSERT_EQ(results.records.size(), 3);
  EXPECT_GT(results.records[0].ceiling_gb_s.value_or(0), 0);
  EXPECT_FALSE(results.records[1].ceiling_gb_s);
  EXPECT_FALSE(results.records[2].ceiling_gb_s);
}

TEST(Experiments, CompileUnderNvrtc) {
#ifdef CROSSKERN_HAS_NVRTC
  const auto text = detail::kernel_text(kernel_source(256), Dialect::cuda);
  EXPECT_EQ(cuda::compile({"micro", text, {}, Math::matched, true}, 90).signatures.size(), 9);
#else
  GTEST_SKIP() << "this build has no CUDA toolkit";
#endif
}

TEST(Experiments, CopyFromFourBytesToAGibibyte) {
  const auto benchmarks = plan(find_experiment("transfer"), {fake_card("cuda")});
  EXPECT_EQ(size_of(benchmarks.front().parameters), 4);
  EXPECT_EQ(size_of(benchmarks.back().parameters), 1073741824);
}

TEST(Experiments, SetTheApisAgainstEachOtherOnlyByOneMethod) {
  const std::vector cards{fake_card("cuda"), fake_card("opencl")};
  NameSet unpaired;
  for (const auto& experiment : experiments()) {
    const auto benchmarks = plan(experiment, cards, {.thorough = false});
    for (const auto& table : engine::plan_tables(benchmarks, cards, {})) {
      for (const auto& row : table.rows) {
        if (row.partners.empty()) unpaired.insert(experiment.name + " " + row.variant.label);
      }
    }
  }
  EXPECT_THAT(unpaired, ElementsAre("alloc raw", "context all-drivers", "fft clfft", "fft cufft",
                                    "transfer mapped"));
}

TEST(Experiments, AreMadeAgainFromTheirRecipes) {
  const auto card = fake_card("opencl");
  const Selection selection{{"first-touch"}, {"pinned", "raw"}, {mib}};
  const auto first = plan(find_experiment("alloc"), {card}, selection).at(0);
  const auto again = engine::make_registered(first.recipe);
  EXPECT_EQ(again.name, "alloc");
  EXPECT_THAT(again.steps, ElementsAre("", "first-touch", ""));
  EXPECT_EQ(size_of(again.parameters), mib);
  EXPECT_THAT(again.variants(card, Scenario::warm),
              ElementsAre(testing::Field(&Variant::label, "raw"),
                          testing::Field(&Variant::label, "pinned")));
}

TEST(Experiments, LeaveTheHostOutWhereAsked) {
  const std::vector devices{fake_card("cuda"), find_device("cpu")};
  const auto launch = plan(find_experiment("launch"), devices, {.skips_host = true}).at(0);
  EXPECT_FALSE(launch.variants(devices[0], Scenario::warm).empty());
  EXPECT_TRUE(launch.variants(devices[1], Scenario::warm).empty());
}

TEST(Experiments, ReadSizes) {
  const auto& transfer = find_experiment("transfer");
  const std::map<std::string, std::size_t> sizes{
      {"4", 4},       {"1MB", 1000000},       {"1e6", 1000000},
      {"64k", 65536}, {"1.5M", 1572864},      {"12B", 12},
      {"3K", 3072},   {"256 MiB", 268435456}, {"16GiB", 17179869184}};
  for (const auto& [text, bytes] : sizes) {
    EXPECT_EQ(parse_size(transfer, text), bytes);
    EXPECT_EQ(parse_size(transfer, size_label(transfer, bytes)), bytes);
  }
  // The last is 2^64 + 2^30 bytes.
  for (const auto* text :
       {"", "0", "6", "-4", "MiB", "1,024", "4x4", "17G", "99999999999999999999", "17179869185G"}) {
    EXPECT_TRUE(test::throws<InputError>([&] { parse_size(transfer, text); }, {"--size"})) << text;
  }
}

}  // namespace
}  // namespace crosskern::micro
