// The life of a buffer. A driver may put off the real work until the first use.
#include <array>

#include "bench/micro/experiments.hpp"
#include "bench/micro/tools.hpp"

namespace crosskern::micro {
namespace {

constexpr std::size_t page_words = 4096 / sizeof(Word);

/// Creates, touches and frees one buffer of `count` words. With `checks`, it throws WrongResult
/// unless each page holds what was written, which a new seed tells from an earlier life's words.
using Life = Calls (*)(DeviceTools& tools, std::size_t count, bool checks);

void require_pages(DeviceTools& tools, BufferView<Word> words, Word seed) {
  if (!tools.holds(words, seed, page_words)) {
    throw WrongResult{"a page does not hold the word that was written to it", 1};
  }
}

Milliseconds touch(DeviceTools& tools, BufferView<Word> words, bool checks) {
  const auto seed = new_seed();
  const auto time = time_of([&] { tools.fill(words, seed, page_words); });
  if (checks) require_pages(tools, words, seed);
  return time;
}

Calls raw(DeviceTools& tools, std::size_t count, bool checks) {
  auto& driver = tools.driver();
  tools.context().trim();
  std::shared_ptr<void> handle;
  const auto create = time_of([&] { handle = driver.allocate(count * sizeof(Word)); });
  const auto words = BufferView<Word>::borrow(tools.context(), handle.get(), count);
  return {{create}, {touch(tools, words, checks)}, {time_of([&] { handle.reset(); })}};
}

Calls device_buffer(DeviceTools& tools, std::size_t count, bool checks) {
  std::optional<Buffer<Word>> buffer;
  const auto create = time_of([&] { buffer.emplace(tools.context(), count); });
  const auto first_touch = touch(tools, buffer->view(), checks);
  return {{create}, {first_touch}, {time_of([&] { buffer.reset(); })}};
}

Calls pinned_buffer(DeviceTools& tools, std::size_t count, bool checks) {
  const auto seed = new_seed();
  std::optional<PinnedBuffer<Word>> buffer;
  const auto create = time_of([&] { buffer.emplace(tools.context(), count); });
  const auto first_touch = time_of([&] {
    for (std::size_t at = 0; at < count; at += page_words) {
      (*buffer)[at] = pattern(at / page_words, seed);
    }
  });
  if (checks) {
    auto copy = tools.allocate(count * sizeof(Word));
    tools.queue().upload(*buffer, copy);
    require_pages(tools, copy.view(), seed);
  }
  return {{create}, {first_touch}, {time_of([&] { buffer.reset(); })}};
}

/// The rows share the pools. This one finds them empty, and leaves them so.
template <Life OurBuffer>
Calls unpooled(DeviceTools& tools, std::size_t count, bool checks) {
  tools.context().trim();
  auto calls = OurBuffer(tools, count, checks);
  calls.back().wall += time_of([&] { tools.context().trim(); });
  return calls;
}

/// This row finds a block in the pool that has been used.
template <Life OurBuffer>
Calls pooled(DeviceTools& tools, std::size_t count, bool checks) {
  const auto allocations = [&] {
    const auto counters = tools.context().counters();
    return counters.device_allocations + counters.pinned_allocations;
  };
  OurBuffer(tools, count, checks);
  const auto before = allocations();
  auto calls = OurBuffer(tools, count, checks);
  if (allocations() != before) throw Unsupported{"the pool keeps no block of this size"};
  return calls;
}

struct Allocator {
  const char* label;
  Life life;
  const char* baseline;
  bool on_host = false;
};

constexpr std::array allocators{Allocator{"raw", raw, ""},
                                Allocator{"unpooled", unpooled<device_buffer>, "raw"},
                                Allocator{"pooled", pooled<device_buffer>, "raw"},
                                Allocator{"pinned", unpooled<pinned_buffer>, "", true},
                                Allocator{"pinned-pooled", pooled<pinned_buffer>, "pinned", true}};

/// No buffer outlives its call, so the check has a life of its own.
Job alloc_job(Context& context, Life life, std::size_t count) {
  const auto tools = DeviceTools::of(context);
  tools->kernel("fill");
  // NVIDIA's driver cuts small buffers from blocks of 2 MiB, and gives a block back with its last
  // buffer. On an H200, creating one took 2 us beside another and 35 alone, so there is always one.
  const auto neighbour = std::make_shared<Buffer<Word>>(context, 1);
  return {.check =
              [tools, life, count, neighbour] {
                life(*tools, count, true);
                return true;
              },
          .time_steps = [=] { return life(*tools, count, false); }};
}

Benchmark alloc_benchmark(const Part& part) {
  const auto variants = [bytes = part.size](const DeviceInfo& device, Scenario) {
    const auto size = static_cast<double>(bytes);
    std::vector<Variant> list;
    for (const auto& way : allocators) {
      auto& variant = list.emplace_back(
          make_variant(way.label, way.baseline, [way, bytes](Context& context, Scenario) {
            return alloc_job(context, way.life, bytes / sizeof(Word));
          }));
      variant.footprint = {.device = size, .largest = size, .own_host = way.on_host ? size : 0};
      // The raw calls are not alike: cuMemAlloc allocates, and clCreateBuffer only promises to.
      if (way.life == raw) variant.method = "the raw call of " + device.backend;
    }
    return list;
  };
  return {.scenarios = {Scenario::warm},
          .variants = variants,
          .effort = effort_for(part, 0.25, 128 * mib)};
}

std::vector<std::size_t> alloc_sizes(const std::vector<DeviceInfo>& /*devices*/, bool thorough) {
  if (!thorough) return {4 * kib, mib, 64 * mib};
  return {4 * kib, 64 * kib, mib, 16 * mib, 256 * mib, gib};
}

}  // namespace

Experiment alloc_experiment() {
  Names labels;
  for (const auto& way : allocators) labels.emplace_back(way.label);
  return {.name = "alloc",
          .summary = "create a buffer, write a word to each page, free it",
          .scenarios = {"create", "first-touch", "free"},
          .variants = labels,
          .make = alloc_benchmark,
          .shares_call = [](const std::string&, std::size_t) { return true; },
          .unit = SizeUnit::bytes,
          .usual_sizes = alloc_sizes};
}

}  // namespace crosskern::micro
