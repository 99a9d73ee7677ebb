#pragma once
// Our code against native baselines, as one Google Benchmark case whose counters hold the ratios.

#include <functional>
#include <string>
#include <vector>

#include "bench/native/baselines.hpp"
#include "bench/native/cufftdx.hpp"
#include "bench/speed/cases.hpp"
#include "crosskern/context.hpp"
#include "runtime/cache_sweep.hpp"

namespace crosskern::speed {

/// A device under test. The baselines run on our own queue.
class OpenDevice {
 public:
  explicit OpenDevice(const DeviceInfo& device);

  Context& context() { return context_; }
  [[nodiscard]] void* native_queue() const { return native_queue_; }
  [[nodiscard]] native::Baselines& baselines() const;
  [[nodiscard]] native::FftBaselines& fft_baselines() const;
  [[nodiscard]] native::DxBaselines& dx_baselines() const;

  /// Empties the device's caches.
  void sweep() { sweep_.run(); }

 private:
  Context context_;
  void* native_queue_;
  CacheSweep sweep_;
};

/// Opening a GPU takes tenths of a second, so its cases share one context.
OpenDevice& opened(const DeviceInfo& device);

struct Contestant {
  native::Run run;
  std::function<void()> prepare = [] {};  ///< Before each run, and not timed
};

/// The seconds of sampling for each contestant, which suit runs of up to a few milliseconds.
inline constexpr double usual_seconds = 0.15;

/// Lets compare() sample the contestants in this process, and returns their median wall times in
/// milliseconds. The first is the case's time too. They all work in `context`.
std::vector<double> median_times(benchmark::State& state, const Context& context,
                                 const std::vector<Contestant>& contestants,
                                 double seconds_each = usual_seconds);

/// The two device copies that read and write `bytes` in all. The faster one is the ceiling.
std::vector<Contestant> copies(OpenDevice& open, std::size_t bytes);

/// Registers `body` as "<name>/<device>". An error ends that case alone.
void add_contest(const std::string& name, const DeviceInfo& device,
                 const std::function<void(benchmark::State&, OpenDevice&)>& body);

}  // namespace crosskern::speed
