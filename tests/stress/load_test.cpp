// Many threads, many calls and many contexts.

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <latch>
#include <limits>

#include "crosskern/crosskern.hpp"
#include "tests/stress/jobs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

using Load = DeviceTest;

constexpr std::size_t threads = 8;

template <class Work>
void side_by_side(Work work) {
  std::latch start{threads};
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (std::size_t at = 0; at < threads; ++at) {
    running.push_back(std::async(std::launch::async, [&, at] {
      start.arrive_and_wait();
      work(at);
    }));
  }
  for (auto& each : running) each.get();
}

TEST_P(Load, OfEightThreadsWithAContextEachGivesRightResults) {
  const TemporaryFolder folder;
  const Trace trace{folder / "trace.json"};
  const auto jobs = jobs_for(device());
  side_by_side([&](std::size_t thread) {
    EXPECT_FALSE(discover().devices.empty());
    auto own = open({.timing = thread % 2 ? Timing::host : Timing::off, .transfer_threads = 2});
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      const auto& job = jobs[(at + thread / 2) % jobs.size()];
      const auto call = job.prepare(own);
      for (int round = 0; round < 3; ++round) EXPECT_LT(call(), job_tolerance) << job.name;
      if (thread == 0) {
        EXPECT_LE(cache_info().bytes, cache_info().limit_bytes);
      }
    }
    // Large enough for the transfer engine's own threads.
    const std::vector<std::size_t> sent(1U << 19U, thread);
    std::vector<std::size_t> fetched(sent.size());
    Buffer<std::size_t> buffer{own, sent.size()};
    own.queue().upload(sent, buffer);
    own.queue().download(buffer, fetched);
    EXPECT_TRUE(fetched == sent);
  });
}

TEST_P(Load, OfEightThreadsThatTakeTurnsOnOneContextGivesRightResults) {
  auto own = open();
  std::vector<Call> calls;
  for (const auto& job : jobs_for(device())) calls.push_back(job.prepare(own));
  std::mutex turn;
  side_by_side([&](std::size_t) {
    for (const auto& call : calls) {
      const std::scoped_lock lock{turn};
      EXPECT_LT(call(), job_tolerance);
    }
  });
}

bool is_thorough() { return environment_variable("CROSSKERN_TEST_THOROUGH") == "1"; }

struct Footprint {
  double heap = 0;
  double resident = 0;

  static Footprint now() {
    const auto heap = mallinfo2();
    double pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> pages;
    return {static_cast<double>(heap.uordblks + heap.hblkhd),
            pages * static_cast<double>(sysconf(_SC_PAGESIZE))};
  }
};

/// A driver's thread may still be freeing the last round's objects, which raises that one reading.
/// A leak raises them all.
Footprint least_footprint(const std::function<void()>& round) {
  constexpr double unknown = std::numeric_limits<double>::infinity();
  Footprint least{unknown, unknown};
  for (int reading = 0; reading < 16; ++reading) {
    round();
    const auto now = Footprint::now();
    least = {std::min(least.heap, now.heap), std::min(least.resident, now.resident)};
  }
  return least;
}

/// Needs the GLIBC_TUNABLES that CTest sets: see CMakeLists.txt.
void expect_flat(std::size_t rounds, const std::function<void()>& round) {
  for (std::size_t at = 0; at < rounds / 10; ++at) round();
  const auto before = least_footprint(round);
  for (std::size_t at = 0; at < rounds; ++at) round();
  const auto after = least_footprint(round);
  std::cout << rounds << " rounds: the heap grew by " << after.heap - before.heap
            << " bytes, and resident memory by " << after.resident - before.resident << '\n';
  EXPECT_LT(after.heap - before.heap, 128 << 10U);
  EXPECT_LT(after.resident - before.resident, 16 << 20U);
}

using Soak = DeviceTest;

TEST_P(Soak, OfWarmCallsLeavesMemoryFlat) {
  auto own = open({.cpu_threads = 1});
  std::vector<Call> calls;
  for (const auto& job : jobs_for(device())) calls.push_back(job.prepare(own));
  for (int round = 0; round < 2; ++round) {  // In the first, one job takes another's idle blocks.
    for (const auto& call : calls) call();
  }
  const auto counters = own.counters();
  std::size_t next = 0;
  expect_flat(is_thorough() ? 100'000 : 2000,
              [&] { ASSERT_LT(calls[next++ % calls.size()](), job_tolerance); });
  EXPECT_EQ(own.counters(), counters);
}

TEST_P(Soak, OfContextsLeavesMemoryFlat) {
  if (device().backend == "cuda") {
    context();  // Or the primary context would end in each round, and free what had leaked.
  } else {
    close_shared_contexts();  // PoCL's compiler grows with each program until no context is left.
  }
  const auto jobs = jobs_for(device());
  std::size_t next = 0;
  // No API tells this process's share of a GPU, but 1000 such buffers would not fit in it.
  const std::size_t ballast =
      device().type == DeviceType::cpu ? 1 << 20U : device().memory_bytes / 256;
  expect_flat(is_thorough() ? 1000 : 10 * jobs.size(), [&] {
    auto own = open({.cpu_threads = 1});
    const Buffer<std::byte> buffer{own, ballast};
    ASSERT_LT(jobs[next++ % jobs.size()].prepare(own)(), job_tolerance);
  });
}

CROSSKERN_TEST_ON(Load, devices());
CROSSKERN_TEST_ON(Soak, devices());

}  // namespace
}  // namespace crosskern::test
