#include "compare/energy/loop.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace crosskern::energy {
namespace {

class Recorder {
 public:
  Recorder(const std::vector<seam::Meter*>& meters, Clock& clock)
      : meters_{meters}, clock_{clock}, traces_(meters.size()) {}

  void poll() {
    for (std::size_t index = 0; index < meters_.size(); ++index) {
      try {
        auto reading = meters_[index]->read();
        const auto time = clock_.now();
        const std::scoped_lock lock{mutex_};
        traces_[index].add(time, std::move(reading));
      } catch (const std::exception& error) {
        const std::scoped_lock lock{mutex_};
        traces_[index].fail(error.what());
      }
    }
  }

  bool has_since(Milliseconds time, std::size_t ticks) {
    const std::scoped_lock lock{mutex_};
    return std::all_of(traces_.begin(), traces_.end(),
                       [&](const Trace& trace) { return trace.has_since(time, ticks); });
  }

  /// Once the polling has ended.
  [[nodiscard]] const std::vector<Trace>& traces() const { return traces_; }

 private:
  const std::vector<seam::Meter*>& meters_;
  Clock& clock_;
  std::mutex mutex_;
  std::vector<Trace> traces_;
};

}  // namespace

Milliseconds Clock::now() { return std::chrono::steady_clock::now().time_since_epoch(); }

void Clock::sleep(Milliseconds time) { std::this_thread::sleep_for(time); }

void Clock::run_beside(const std::function<void()>& work, const std::function<void()>& poll,
                       Milliseconds pause) {
  const std::jthread poller{[&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); sleep(pause)) poll();
  }};
  work();
}

Loop meter_loop(const std::vector<seam::Meter*>& meters, const std::function<void()>& call,
                const LoopRule& rule, Clock& clock) {
  auto settling = rule.settling;
  for (const auto* meter : meters) settling = std::max(settling, rule.settling + meter->lag());

  Recorder recorder{meters, clock};
  Loop loop;
  Milliseconds begin{};
  Milliseconds end{};
  const auto work = [&] {
    for (const auto start = clock.now(); clock.now() - start < settling;) call();
    begin = clock.now();
    do {
      call();
      ++loop.calls;
    } while (clock.now() - begin < rule.duration || !recorder.has_since(begin, rule.ticks));
    end = clock.now();
    while (!recorder.has_since(end, 1)) call();
  };
  clock.run_beside(
      work, [&] { recorder.poll(); }, rule.pause);

  loop.call = (end - begin) / loop.calls;
  for (const auto& trace : recorder.traces()) loop.draws.push_back(trace.draw(begin, end));
  return loop;
}

}  // namespace crosskern::energy
