// Copies between host and device, and within the device.
#include "bench/micro/one_way.hpp"
#include "bench/micro/tools.hpp"
#include "bench/micro/topology.hpp"
#include "runtime/cache_sweep.hpp"

namespace crosskern::micro {
namespace {

constexpr const char* system_folder = "/sys";

/// No host's caches hold an array of this size, so a copy one way leaves nothing behind for the
/// other. One call then times both, and memory is touched and pinned half as often.
constexpr std::size_t least_uncached_bytes = 256 * mib;

Job both_ways(Context& context, std::size_t bytes) {
  struct Ends {
    FilledBuffer to;
    FilledBuffer from;
    PinnedBuffer<Word> sent;
    PinnedBuffer<Word> received;
    Queue second;
  };
  const auto tools = DeviceTools::of(context);
  const std::size_t count = bytes / sizeof(Word);
  const auto ends = std::make_shared<Ends>(
      Ends{{*tools, bytes}, {*tools, bytes}, {context, count}, {context, count}, Queue{context}});
  context.queue().download(ends->to.words, ends->sent);
  const auto copies = [tools, ends] {
    tools->queue().upload_async(ends->sent, ends->to.words);
    ends->second.download_async(ends->from.words, ends->received);
    // A driver may hold a command back until its queue is waited for, or an event is recorded.
    const auto arrived = ends->second.record();
    tools->queue().finish();
    arrived.wait();
  };
  const auto check = [tools, ends] {
    return exactly(host_holds(ends->received, ends->from.seed) &&
                   tools->holds(ends->to.words.view(), ends->to.seed));
  };
  const auto poison = [tools, ends] {
    tools->fill(ends->to.words.view(), new_seed());
    fill_host(ends->received, new_seed());
  };
  return {.check = check, .poison = poison, .time_steps = [=] { return Calls{{time_of(copies)}}; }};
}

Job on_device(Context& context, std::size_t bytes) {
  const auto tools = DeviceTools::of(context);
  const auto from = std::make_shared<FilledBuffer>(*tools, bytes);
  const auto to = std::make_shared<FilledBuffer>(*tools, bytes);
  const auto sample = [=, sweep = shared<CacheSweep>(identity(context), context)] {
    sweep->run();
    return Calls{{time_of([&] {
      tools->queue().copy(from->words, to->words);
      tools->queue().finish();
    })}};
  };
  return {.check = [=] { return exactly(tools->holds(to->words.view(), from->seed)); },
          .poison = [=] { tools->fill(to->words.view(), new_seed()); },
          .time_steps = sample,
          .parameters = {{"cache", "swept"}}};
}

Benchmark transfer_benchmark(const Part& part) {
  Benchmark benchmark{.bytes = part.size,
                      .scenarios = {Scenario::warm},
                      .effort = effort_for(part, 0.25, 256 * mib)};
  const auto& scenario = part.steps.front();
  if (scenario != "device") {
    benchmark.review = [](std::vector<Record>& records) {
      for (auto& record : records) {
        if (record.gb_s) warn_if_above_link(record, find_device(record.device), system_folder);
      }
    };
  }
  if (scenario != "both" && scenario != "device") {
    benchmark.variants = [part](const DeviceInfo& device, Scenario) {
      return one_way_variants(part, device, system_folder);
    };
    return benchmark;
  }

  const bool is_both = scenario == "both";
  auto variant = make_variant(
      is_both ? "pinned" : "copy", {}, [is_both, bytes = part.size](Context& context, Scenario) {
        return is_both ? both_ways(context, bytes) : on_device(context, bytes);
      });
  const auto size = static_cast<double>(part.size);
  variant.footprint = {.device = 2 * size, .largest = size, .own_host = is_both ? 2 * size : 0};
  benchmark.variants = [variant](const DeviceInfo&, Scenario) { return std::vector{variant}; };
  benchmark.bytes *= 2;
  return benchmark;
}

std::vector<std::size_t> transfer_sizes(const std::vector<DeviceInfo>& devices, bool thorough) {
  if (!thorough) return {4, 4 * kib, 64 * kib, mib, 16 * mib, (has_gpu(devices) ? 256 : 64) * mib};
  std::vector<std::size_t> all;
  for (std::size_t bytes = 4; bytes <= gib; bytes *= 4) all.push_back(bytes);
  return all;
}

bool shares_call(const std::string& scenario, std::size_t size) {
  return scenario == "down" && size >= least_uncached_bytes;
}

}  // namespace

Experiment transfer_experiment() {
  auto labels = one_way_labels();
  labels.emplace_back("copy");
  return {.name = "transfer",
          .summary = "one copy, until the bytes have arrived",
          .scenarios = {"up", "down", "both", "device"},
          .variants = labels,
          .make = transfer_benchmark,
          .shares_call = shares_call,
          .unit = SizeUnit::bytes,
          .usual_sizes = transfer_sizes};
}

}  // namespace crosskern::micro
