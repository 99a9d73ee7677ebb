#include "compare/engine/host_probe.hpp"

#include <cstdint>
#include <cstring>

#include "compare/engine/clock.hpp"

namespace crosskern::engine {
namespace {

constexpr Milliseconds pause{500};

/// More than a core's own caches hold, and a few milliseconds' work.
constexpr std::size_t copied_bytes = std::size_t{16} << 20U;

/// Each step needs the last, so the time is that of the core's clock.
void run_loop() {
  volatile std::uint64_t kept = 1;
  std::uint64_t value = kept;
  for (int step = 0; step < 100'000; ++step) value = (value ^ (value >> 7U)) * 2654435761U + 1;
  kept = value;
}

template <class Work>
Turn turn_of(std::size_t pass, Work work) {
  work();
  return {pass, {time_of(work).count(), time_of(work).count()}};
}

}  // namespace

void HostProbe::sample(std::size_t pass) {
  if (last_pass_ == pass && steady_now() - last_time_ < pause) return;
  bytes_.resize(2 * copied_bytes);
  samples_["loop"].push_back(turn_of(pass, run_loop));
  samples_["copy"].push_back(
      turn_of(pass, [this] { std::memcpy(&bytes_[copied_bytes], bytes_.data(), copied_bytes); }));
  last_pass_ = pass;
  last_time_ = steady_now();
}

}  // namespace crosskern::engine
