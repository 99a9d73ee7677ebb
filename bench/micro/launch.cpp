// What it costs to start a kernel that does next to nothing: it adds to one counter.
#include <algorithm>
#include <array>
#include <utility>

#include "bench/micro/experiments.hpp"
#include "bench/micro/tools.hpp"

namespace crosskern::micro {
namespace {

/// Few enough to fit a driver's queue, which blocks the caller when it is full.
constexpr std::size_t batch = 200;

/// A word on the device, and what the kernels so far should have made of it.
struct Counter {
  explicit Counter(Context& context) : tools{DeviceTools::of(context)}, word{context, 1} {
    tools->queue().upload(std::array{expected}, word);
    tools->queue().finish();
  }

  template <std::size_t... I>
  void add(const Kernel& kernel, Word first, std::index_sequence<I...> /*values*/) {
    tools->queue().launch(kernel, shape, word, (first + Word{I})...);
    expected += ((first + Word{I}) + ...);
  }

  std::shared_ptr<DeviceTools> tools;
  Buffer<Word> word;
  LaunchShape shape = tools->cover(1);
  Word expected = 7;
};

template <class Sample>
Job counted(const std::shared_ptr<Counter>& counter, std::size_t launches, const Sample& sample) {
  return {.check =
              [counter] {
                return exactly(counter->tools->first_word(counter->word) == counter->expected);
              },
          .time_steps = [=] { return Calls{{sample() / static_cast<double>(launches)}}; },
          .parameters = {{"launches", launches}}};
}

enum class Wait { untimed, queue, event };

struct Style {
  std::size_t launches = 1;
  Wait wait = Wait::queue;
  Timing timing = Timing::off;
  bool changes_values = false;  ///< Each launch has values that differ from those of the last
};

/// Switches the phase clock on for a while. The other rows share the context, and need it off.
class ScopedTiming {
 public:
  ScopedTiming(Context& context, Timing timing) : context_{context} { context_.set_timing(timing); }
  ScopedTiming(const ScopedTiming&) = delete;
  ScopedTiming& operator=(const ScopedTiming&) = delete;
  ~ScopedTiming() { context_.set_timing(Timing::off); }

 private:
  Context& context_;
};

template <std::size_t Values>
Job queued(Context& context, Style style) {
  const auto counter = std::make_shared<Counter>(context);
  const auto kernel = counter->tools->kernel("tick" + std::to_string(Values));
  return counted(counter, style.launches, [counter, kernel, style] {
    auto& queue = counter->tools->queue();
    const ScopedTiming timing{counter->tools->context(), style.timing};
    const auto time = time_of([&] {
      for (Word at = 0; at < style.launches; ++at) {
        counter->add(kernel, style.changes_values ? at + 1 : 1, std::make_index_sequence<Values>{});
      }
      if (style.wait == Wait::queue) queue.finish();
      if (style.wait == Wait::event) queue.record().wait();
    });
    queue.finish();
    return time;
  });
}

Job graph(Context& context, Style style) {
  // The graph must go before the tools, which own its driver.
  struct Graph {
    std::shared_ptr<Counter> counter;
    native::Run launch;
  };
  const auto counter = std::make_shared<Counter>(context);
  const Graph made{counter, counter->tools->driver().graph(counter->word.native(), style.launches)};
  return counted(counter, style.launches, [made, style] {
    made.counter->expected += static_cast<Word>(style.launches);
    return time_of(made.launch);
  });
}

struct LaunchWay {
  const char* scenario;
  const char* label;
  const char* baseline;
  Job (*make)(Context&, Style);
  Style style;
};

constexpr Style enqueue{.launches = batch, .wait = Wait::untimed};
constexpr Style changing{.launches = batch, .wait = Wait::untimed, .changes_values = true};

constexpr std::array launch_ways{
    LaunchWay{"enqueue", "queue", "", queued<1>, enqueue},
    LaunchWay{"round-trip", "queue", "", queued<1>, {}},
    LaunchWay{"round-trip", "graph", "queue", graph, {}},
    LaunchWay{"back-to-back", "queue", "", queued<1>, {batch}},
    LaunchWay{"back-to-back", "graph", "queue", graph, {batch}},
    LaunchWay{"arguments", "1-value", "", queued<1>, enqueue},
    LaunchWay{"arguments", "8-values", "1-value", queued<8>, enqueue},
    LaunchWay{"arguments", "32-values", "1-value", queued<32>, enqueue},
    LaunchWay{"arguments", "1-changing", "1-value", queued<1>, changing},
    LaunchWay{"arguments", "8-changing", "8-values", queued<8>, changing},
    LaunchWay{"arguments", "32-changing", "32-values", queued<32>, changing},
    LaunchWay{"timing", "off", "", queued<1>, {}},
    LaunchWay{"timing", "event", "off", queued<1>, {.wait = Wait::event}},
    LaunchWay{"timing", "host-clock", "off", queued<1>, {.timing = Timing::host}},
    LaunchWay{"timing", "device-clock", "off", queued<1>, {.timing = Timing::device}}};

Benchmark launch_benchmark(const Part& part) {
  std::vector<Variant> variants;
  for (const auto& way : launch_ways) {
    if (way.scenario != part.steps.at(0)) continue;
    variants.push_back(make_variant(way.label, way.baseline, [way](Context& context, Scenario) {
      return way.make(context, way.style);
    }));
  }
  return {.scenarios = {Scenario::warm},
          .variants = [variants](const DeviceInfo&, Scenario) { return variants; },
          .effort = part.thorough ? 1 : 0.4};
}

}  // namespace

Experiment launch_experiment() {
  Experiment experiment{.name = "launch",
                        .summary = "the time for each launch of a kernel that adds to one counter",
                        .scenarios = {},
                        .variants = {},
                        .make = launch_benchmark};
  const auto add_once = [](Names& names, const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const auto& way : launch_ways) {
    add_once(experiment.scenarios, way.scenario);
    add_once(experiment.variants, way.label);
  }
  return experiment;
}

}  // namespace crosskern::micro
