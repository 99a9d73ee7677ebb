#include "bench/compare/contender.hpp"

#include <gmock/gmock.h>

#include "compare/engine/memory.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::bench {
namespace {

using testing::ElementsAre;
using testing::Eq;
using testing::HasSubstr;
using testing::Optional;

constexpr double gibibyte = 1U << 30U;

DeviceInfo device(const std::string& id, const std::string& uuid, const std::string& pci = "") {
  DeviceInfo info;
  info.id = id;
  info.backend = id.substr(0, id.find(':'));
  info.dialect = info.backend == "cuda" ? Dialect::cuda : Dialect::opencl;
  info.name = "one name for all";
  info.type = DeviceType::gpu;
  info.uuid = uuid;
  info.pci_address = pci;
  info.memory_bytes = std::size_t{8} << 30U;
  info.max_buffer_bytes = info.memory_bytes / 4;
  return info;
}

DeviceInfo processor(const std::string& id) {
  auto info = device(id, "");
  info.type = DeviceType::cpu;
  return info;
}

std::vector<std::string> labels(const Task& task, Scenario scenario) {
  std::vector<std::string> result;
  for (const auto& contender :
       contenders_for(task, scenario, {device("cuda:0", "a"), processor("opencl:0")})) {
    result.push_back(contender.label());
  }
  return result;
}

TEST(Contenders, OfTheStepDifferInTheApiAloneOnlyIfBothAreCompiledForTheGrid) {
  const auto rows = contenders_for({Workload::turbulence}, Scenario::resident,
                                   {device("cuda:0", "a"), device("opencl:0", "a")});
  for (const auto& row : std::span{rows}.first(rows.size() - 1)) {
    EXPECT_EQ(contrast(row, rows.back()),
              row.build == Build::ahead ? Contrast::mixed : Contrast::api);
  }
}

TEST(Contenders, ShowCudaBuiltBothWays) {
  if (!kernels::has_prebuilt(Dialect::cuda)) GTEST_SKIP() << "this build had no nvcc";
  EXPECT_THAT(labels({}, Scenario::cold), ElementsAre("cuda:0 NVRTC VkFFT", "cuda:0 nvcc VkFFT",
                                                      "cuda:0 nvcc cuFFT", "opencl:0 VkFFT"));
  EXPECT_THAT(labels({Workload::mxdefm}, Scenario::per_call),
              ElementsAre("cuda:0 nvcc", "opencl:0"));
  EXPECT_THAT(labels({.workload = Workload::mxdefm, .math = Math::fast}, Scenario::warm),
              ElementsAre("cuda:0 NVRTC", "opencl:0"));
}

TEST(Contenders, IncludeTheFusedPathOnAGpuWhereItIsKept) {
  const auto fused = [](Scenario scenario) {
    return std::ranges::count_if(labels({}, scenario),
                                 [](const std::string& label) { return label.ends_with("fused"); });
  };
  EXPECT_EQ(fused(Scenario::warm), 1);
  EXPECT_EQ(fused(Scenario::resident), 1);
  EXPECT_EQ(fused(Scenario::cold), 0);
}

TEST(Contenders, AreTheNamedPathsThatEachDeviceHas) {
  auto pocl = device("opencl:0", "");
  pocl.dialect = Dialect::opencl;
  auto cpu = device("cpu", "");
  cpu.dialect = Dialect::host;
  std::vector<std::string> labels;
  for (const auto& each :
       contenders_for({.ffts = {"fftw", "fused"}}, Scenario::warm, {pocl, cpu})) {
    labels.push_back(each.label());
  }
  EXPECT_THAT(labels, ElementsAre("opencl:0 fused", "cpu FFTW"));
}

TEST(SameHardware, GoesByUuidThenAddressAndNeverByName) {
  EXPECT_TRUE(same_hardware(device("cuda:0", "a"), device("opencl:1", "a")));
  EXPECT_TRUE(same_hardware(device("cuda:0", "a", "3b"), device("opencl:1", "", "3b")));
  EXPECT_FALSE(same_hardware(device("cuda:0", "a", "3b"), device("opencl:1", "b", "3b")));
  EXPECT_FALSE(same_hardware(device("cuda:0", ""), device("opencl:1", "")));
}

TEST(Ratios, PairEachCardsTwoApisUnderOneLibrary) {
  const std::vector<Contender> contenders{{device("cuda:0", "a"), Build::only, "cufft"},
                                          {device("cuda:0", "a"), Build::only, "vkfft"},
                                          {device("cuda:1", "b"), Build::only, "vkfft"},
                                          {device("opencl:0", "b"), Build::only, "vkfft"},
                                          {device("opencl:1", "a"), Build::only, "clfft"}};
  std::vector<Record> records;
  for (const auto& contender : contenders) {
    records.push_back({"", "", "", contender.label(), {}});
    records.back().samples_ms = {{static_cast<double>(records.size())}};
  }
  records[0].outcome = Outcome::wrong;
  add_ratios(contenders, records);

  const auto is = [](const char* against, Contrast kind, double value) {
    return testing::FieldsAre(against, kind, testing::Field(&Estimate::value, value));
  };
  EXPECT_THAT(records[1].ratios, ElementsAre());
  EXPECT_THAT(records[3].ratios, ElementsAre(is("cuda:0 VkFFT", Contrast::device, 2),
                                             is("cuda:1 VkFFT", Contrast::api, 4.0 / 3)));
  EXPECT_THAT(records[4].ratios, ElementsAre(is("cuda:0 VkFFT", Contrast::library, 2.5)));
}

TEST(Admission, CountsOneCardsMemoryOnceForBothApis) {
  const std::vector<Contender> contenders{
      {device("cuda:0", "a")}, {device("opencl:0", "a")}, {device("cuda:1", "b")}};
  const Footprint footprint{.host = gibibyte, .device = 5 * gibibyte, .largest = gibibyte};
  const auto fits = Eq(std::nullopt);
  EXPECT_THAT(admit(contenders, footprint, Scenario::warm, 64 * gibibyte),
              ElementsAre(fits, Optional(HasSubstr("beside the rows above")), fits));
  EXPECT_THAT(admit(contenders, footprint, Scenario::cold, 64 * gibibyte), testing::Each(fits));
  EXPECT_EQ(room_for_children(contenders, footprint, 64 * gibibyte), 1);
}

TEST(Admission, NamesTheLimitThatIsPassed) {
  const auto refusal = [](const DeviceInfo& info, double host, double own, double largest) {
    return admit({{info}}, {host * gibibyte, own * gibibyte, largest * gibibyte}, Scenario::warm,
                 10 * gibibyte)[0]
        .value_or("fits");
  };
  const auto card = device("cuda:0", "a");
  EXPECT_EQ(refusal(card, 9, 8, 2), "fits");
  EXPECT_THAT(refusal(card, 11, 1, 1), HasSubstr("the host has 10 GiB free"));
  EXPECT_THAT(refusal(card, 1, 4, 3), HasSubstr("largest buffer is 2 GiB"));
  EXPECT_EQ(refusal(card, 1, 9, 1), "it needs 9 GiB, and the device has 8 GiB");
  EXPECT_EQ(refusal(processor("cpu"), 9, 8, 2), "it needs 8 GiB, and the device has 1 GiB");
}

}  // namespace
}  // namespace crosskern::bench
