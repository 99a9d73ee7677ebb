// Copies of pageable memory through the layer, against the quicker of the driver's two calls.
#include <fmt/format.h>

#include <algorithm>

#include "bench/speed/contest.hpp"
#include "compare/engine/clock.hpp"
#include "crosskern/error.hpp"

namespace crosskern::speed {
namespace {

enum class Direction { up, down };

void copy(benchmark::State& state, OpenDevice& open, Direction direction, std::size_t bytes,
          bool pins) {
  constexpr std::size_t page = 4096;
  std::vector<std::byte> storage(3 * bytes + page);
  for (std::size_t at = 0; at < storage.size(); ++at)
    storage[at] = std::byte(at * 31 + (at >> 12U));
  const auto aligned =
      std::span{storage}.subspan(-reinterpret_cast<std::uintptr_t>(storage.data()) % page);
  const auto ours = aligned.first(bytes);

  auto& queue = open.context().queue();
  Buffer<std::byte> buffer{open.context(), bytes};
  const auto pinned = pins ? PinnedRange{open.context(), ours} : PinnedRange{};
  if (pins && !pinned.is_pinned()) throw Unsupported{"this API cannot pin a caller's array"};
  queue.upload(ours, buffer);

  // Each contestant has an array of its own, so that none finds it warmer in the caches.
  const auto driver = open.baselines().driver(open.native_queue());
  const bool up = direction == Direction::up;
  const auto native_copy = [&](std::size_t contestant, native::CopyCall call) {
    const auto route = driver->route(native::HostMemory::pageable,
                                     aligned.subspan(contestant * bytes, bytes), buffer.native());
    return [route, up, call] { (up ? route.upload : route.download)(call); };
  };
  // Long enough for our helpers to fall asleep, which is their worst case.
  const auto pause = [] {
    for (const auto end = engine::steady_now() + Milliseconds{0.5}; engine::steady_now() < end;)
      continue;
  };
  const auto ms = median_times(
      state, open.context(),
      {{[&] { up ? queue.upload(ours, buffer) : queue.download(buffer, ours); }, pause},
       {native_copy(1, native::CopyCall::blocking), pause},
       {native_copy(2, native::CopyCall::queued), pause}},
      bytes < (64U << 20U) ? usual_seconds : 0.4);  // A driver takes 35 ms for 256 MiB.

  const double driver_ms = std::min(ms[1], ms[2]);
  state.counters["ours_GBps"] = static_cast<double>(bytes) / ms[0] / 1e6;
  state.counters["driver_GBps"] = static_cast<double>(bytes) / driver_ms / 1e6;
  state.counters["speed_up"] = driver_ms / ms[0];
}

}  // namespace

void add_transfer_engine_cases(const DeviceInfo& device) {
  constexpr std::size_t most_kibibytes = 256 << 10U;
  for (const auto direction : {Direction::up, Direction::down}) {
    const auto add = [&](std::size_t kibibytes, bool pins) {
      add_contest(fmt::format("engine/{}/{}/{}KiB", pins ? "pinned_range" : "pageable",
                              direction == Direction::up ? "up" : "down", kibibytes),
                  device, [=](benchmark::State& state, OpenDevice& open) {
                    copy(state, open, direction, kibibytes << 10U, pins);
                  });
    };
    for (std::size_t size = 4; size <= most_kibibytes; size *= 2) add(size, false);
    add(most_kibibytes, true);
  }
}

}  // namespace crosskern::speed
