#include "compare/engine/host_probe.hpp"

#include <cstdint>
#include <cstring>

#include "compare/engine/clock.hpp"

namespace crosskern::engine {
namespace {

constexpr Milliseconds pause{500};

/// More than most cores' own caches hold. A longer copy would mostly time pre-emption.
constexpr std::size_t copied_bytes = std::size_t{2} << 20U;

/// Independent chains fill the core, so the time follows its clock and a busy sibling thread too.
void run_loop() {
  volatile std::uint64_t kept = 1;
  std::uint64_t a = kept;
  std::uint64_t b = kept;
  std::uint64_t c = kept;
  std::uint64_t d = kept;
  for (std::uint64_t step = 0; step < 100'000; ++step) {
    a += (a >> 3U) ^ step;
    b += (b >> 5U) ^ step;
    c += (c >> 7U) ^ step;
    d += (d >> 9U) ^ step;
  }
  kept = a + b + c + d;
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
