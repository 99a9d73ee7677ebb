// Copies of pageable memory through the layer, against the quicker of the driver's two calls.
#include <fmt/format.h>

#include <algorithm>

#include "compare/engine/sampling.hpp"
#include "bench/speed/duel.hpp"
#include "crosskern/error.hpp"

namespace crosskern::speed {
namespace {

enum class Direction { up, down };

void copy(benchmark::State& state, Arena& arena, Direction direction, std::size_t bytes,
          bool pins) {
  constexpr std::size_t page = 4096;
  std::vector<std::byte> storage(3 * bytes + page);
  for (std::size_t at = 0; at < storage.size(); ++at)
    storage[at] = std::byte(at * 31 + (at >> 12U));
  const auto aligned =
      std::span{storage}.subspan(-reinterpret_cast<std::uintptr_t>(storage.data()) % page);
  const auto ours = aligned.first(bytes);

  auto& queue = arena.context().queue();
  Buffer<std::byte> buffer{arena.context(), bytes};
  const auto pinned = pins ? PinnedRange{arena.context(), ours} : PinnedRange{};
  if (pins && !pinned.is_pinned()) throw Unsupported{"this API cannot pin a caller's array"};
  queue.upload(ours, buffer);

  // Each side has an array of its own, so that none finds it warmer in the caches.
  const auto driver = arena.baselines().driver(arena.native_queue());
  const bool up = direction == Direction::up;
  const auto native_copy = [&](std::size_t side, native::Call call) {
    const auto route = driver->route(native::HostMemory::pageable,
                                     aligned.subspan(side * bytes, bytes), buffer.native());
    return [route, up, call] { (up ? route.upload : route.download)(call); };
  };
  // Long enough for our helpers to fall asleep, which is their worst case.
  const auto pause = [] {
    for (const auto end = bench::steady_now() + Milliseconds{0.5}; bench::steady_now() < end;)
      continue;
  };
  const auto ms =
      duel(state, {{[&] { up ? queue.upload(ours, buffer) : queue.download(buffer, ours); }, pause},
                   {native_copy(1, native::Call::blocking), pause},
                   {native_copy(2, native::Call::queued), pause}});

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
      const auto iterations = std::clamp<std::size_t>(most_kibibytes / kibibytes, 9, 200);
      add_case(fmt::format("engine/{}/{}/{}KiB", pins ? "pinned_range" : "pageable",
                           direction == Direction::up ? "up" : "down", kibibytes),
               device, static_cast<int>(iterations), [=](benchmark::State& state, Arena& arena) {
                 copy(state, arena, direction, kibibytes << 10U, pins);
               });
    };
    for (std::size_t size = 4; size <= most_kibibytes; size *= 2) add(size, false);
    add(most_kibibytes, true);
  }
}

}  // namespace crosskern::speed
