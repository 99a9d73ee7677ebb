// Each call into the driver fails in turn, in each way.

#include <gmock/gmock.h>

#include <optional>
#include <utility>

#include "crosskern/crosskern.hpp"
#include "tests/stress/faulty_backend.hpp"
#include "tests/stress/jobs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

using testing::HasSubstr;

class Faults : public DeviceTest {
 protected:
  /// Returns the calls that failed.
  std::set<std::string> sweep(Fault fault, const ContextOptions& options) {
    std::set<std::string> victims;
    for (const auto& job : jobs_for(device())) {
      for (std::size_t spared = 0; !HasFailure(); ++spared) {
        SCOPED_TRACE(job.name + ", call " + std::to_string(spared));
        backend_.arm(fault, spared);
        run(job, fault, options);
        EXPECT_EQ(backend_.live_objects(), 0U);
        if (backend_.victim().empty()) break;
        victims.insert(backend_.victim());
      }
    }
    return victims;
  }

 private:
  void run(const Job& job, Fault fault, ContextOptions options) {
    options.caching = Caching::memory;
    options.cpu_threads = 1;
    std::optional<Context> own;
    Call call;
    const auto check_call = [&] { EXPECT_LT(call(), job_tolerance); };
    if (!attempt(fault, [&] { own.emplace("", options); })) return;
    if (attempt(fault, [&] { call = job.prepare(*own); }) && attempt(fault, check_call) &&
        attempt(fault, check_call) && attempt(fault, [&] {
          call = nullptr;
          own->trim();
        })) {
      EXPECT_EQ(own->counters().device_bytes + own->counters().pinned_bytes, 0U);
      return;
    }
    // Even a driver that answers again does not bring the context back.
    backend_.disarm();
    EXPECT_TRUE(throws<DeviceLost>([&] { Buffer<float>{*own, 1}; }, {"lost", "the test refuses"}));
    EXPECT_TRUE(throws<DeviceLost>([&] { own->queue().finish(); }));
    if (call) {
      EXPECT_TRUE(throws<DeviceLost>(call));
    }
  }

  /// Runs `step`, again if it fails, and returns whether the context is still usable.
  bool attempt(Fault fault, const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const DeviceError& error) {
      EXPECT_THAT(error.what(), HasSubstr("the test refuses to " + backend_.victim()));
      EXPECT_NE(fault, Fault::shortage) << "a second try should have served: " << error.what();
      EXPECT_EQ(dynamic_cast<const OutOfMemory*>(&error) != nullptr, fault == Fault::famine);
      if (fault == Fault::famine) {
        EXPECT_THAT(error.what(), testing::ContainsRegex(device().id + " .* [0-9]+ bytes"));
      }
      const bool has_context = backend_.live_objects() > 0;
      EXPECT_EQ(dynamic_cast<const DeviceLost*>(&error) != nullptr,
                fault == Fault::death && has_context);
    }
    if (fault == Fault::death) return false;
    EXPECT_FALSE(backend_.may_be_copying()) << "the caller's arrays may still be in use";
    backend_.disarm();
    step();
    return true;
  }

  FaultyBackend backend_{device().id};
};

auto every_kind() {
  return testing::IsSupersetOf({"allocate", "compile", "launch", "copy", "wait"});
}

TEST_P(Faults, ThatPassLeaveTheContextUsable) { EXPECT_THAT(sweep(Fault::once, {}), every_kind()); }

TEST_P(Faults, ThatPassLeaveItUsableWithTimingAndTheRingAndNoPool) {
  EXPECT_THAT(
      sweep(Fault::once, {.timing = Timing::device, .pooling = false, .transfer_threads = 1}),
      every_kind());
}

TEST_P(Faults, ThatLastMarkItAsLost) { EXPECT_THAT(sweep(Fault::death, {}), every_kind()); }

TEST_P(Faults, OfMemoryAreTriedAgainAndThenReported) {
  for (const auto fault : {Fault::shortage, Fault::famine}) {
    EXPECT_THAT(sweep(fault, {.transfer_threads = 1}), testing::ElementsAre("allocate"));
  }
}

CROSSKERN_TEST_ON(Faults, devices());

using FullDevice = DeviceTest;

TEST_P(FullDevice, SolvesPaddedHostArraysWholeInsteadOfInParts) {
  FaultyBackend backend{device().id};
  Context own{"", {.timing = Timing::host}};
  HartreeSolver<float> solver{own,
                              {.cell = {{{9, 0, 0}, {0, 9, 0}, {0, 0, 20}}},
                               .mesh = {128, 128, 256},
                               .layout = Layout::padded,
                               .fft = "fused"}};
  PinnedBuffer<float> density{own, solver.size()};
  PinnedBuffer<float> potential{own, solver.size()};
  for (std::size_t at = 0; at < density.size(); ++at) density[at] = static_cast<float>(at % 7);
  const double energy = solver.solve(density, potential).energy;
  const float first = std::exchange(potential[0], 0);

  own.set_timing(Timing::off);
  backend.arm(Fault::famine, 0);
  EXPECT_EQ(solver.solve(density, potential).energy, energy);
  EXPECT_EQ(potential[0], first);
  EXPECT_EQ(backend.victim(), "allocate");
}

CROSSKERN_TEST_ON(FullDevice, compiling_devices());

}  // namespace
}  // namespace crosskern::test
