#pragma once
// Our code against native baselines, turn by turn, as one Google Benchmark case.

#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "bench/native/baselines.hpp"
#include "crosskern/context.hpp"
#include "runtime/cache_sweep.hpp"

namespace crosskern::speed {

/// A device under test. The baselines run on our own queue.
class Arena {
 public:
  explicit Arena(const DeviceInfo& device);

  Context& context() { return context_; }
  [[nodiscard]] void* native_queue() const { return native_queue_; }
  [[nodiscard]] native::Baselines& baselines() const;
  [[nodiscard]] native::FftBaselines& fft_baselines() const;

  /// Empties the device's caches.
  void sweep() { sweep_.run(); }

 private:
  Context context_;
  void* native_queue_;
  CacheSweep sweep_;
};

struct Side {
  native::Run run;
  std::function<void()> prepare = [] {};  ///< Before each run, and not timed
};

/// Each iteration runs every side once, starting with another one each time. The case's time is
/// that of the first side. Returns each side's median wall time in milliseconds.
std::vector<double> duel(benchmark::State& state, const std::vector<Side>& sides);

/// The two device copies that read and write `bytes` in all. The faster one is the ceiling.
std::vector<Side> copies(Arena& arena, std::size_t bytes);

/// Registers `body` as "<name>/<device>". An error of ours ends that case alone.
void add_case(const std::string& name, const DeviceInfo& device, int iterations,
              const std::function<void(benchmark::State&, Arena&)>& body);

void add_launch_cases(const DeviceInfo& device);
void add_mxdefm_cases(const DeviceInfo& device);
void add_turbulence_cases(const DeviceInfo& device);
void add_hartree_cases(const DeviceInfo& device);
void add_fused_cases(const DeviceInfo& device);
void add_harness_cases(const DeviceInfo& device, const std::filesystem::path& folder);
void add_transfer_engine_cases(const DeviceInfo& device);

/// Only in a build with gfortran.
void add_fortran_cases();

}  // namespace crosskern::speed
