// The life of a buffer. A driver may put off the real work until the first use.
#include <array>

#include "bench/micro/experiments.hpp"
#include "crosskern/error.hpp"

namespace crosskern::micro {
namespace {

constexpr std::size_t page_words = 4096 / sizeof(Word);

/// One life, with a check of the pages if `checks`. A new seed tells it from the last life's words.
using Life = Times (*)(Station& station, std::size_t count, Word seed, bool checks);

Milliseconds touch(Station& station, BufferView<Word> words, Word seed, bool checks) {
  const auto time = timed([&] { station.fill(words, seed, page_words); });
  if (checks) require(station.holds(words, seed, page_words));
  return time;
}

Times raw(Station& station, std::size_t count, Word seed, bool checks) {
  auto& driver = station.driver();
  std::shared_ptr<void> handle;
  const auto create = timed([&] { handle = driver.allocate(count * sizeof(Word)); });
  const auto words = BufferView<Word>::borrow(station.context(), handle.get(), count);
  return {create, touch(station, words, seed, checks), timed([&] { handle.reset(); })};
}

Times pooled(Station& station, std::size_t count, Word seed, bool checks) {
  std::optional<Buffer<Word>> buffer;
  return {timed([&] { buffer.emplace(station.context(), count); }),
          touch(station, buffer->view(), seed, checks), timed([&] { buffer.reset(); })};
}

Times pinned_pooled(Station& station, std::size_t count, Word seed, bool checks) {
  std::optional<PinnedBuffer<Word>> buffer;
  const auto create = timed([&] { buffer.emplace(station.context(), count); });
  const auto first_touch = timed([&] {
    for (std::size_t at = 0; at < count; at += page_words) {
      (*buffer)[at] = pattern(at / page_words, seed);
    }
  });
  if (checks) {
    auto copy = station.allocate(count * sizeof(Word));
    station.queue().upload(*buffer, copy);
    require(station.holds(copy.view(), seed, page_words));
  }
  return {create, first_touch, timed([&] { buffer.reset(); })};
}

/// Contenders share the pools: this one finds them empty, and leaves them so.
template <Life Pooled>
Times unpooled(Station& station, std::size_t count, Word seed, bool checks) {
  station.context().trim();
  auto times = Pooled(station, count, seed, checks);
  times.back() += timed([&] { station.context().trim(); });
  return times;
}

/// And this one finds there a block that has been used.
template <Life Pooled>
Times primed(Station& station, std::size_t count, Word seed, bool checks) {
  const auto allocations = [&] {
    const auto counters = station.context().counters();
    return counters.device_allocations + counters.pinned_allocations;
  };
  Pooled(station, count, station.new_seed(), checks);
  const auto before = allocations();
  auto times = Pooled(station, count, seed, checks);
  if (allocations() != before) throw Unsupported{"the pool keeps no block of this size"};
  return times;
}

struct Variant {
  const char* name;
  Life life;
  const char* baseline;
  bool on_host = false;
};

constexpr std::array variants{Variant{"raw", raw, ""}, Variant{"unpooled", unpooled<pooled>, "raw"},
                              Variant{"pooled", primed<pooled>, "raw"},
                              Variant{"pinned", unpooled<pinned_pooled>, "", true},
                              Variant{"pinned-pooled", primed<pinned_pooled>, "pinned", true}};

Probe open(Station& station, const Variant& variant, std::size_t bytes) {
  station.require_room(bytes);
  if (variant.on_host) require_host_room(bytes);
  const auto live = [&station, variant, count = bytes / sizeof(Word)](bool checks) {
    return variant.life(station, count, station.new_seed(), checks);
  };
  return {[live] { return live(false); },
          [live] {
            live(true);
            return 0.0;
          }};
}

std::vector<std::string> steps() { return {"create", "first-touch", "free"}; }

std::vector<Round> plan_allocations(Lab& lab) {
  std::vector<Round> rounds;
  for (const auto bytes :
       lab.sizes({4 * kib, mib, 64 * mib}, {4 * kib, 64 * kib, mib, 16 * mib, 256 * mib, gib})) {
    auto& round = rounds.emplace_back(Round{"alloc", steps(), bytes});
    for (const auto& device : lab.settings().devices) {
      for (const auto& variant : variants) {
        // The raw calls are not alike: cuMemAlloc allocates, and clCreateBuffer only promises to.
        round.entries.push_back(
            {device, variant.name,
             [&lab, device, variant, bytes] { return open(lab.station(device), variant, bytes); },
             variant.baseline, variant.life != raw});
      }
    }
  }
  return rounds;
}

}  // namespace

Experiment alloc_experiment() {
  std::vector<std::string> names;
  names.reserve(variants.size());
  for (const auto& variant : variants) names.emplace_back(variant.name);
  return {"alloc",      "create a buffer, write a word to each page, free it",
          steps(),      names,
          Sizes::bytes, plan_allocations};
}

}  // namespace crosskern::micro
