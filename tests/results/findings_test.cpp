#include <gmock/gmock.h>

#include "compare/results/findings/words.hpp"
#include "compare/results/ranking.hpp"
#include "compare/results/result_file.hpp"
#include "tests/results/made_up.hpp"

namespace crosskern::report {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;
using Sides = std::vector<std::size_t>;

constexpr const char* no_verdict =
    "Two APIs: There is no verdict on the APIs: no two rows differ in their API alone.";

std::string gap(double ratio, std::optional<Interval> interval) {
  const auto base = timed_row("", "", "a", 10);
  const auto row = timed_row("", "", "b", 10 * ratio);
  return gap_words({&row, &base, ratio_to("a", Contrast::api, {ratio, interval})}, "B", "A", false);
}

TEST(Words, GiveASizeAndABoundThatHoldsTheInterval) {
  EXPECT_EQ(gap(1.18, {{1.156, 1.204}}), "B takes 1.8 ms longer (+15 to +21%)");
  EXPECT_EQ(gap(0.8, {{1 / 1.3, 1 / 1.2}}), "A takes 2 ms longer (+20 to +30%)");
  EXPECT_EQ(gap(13.5, {{11.19, 15.01}}), "B takes 125 ms longer (11.1 to 15.1 times)");
  EXPECT_EQ(gap(1, {{0.99, 1.015}}), "the two are the same, within 2%");
  EXPECT_EQ(gap(1, {{0.96, 1.03}}), "there is no difference above 5%");
  EXPECT_EQ(gap(1.1, {{0.905, 1.391}}), "B takes between 10% less and 40% more time");
  EXPECT_EQ(gap(1.2, {{1.01, 1.4}}), "B takes between 1% more and 40% more time");
  EXPECT_EQ(gap(2, {{0.8, 5}}), "B takes 0.8 to 5 times as long");
  EXPECT_EQ(gap(13.5, {}), "B takes 125 ms longer (13.5 times, no bound)");
}

/// Adds a variant of `bench` on two devices of one card.
void add_step(Results& results, const std::string& experiment, const std::string& scenario,
              const std::string& variant, std::size_t size, double first_ms, double second_ms,
              Contrast contrast = Contrast::api) {
  Parameters parameters{{"variant", variant}};
  if (size > 0) parameters["size"] = size;
  const auto& devices = results.devices;
  const auto first =
      timed_row(experiment, scenario, devices[0].id + ' ' + variant, first_ms, parameters);
  auto second =
      timed_row(experiment, scenario, devices[2].id + ' ' + variant, second_ms, parameters);
  hold_against(second, first, contrast);
  results.records.insert(results.records.end(), {first, second});
}

TEST(Findings, GoByKindOfCost) {
  auto results = gpu_machine();
  add_step(results, "launch", "back-to-back", "queue", 0, 0.004, 0.005);
  add_step(results, "bandwidth", "copy", "kernel", 1U << 30U, 1, 1);
  add_step(results, "transfer", "up", "pinned", 4, 0.01, 0.02);
  add_step(results, "transfer", "up", "pinned", 4096, 0.01, 0.09);
  add_step(results, "transfer", "up", "pinned", 1U << 24U, 1, 9);
  add_step(results, "transfer", "up", "pinned", 1U << 28U, 5, 5);
  add_step(results, "context", "driver-start", "driver-cache", 0, 16, 12);
  add_step(results, "compile", "build", "no-cache", 0, 100, 150);
  results.records.push_back(timed_row("context", "driver-start", "opencl:1 all-drivers", 36,
                                      {{"variant", "all-drivers"}}));
  EXPECT_THAT(
      findings_of(results),
      ElementsAre("Two APIs: CUDA (cuda:0) against OpenCL (opencl:1) on Card.",
                  "Large kernels: For a kernel that copies 1 GiB, the two are the same, within 2%.",
                  "Large copies: For a pinned upload of 256 MiB, the two are the same, within 2%.",
                  "Small copies: For a pinned upload of 4 B, OpenCL takes 10 us longer (1.98 to "
                  "2.02 times).",
                  "Each launch: For a launch among many, OpenCL takes 1 us longer (+23 to +27%).",
                  "Start-up: For starting the driver, CUDA takes 4 ms longer (+32 to +35%).",
                  "Compiling: For a build with no cache, OpenCL takes 50 ms longer (+48 to +52%).",
                  StartsWith("Other drivers: To start OpenCL on the GPU, loading every installed "
                             "driver takes 24 ms longer than loading its own (")));
}

TEST(Findings, NameAnUnknownBackendByItself) {
  auto results = gpu_machine();
  results.devices[2] = made_up_device("vulkan:0", "Card", DeviceType::gpu);
  add_step(results, "launch", "back-to-back", "queue", 0, 0.004, 0.005);
  EXPECT_THAT(findings_of(results),
              ElementsAre(HasSubstr("CUDA (cuda:0) against vulkan (vulkan:0)"),
                          HasSubstr("vulkan takes 1 us longer")));
}

TEST(Findings, JudgeTheApisByTheirBestKernelsAndByTheSameText) {
  auto results = gpu_machine();
  for (const auto& [fft, cuda_ms] : {std::pair{"fused", 8.0}, {"fused-same", 10.0}}) {
    const Parameters parameters{{"fft", fft}};
    const auto cuda =
        phased_row("hartree", "resident", std::string{"cuda:0 "} + fft, cuda_ms, parameters);
    auto opencl = phased_row("hartree", "resident", std::string{"opencl:1 "} + fft, 12, parameters);
    hold_against(opencl, cuda, Contrast::api);
    results.records.insert(results.records.end(), {cuda, opencl});
  }
  EXPECT_THAT(
      findings_of(results),
      IsSupersetOf({HasSubstr("(fused) with the best kernels of each, OpenCL takes 4 ms longer"),
                    HasSubstr("(fused-same) with the same source, OpenCL takes 2 ms longer")}));
}

TEST(Findings, CallTwoDriversAndTwoBuildsByThoseNames) {
  auto drivers = gpu_machine();
  drivers.devices[0] = made_up_device("opencl:2", "Card", DeviceType::gpu);
  add_step(drivers, "launch", "back-to-back", "queue", 0, 0.004, 0.005, Contrast::driver);
  EXPECT_THAT(findings_of(drivers),
              ElementsAre(StartsWith("Two drivers: opencl:1 (driver of opencl:1) against opencl:2"),
                          HasSubstr("opencl:1 takes 1 us longer"), no_verdict));

  auto across_apis = gpu_machine();
  add_step(across_apis, "launch", "back-to-back", "queue", 0, 0.004, 0.005, Contrast::driver);
  EXPECT_THAT(findings_of(across_apis),
              ElementsAre("Two drivers: cuda:0 (driver of cuda:0) against opencl:1 (driver of "
                          "opencl:1), both on Card. At least one driver is not from the device's "
                          "maker, so this is no verdict on CUDA against OpenCL.",
                          HasSubstr("opencl:1 takes 1 us longer"), no_verdict));

  auto builds = gpu_machine();
  builds.records = {phased_row("blur", "per-call", "cuda:0 nvcc", 1, {{"build", "ahead"}}),
                    phased_row("blur", "per-call", "opencl:1", 11, {{"build", "run-time"}})};
  hold_against(builds.records[1], builds.records[0], Contrast::build);
  EXPECT_THAT(findings_of(builds),
              IsSupersetOf({no_verdict,
                            "Two builds: For blur in per-call, opencl:1 from source takes 10 ms "
                            "longer than cuda:0 nvcc built ahead (10.8 to 11.2 times)."}));
}

TEST(Findings, SayWhatOneApiCostsAndWhatHelps) {
  auto results = gpu_machine();
  std::erase_if(results.devices, [](auto& each) { return each.type == DeviceType::gpu; });
  results.records = {phased_row("blur", "per-call", "opencl:0", 40, {}, Phase::compile, 0.9),
                     phased_row("blur", "warm", "opencl:0", 2),
                     phased_row("blur", "warm", "cpu", 1)};
  results.records[1].offload = {ratio_to("cpu", Contrast::device, {2, Interval{1.5, 2.5}})};
  EXPECT_THAT(
      findings_of(results),
      ElementsAre("Measured: Host by PoCL through OpenCL and Host through the CPU backend.",
                  "Short calls: For blur in warm, OpenCL takes 2 ms (+-1%); execute is 75%.",
                  "Setting up: For blur in per-call, OpenCL takes 40 ms (+-1%); compile is 90%.",
                  no_verdict,
                  StartsWith("Biggest gain: With buffers and programs kept between calls, blur is "
                             "20 times as fast ("),
                  "Offloading: For blur against the CPU backend, OpenCL takes 2 times as long (1.5 "
                  "to 2.5) in warm."));
}

TEST(Findings, NameTheRemedyBehindEachDevicesTime) {
  auto results = gpu_machine();
  const auto add = [&](const char* contender, const char* remedy, double ms) {
    results.records.push_back(phased_row("blur", "per-call", contender, ms, {{"remedy", remedy}}));
  };
  add("cuda:0", "none", 5), add("cuda:0 pooled", "persistent buffers", 3);
  add("opencl:1", "none", 20), add("opencl:1 cached", "cached binaries", 7);
  EXPECT_THAT(findings_of(results),
              Contains("Setting up: For blur in per-call, CUDA (persistent buffers) takes 3 ms "
                       "(+-1%) and OpenCL on the GPU (cached binaries) 7 ms (+-1%)."));
}

TEST(Findings, SayFromWhichSizeOffloadingPays) {
  auto results = gpu_machine();
  for (const std::size_t edge : {40, 10, 30}) {
    const Parameters size{{"size", Sides{edge, edge}}};
    results.records.push_back(phased_row("blur", "warm", "cuda:0", 4, size));
    results.records.push_back(
        phased_row("blur", "warm", "cpu", static_cast<double>(edge * edge) / 100, size));
  }
  EXPECT_THAT(findings_of(results),
              Contains(testing::AllOf(
                  HasSubstr("For blur 40x40 against the CPU backend, CUDA is 4 times as fast"),
                  HasSubstr("it pays from 30x30 on, and not at 10x10."))));
}

TEST(Findings, KeepBenchmarksOfOneNameApart) {
  auto results = gpu_machine();
  for (const std::size_t radius : {1, 3}) {
    const auto first =
        phased_row("blur", "warm", "cuda:0", static_cast<double>(radius), {{"radius", radius}});
    auto second = phased_row("blur", "warm", "opencl:1", 4, {{"radius", radius}});
    hold_against(second, first, Contrast::api);
    results.records.insert(results.records.end(), {first, second});
  }
  EXPECT_THAT(findings_of(results),
              IsSupersetOf({HasSubstr("blur radius=1 in warm, OpenCL takes 3 ms longer"),
                            HasSubstr("blur radius=3 in warm, OpenCL takes 1 ms longer")}));
}

TEST(Findings, OpenWithFailuresAndEndWithDoubts) {
  auto results = gpu_machine();
  results.records = {
      phased_row("blur", "warm", "cpu", 1),
      {"blur", "warm", "cuda:0", "cuda:0", {}, "", Outcome::wrong, "y[3] is 7"},
      {"blur", "warm", "opencl:1", "opencl:1", {}, "", Outcome::error, "no build:\nlog"}};
  for (auto& turn : results.records[0].samples) turn.process = 0;
  results.other_load = 0.5;
  results.interrupted = true;
  EXPECT_THAT(
      findings_of(results),
      ElementsAre("Wrong: For blur in warm, on cuda:0: y[3] is 7.",
                  "Failed: For blur in warm, on opencl:1: no build.", StartsWith("Measured"),
                  StartsWith("Short calls"), no_verdict, HasSubstr("Other programs took 50%"),
                  HasSubstr("Most rows were sampled in one process only"),
                  StartsWith("Interrupted")));
}

TEST(Findings, NameTheBestSettingAndThoseNotClearlySlower) {
  auto results = gpu_machine();
  auto& rows = results.records;
  const auto add = [&](const char* device, std::size_t size, const char* setting, double ms) {
    rows.push_back(
        timed_row("kernel", "resident", device, ms, {{"size", Sides{size}}, {"setting", setting}}));
  };
  add("cuda:0", 2, "a", 2), add("cuda:0", 2, "b", 1), add("cuda:0", 2, "c", 1.01),
      add("cuda:0", 2, "d", 0.1);
  rows.back().outcome = Outcome::wrong;
  add("opencl:1", 2, "a", 3), add("opencl:1", 2, "b", 4), add("cuda:0", 1, "a", 9);
  const auto best = best_of(rows_of(results));
  ASSERT_EQ(best.size(), 3U);
  EXPECT_EQ(best[0].record, &rows[1]);
  EXPECT_THAT(best[0].close, ElementsAre("c"));
  EXPECT_EQ(best[1].record, &rows[4]);
  EXPECT_EQ(best[2].record, &rows[6]);
  EXPECT_THAT(findings_of(results),
              Contains(testing::MatchesRegex(
                  "Best setting: .* CUDA is quickest with b, at 1 ms .* slowest of 3 "
                  "takes 2 times as long .* Not clearly slower: c.")));
}

// The release called its 11 times, of a build from source against nvcc's, a verdict on the APIs.
TEST(Findings, OfTheReleasesFilesJudgeNoApiByUnlikeRows) {
  const auto compared =
      read_results(CROSSKERN_SOURCE "/tests/data/release/h100-compare.json.gz").report.results;
  EXPECT_THAT(compared.findings,
              Contains(testing::MatchesRegex(
                  "Two builds: For mxdefm .* per-call, .*10.5 to 11.5 times.*")));
  EXPECT_THAT(compared.findings, Each(Not(StartsWith("Setting up"))));
  EXPECT_THAT(compared.findings, Contains(HasSubstr("every installed driver")));
  const auto bench =
      read_results(CROSSKERN_SOURCE "/tests/data/release/h100-bench.json.gz").report.results;
  EXPECT_THAT(bench.findings,
              Contains(HasSubstr("a launch among many, OpenCL takes 1.26 us longer")));
  EXPECT_THAT(bench.findings, Each(Not(HasSubstr("starting the driver"))));
}

TEST(Append, KeepsProcessesApartAndEachDeviceOnce) {
  auto results = gpu_machine();
  results.records = {phased_row("a", "warm", "cpu", 1)};
  results.other_load = 0.3;
  auto more = gpu_machine();
  more.records = {phased_row("b", "warm", "cpu", 2)};
  more.interrupted = true;
  append(results, more);
  EXPECT_EQ(results.devices.size(), 4);
  EXPECT_EQ(results.records.at(1).samples.front().process, 8);
  EXPECT_EQ(results.other_load, 0.3);
  EXPECT_THAT(results.findings,
              IsSupersetOf({HasSubstr("For b in warm"), HasSubstr("Interrupted")}));
}

}  // namespace
}  // namespace crosskern::report
