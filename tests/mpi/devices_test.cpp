// How ranks choose their devices, and share one cache of programs.
#include "tests/support/devices.hpp"
#include "tests/mpi/ranks.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using RanksOn = DeviceTest;

TEST_P(RanksOn, RanksFillOneCacheAtOnce) {
  if (device().dialect == Dialect::host) GTEST_SKIP() << "it compiles nothing";
  const TemporaryFolder folder;
  const EnvironmentGuard cache{"CROSSKERN_CACHE_DIR", from_first_rank(folder.path())};
  const Source source{.name = "mark",
                      .cuda = R"(extern "C" __global__ void mark(int* to, int n) { *to = 3 * n; })",
                      .opencl = "kernel void mark(global int* to, int n) { *to = 3 * n; }"};
  for (const bool is_filled : {false, true}) {
    auto own = mpi::open_device(MPI_COMM_WORLD, device().id);
    const Program program{own, source};
    const Buffer<int> marked{own, 1};
    own.queue().launch(program.kernel("mark"), {}, marked, rank_in());
    std::vector<int> value(1);
    own.queue().download(marked, value);
    EXPECT_EQ(value[0], 3 * rank_in());
    if (is_filled) {
      EXPECT_EQ(own.counters().compiles, 0U);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

CROSSKERN_TEST_ON(RanksOn, devices());

TEST(Mpi, RanksTakeDevicesInTurn) {
  const auto all = discover().devices;
  for (const auto& device : devices()) {
    if (find_device(device.backend).id != device.id) continue;
    std::vector<std::string> alike;
    for (const auto& other : all) {
      if (other.type == device.type && other.driver == device.driver) alike.push_back(other.id);
    }
    if (device.type == DeviceType::cpu && device.backend == "opencl" &&
        environment_variable("POCL_DEVICES")) {
      EXPECT_EQ(alike.size(), 3U);
    }
    const auto opened = [](const std::string& selector) {
      return mpi::open_device(MPI_COMM_WORLD, selector).device().id;
    };
    EXPECT_EQ(opened(device.backend), alike[rank_in() % alike.size()]);
    EXPECT_EQ(opened(alike.back()), alike.back());
    const EnvironmentGuard by_backend{"CROSSKERN_DEVICE", device.backend};
    EXPECT_EQ(opened(""), alike[rank_in() % alike.size()]);
    const EnvironmentGuard by_index{"CROSSKERN_DEVICE", device.id};
    EXPECT_EQ(opened(""), device.id);
  }
}

}  // namespace
}  // namespace crosskern::test
