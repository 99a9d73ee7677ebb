// What it costs to start a kernel that does next to nothing: it adds to one counter.
#include <array>
#include <utility>

#include "bench/micro/experiments.hpp"

namespace crosskern::micro {
namespace {

/// Few enough to fit a driver's queue, which blocks the caller when it is full.
constexpr std::size_t batch = 200;

/// It knows what its kernels should have added up to.
struct Counter {
  explicit Counter(Station& where) : station{where}, word{where.allocate(sizeof(Word))} {
    station.queue().upload(std::array{expected}, word);
    station.queue().finish();
  }

  template <std::size_t... I>
  void tick(const Kernel& kernel, std::index_sequence<I...> /*steps*/) {
    station.queue().launch(kernel, shape, word, Word{I + 1}...);
    expected += (Word{I + 1} + ...);
  }

  Station& station;
  Buffer<Word> word;
  LaunchShape shape = station.cover(1);
  Word expected = 7;
};

Probe counted(const std::shared_ptr<Counter>& counter, std::size_t launches,
              const std::function<Milliseconds()>& sample) {
  return {[sample, launches] { return Times{sample() / static_cast<double>(launches)}; },
          [counter] {
            return require(counter->station.first_word(counter->word) == counter->expected);
          },
          {{"launches", launches}}};
}

enum class Wait { untimed, queue, event };

struct Style {
  std::size_t launches = 1;
  Wait wait = Wait::queue;
  Timing timing = Timing::off;
};

/// The other experiments share the context, and need its clock off.
class Clocked {
 public:
  Clocked(Context& context, Timing timing) : context_{context} { context_.set_timing(timing); }
  Clocked(const Clocked&) = delete;
  Clocked& operator=(const Clocked&) = delete;
  ~Clocked() { context_.set_timing(Timing::off); }

 private:
  Context& context_;
};

template <std::size_t Steps>
Probe queued(Station& station, Style style) {
  const auto counter = std::make_shared<Counter>(station);
  const auto kernel = station.kernel("tick" + std::to_string(Steps));
  return counted(counter, style.launches, [&station, counter, kernel, style] {
    auto& queue = station.queue();
    const Clocked clocked{station.context(), style.timing};
    const auto time = timed([&] {
      for (std::size_t at = 0; at < style.launches; ++at) {
        counter->tick(kernel, std::make_index_sequence<Steps>{});
      }
      if (style.wait == Wait::queue) queue.finish();
      if (style.wait == Wait::event) queue.record().wait();
    });
    queue.finish();
    return time;
  });
}

Probe graph(Station& station, Style style) {
  const auto counter = std::make_shared<Counter>(station);
  const auto launch = station.driver().graph(counter->word.native(), style.launches);
  return counted(counter, style.launches, [counter, launch, style] {
    counter->expected += static_cast<Word>(style.launches);
    return timed(launch);
  });
}

struct Variant {
  const char* name;
  Probe (*open)(Station&, Style);
  Style style;
};

std::vector<Round> plan_launches(Lab& lab) {
  std::vector<Round> rounds;
  const auto add = [&](const char* scenario, const std::vector<Variant>& variants) {
    Round round{.experiment = "launch", .scenarios = {scenario}};
    for (const auto& device : lab.settings().devices) {
      for (const auto& variant : variants) {
        round.entries.push_back(
            {device, variant.name,
             [&lab, device, variant] { return variant.open(lab.station(device), variant.style); },
             variants.front().name});
      }
    }
    rounds.push_back(std::move(round));
  };
  const Style enqueue{batch, Wait::untimed};
  add("enqueue", {{"queue", queued<1>, enqueue}});
  add("round-trip", {{"queue", queued<1>, {}}, {"graph", graph, {}}});
  add("back-to-back", {{"queue", queued<1>, {batch}}, {"graph", graph, {batch}}});
  add("arguments", {{"1-value", queued<1>, enqueue},
                    {"8-values", queued<8>, enqueue},
                    {"32-values", queued<32>, enqueue}});
  add("timing", {{"off", queued<1>, {}},
                 {"event", queued<1>, {.wait = Wait::event}},
                 {"host-clock", queued<1>, {.timing = Timing::host}},
                 {"device-clock", queued<1>, {.timing = Timing::device}}});
  return rounds;
}

}  // namespace

Experiment launch_experiment() {
  return {"launch",
          "the time for each launch of a kernel that adds to one counter",
          {"enqueue", "round-trip", "back-to-back", "arguments", "timing"},
          {"queue", "graph", "1-value", "8-values", "32-values", "off", "event", "host-clock",
           "device-clock"},
          Sizes::none,
          plan_launches};
}

}  // namespace crosskern::micro
