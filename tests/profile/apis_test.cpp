// What the probes see of plain programs, against those programs' own counts and clocks.
#include <algorithm>
#include <csignal>

#include "tests/profile/profiling.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;

constexpr std::size_t mib = 1U << 20U;

/// The programs take their API's first GPU, or else its first device.
std::vector<DeviceInfo> programs_devices(const std::string& only_backend = {}) {
  std::vector<DeviceInfo> chosen;
  for (const auto& device : compiling_devices()) {
    if (!only_backend.empty() && device.backend != only_backend) continue;
    if (device.id == find_device(device.backend).id) chosen.push_back(device);
  }
  return chosen;
}

class Profiled : public DeviceTest {
 protected:
  static Words program(const std::string& mode, int count) {
    return {built("profiled-" + device().backend), mode, std::to_string(count)};
  }

  static Words example(Words words) {
    words.insert(words.begin(), built("example-steps-" + device().backend));
    return words;
  }

  /// For a kernel of a tenth of a second or so.
  static int long_turns() { return device().type == DeviceType::cpu ? 400'000 : 40'000'000; }
};

TEST_P(Profiled, HasEachKernelWithItsShapeAndPartsThatAddUp) {
  const auto profile = profile_of(program("launches", 30), {"--runs", "5"});
  const auto& row = profile.row;
  EXPECT_EQ(row["experiment"], "profile");
  EXPECT_EQ(row["device"], device().id);
  EXPECT_EQ(row["runs"], 5);
  EXPECT_EQ(row["samples_ms"].size(), 2U);
  ASSERT_EQ(row["kernels"].size(), 1U);
  const auto& kernel = row["kernels"][0];
  EXPECT_EQ(kernel["name"], device().backend == "cuda" ? "spin<64>" : "spin");
  EXPECT_EQ(kernel["launches"], 30);
  EXPECT_EQ(kernel["items"], Json({256, 1, 1}));
  EXPECT_EQ(kernel["group"], Json({64, 1, 1}));
  // NVIDIA's OpenCL adds a word of its own.
  EXPECT_NEAR(kernel["resources"]["local_bytes"].get<double>(), 64 * 4, 8);
  EXPECT_EQ(kernel["resources"]["registers"].is_number(), device().ptx_architecture != 0);
  EXPECT_EQ(kernel["resources"].at("occupancy").is_number(), device().ptx_architecture != 0);
  EXPECT_EQ(kernel["resources"].at("spill_bytes") == 0, device().type != DeviceType::cpu);
  EXPECT_EQ(row["resources"], kernel["resources"]);
  double sum = 0;
  for (const char* part :
       {"context", "alloc", "copy", "compile", "execute", "read", "free", "other"}) {
    EXPECT_GE(profile.ms(part), -1e-6) << part;
    sum += profile.ms(part);
  }
  EXPECT_NEAR(sum, row["wall_ms"], 1e-6);
  EXPECT_GT(profile.ms("context"), 0);
  EXPECT_GT(profile.ms("compile"), 0);
  EXPECT_EQ(profile.ms("copy") + profile.ms("read"), 0);
  EXPECT_THAT(profile.diagnoses(), IsEmpty());
}

TEST_P(Profiled, GivesAKernelThePrivateMemoryAndOccupancyThatCudaTellsItsProgram) {
  if (device().backend != "cuda") GTEST_SKIP() << "only CUDA tells a program its occupancy";
  const auto profile = profile_of(program("private", 1));
  const auto own = profile.printed();
  const auto& resources = profile.row["resources"];
  ASSERT_GT(own["private_bytes"], 0);
  EXPECT_EQ(resources["private_bytes"], own["private_bytes"]);
  EXPECT_TRUE(resources.at("spill_bytes").is_null());
  EXPECT_NEAR(resources["occupancy"], own["occupancy"], 1e-5);
}

TEST_P(Profiled, GivesAKernelTheTimeOfItsEventsAndTheWaitInARead) {
  const auto once = profile_of(program("long", long_turns()));
  const double own_ms = once.printed()["kernel_ms"];
  const auto& kernel = once.row["kernels"][0];
  // CUDA's events also time the launch, and whatever another process gets in between. There an
  // empty launch comes first.
  EXPECT_LE(kernel["device_ms"], own_ms + 0.1);
  EXPECT_GT(kernel["device_ms"], own_ms / 2);
  if (once.printed().contains("registers")) {
    // CUPTI gives what the hardware sets aside, which is at least 16.
    EXPECT_EQ(kernel["resources"]["registers"],
              std::max(once.printed()["registers"].get<int>(), 16));
  }
  for (const auto& profile : {once, profile_of(program("long", long_turns()), {"--runs", "4"})}) {
    EXPECT_GT(profile.ms("execute"), 2 * profile.ms("read"));
    EXPECT_EQ(profile.row["bytes_down"], mib);
  }
}

TEST_P(Profiled, CountsWorkBesideTheHostsAsOverlap) {
  const auto profile = profile_of(program("overlap", long_turns()));
  EXPECT_GE(profile.ms("other"), profile.printed()["sleep_ms"]);
  EXPECT_GT(profile.row["device_overlap_ms"],
            profile.row["kernels"][0]["device_ms"].get<double>() / 5);
  EXPECT_THAT(profile.findings(), HasSubstr("Overlap: "));
}

TEST_P(Profiled, TellsTheKindsOfHostMemoryApart) {
  const auto profile = profile_of(program("memory", 0));
  std::map<std::string, std::size_t> moved;
  for (const auto& each : profile.row["copies"]) {
    moved[each["direction"].get<std::string>() + ' ' + each["memory"].get<std::string>()] +=
        each["bytes"].get<std::size_t>() / mib;
  }
  const decltype(moved) on_cuda{
      {"up pinned", 1}, {"up pageable", 2}, {"down pinned", 1}, {"down pageable", 1}};
  const decltype(moved) on_opencl{{"up pinned", 1},
                                  {"up mapped", 1},
                                  {"up initial", 1},
                                  {"down mapped", 1},
                                  {"down pageable", 1}};
  EXPECT_EQ(moved, device().backend == "cuda" ? on_cuda : on_opencl);
  EXPECT_EQ(profile.row["bytes_up"], 3 * mib);
  EXPECT_EQ(profile.row["bytes_down"], 2 * mib);
  EXPECT_EQ(profile.row["link"]["up_gb_s"].is_number(), device().type != DeviceType::cpu);
}

TEST_P(Profiled, FollowsThreadsAndChildProcesses) {
  const auto threads = profile_of(program("threads", 20));
  EXPECT_EQ(threads.launches(), 60U);
  EXPECT_GE(threads.ms("other"), 0);
  EXPECT_THAT(threads.diagnoses(), Not(Contains(Key("recreate"))));

  const auto forks = profile_of(program("forks", 7));
  EXPECT_EQ(forks.launches(), 14U);
  EXPECT_EQ(forks.row["processes"], 2);
  EXPECT_THAT(forks.diagnoses(), IsEmpty());
  EXPECT_THAT(forks.findings(), Not(HasSubstr("seen to finish")));
}

TEST_P(Profiled, FollowsTheRanksOfMpirun) {
  if (run_program({"/bin/sh", "-c", "mpirun --version"}).out.find("Open MPI") ==
      std::string::npos) {
    GTEST_SKIP() << "Open MPI is not installed";
  }
  auto command = program("launches", 7);
  command.insert(command.begin(), {"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"});
  EXPECT_EQ(profile_of(command).launches(), 14U);
}

TEST_P(Profiled, KeepsWhatWasSeenBeforeACrash) {
  auto command = program("aborts", 9);
  command.insert(command.begin(), {"sh", "-c", R"(ulimit -c 0; exec "$0" "$@")"});
  const auto profile = profile_of(command, {}, 3);
  EXPECT_EQ(profile.row["status"], "error");
  EXPECT_EQ(profile.row["exit_status"], 128 + SIGABRT);
  EXPECT_EQ(profile.row["runs"], 1);
  EXPECT_TRUE(profile.row["wall_ms"].is_null());
  EXPECT_EQ(profile.launches(), 9U);
  EXPECT_GT(profile.row["kernels"][0]["device_ms"], 0);
  EXPECT_GT(profile.ms("context"), 0);
}

TEST_P(Profiled, CountsOnlyTheContextsThatFollowAClosedOne) {
  EXPECT_THAT(profile_of(program("contexts", 4)).diagnoses(), Contains(Pair("recreate", 3)));
}

TEST_P(Profiled, FindsEveryCostOfThe2013PatternAndNoneOnceMended) {
  constexpr std::size_t steps = 23;
  constexpr std::size_t levels = 400;
  const bool on_gpu = device().type == DeviceType::gpu;
  const std::size_t cells = on_gpu ? 16384 : 128;
  const auto array = levels * cells * sizeof(float);
  const auto plain = profile_of(example({std::to_string(cells)}), {"--runs", "4"});
  EXPECT_EQ(plain.row["bytes_up"], steps * (2 * array + levels * sizeof(float)));
  EXPECT_EQ(plain.row["bytes_down"], steps * array);
  std::map<std::string, std::size_t> expected{
      {"rebuild", steps - 1}, {"realloc", 4 * (steps - 1)},     {"recreate", steps - 1},
      {"resend", steps - 1},  {"small-copies", steps * levels}, {"short-kernels", steps * levels}};
  if (on_gpu) expected["pageable"] = 3 * steps;
  EXPECT_EQ(plain.diagnoses(), expected);
  // The host waits for each command.
  EXPECT_LT(plain.row["device_overlap_ms"], plain.row["wall_ms"].get<double>() / 10);
  const auto& list = plain.document["diagnoses"];
  EXPECT_TRUE(std::is_sorted(list.begin(), list.end(), [](const Json& a, const Json& b) {
    return a["saving_ms"] > b["saving_ms"];
  }));
  EXPECT_THAT(list.dump(), HasSubstr(device().backend == "cuda" ? "cudaMalloc" : "clCreateBuffer"));

  EXPECT_THAT(profile_of(example({std::to_string(cells), "all"})).diagnoses(), IsEmpty());
}

CROSSKERN_TEST_ON(Profiled, programs_devices());

using ProfiledOpenCl = Profiled;

TEST_P(ProfiledOpenCl, FollowsALoaderThatIsOpenedAsItRuns) {
  const auto profile = profile_of({built("profiled-opencl-opened"), "memory", "0"});
  EXPECT_EQ(profile.launches(), 1U);
  EXPECT_EQ(profile.row["bytes_up"], 3 * mib);
}

TEST_P(ProfiledOpenCl, FollowsAWrapperThatHasTheLoadersNames) {
  const auto profile = profile_of({built("profiled-opencl-wrapped"), "launches", "3"});
  EXPECT_EQ(profile.launches(), 3U);
}

/// The microseconds of the first launch's call that come before its kernel's start, and after it.
std::pair<double, double> around_first_kernel(const Words& command) {
  const TemporaryFolder folder;
  profile_of(command, {"--runs", "1", "--trace", folder / "trace.json"});
  const auto trace = nlohmann::json::parse(read_file(folder / "trace.json"));
  std::map<std::string, nlohmann::json> slices;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X") slices.emplace(event.at("name"), event);
  }
  const auto& call = slices.at("clEnqueueNDRangeKernel");
  const double before = slices.at("spin").at("ts").get<double>() - call.at("ts").get<double>();
  return {before, call.at("dur").get<double>() - before};
}

TEST_P(ProfiledOpenCl, PlacesAFirstKernelWhereItRanInASlowCall) {
  const auto slow = built("profiled-opencl-wrapped");
  constexpr double half_the_pause_us = 150'000;
  // The `long` program goes on to a read, and `launches` queues no further command.
  EXPECT_GT(around_first_kernel({slow, "long", "1"}).first, half_the_pause_us);
  EXPECT_GT(around_first_kernel({slow, "launches", "1"}).first, half_the_pause_us);
  EXPECT_GT(around_first_kernel({"LINGERS=1", slow, "long", "1"}).second, half_the_pause_us);
  EXPECT_GT(around_first_kernel({"LINGERS=1", slow, "launches", "1"}).second, 0);
}

TEST_P(ProfiledOpenCl, TakesNoRelayOfNewDataForAResend) {
  auto found = profile_of(program("relay", 6)).diagnoses();
  found.erase("pageable");  // Its arrays are, and whether pinning them pays depends on the host.
  EXPECT_THAT(found, IsEmpty());
}

TEST_P(ProfiledOpenCl, SeesWhatMapsSendAgainAndWhatASubBufferWrote) {
  const auto profile = profile_of(program("remap", 5));
  EXPECT_THAT(profile.diagnoses(), Contains(Pair("resend", 4)));
  EXPECT_EQ(profile.row["bytes_down"], mib);
}

TEST_P(ProfiledOpenCl, CountsTheBytesOfImages) {
  const auto profile = profile_of(program("image", 0));
  EXPECT_EQ(profile.row["bytes_up"], 64 * 32 * 16);
  EXPECT_EQ(profile.row["bytes_down"], 64 * 16 * 16);
}

TEST_P(ProfiledOpenCl, NamesAndCountsTheCallsThatItCannotClassify) {
  auto command = program("extension", 5);
  command.insert(command.begin(), {"profile", "--runs", "1", "--"});
  const auto outcome = run_crosskern(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("clIcdGetPlatformIDsKHR (5)"));
}

TEST_P(ProfiledOpenCl, LosesNoCallWhenTheRingGoesRoundManyTimes) {
  const auto profile = profile_of(program("calls", 500'000));
  const auto& calls = profile.row["calls"];
  const auto call =
      std::ranges::find(calls, "clSetKernelArg", [](const Json& each) { return each["name"]; });
  ASSERT_NE(call, calls.end());
  EXPECT_EQ((*call)["count"], 500'002);
}

CROSSKERN_TEST_ON(ProfiledOpenCl, programs_devices("opencl"));

using ProfiledCuda = Profiled;

TEST_P(ProfiledCuda, CountsWhatAGraphRunsAndNotItsCapture) {
  const auto profile = profile_of(program("graph", 5));
  EXPECT_EQ(profile.launches(), 10U);
  EXPECT_EQ(profile.row["bytes_up"], 5 * mib);
}

TEST_P(ProfiledCuda, SeesALibrarysKernels) {
  const auto profile = profile_of(program("transforms", 6));
  EXPECT_THAT(profile.row["kernels"][0]["name"].get<std::string>(), HasSubstr("fft"));
  EXPECT_EQ(profile.row["kernels"][0]["launches"], 6);
}

TEST_P(ProfiledCuda, GivesShortKernelsNoRatioToThoseThatEventsTime) {
  const auto other = "'" + built("profiled-opencl") + "' launches 9";
  const auto profile = profile_of(program("launches", 9), {"--runs", "1", "--vs", other});
  const auto& pair = profile.document["kernel_pairs"].at(0);
  EXPECT_EQ(pair["name"], "spin");
  EXPECT_EQ(pair["b_launches"], 9);
  EXPECT_TRUE(pair["ratio"].is_null());
  EXPECT_NE(profile.document["results"][1]["ratios"][0]["contrast"], "api");
}

TEST_P(ProfiledCuda, SaysThatAnotherProfilerHasTheDriver) {
  auto command = program("launches", 1);
  command.insert(command.begin(), "CUDA_INJECTION64_PATH=libm.so.6");
  EXPECT_THAT(profile_of(command, {}, 2).findings(), HasSubstr("another profiler"));
}

CROSSKERN_TEST_ON(ProfiledCuda, programs_devices("cuda"));

}  // namespace
}  // namespace crosskern::test
