#pragma once
// A machine in simulated time, whose true energy is known.

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "compare/energy/loop.hpp"

namespace crosskern::test {

struct Part {
  double idle_watts = 0;
  double watts = 0;
  double joules = 0;
};

/// Time passes in whole milliseconds, and only in `spend` and `sleep`.
class Machine final : public energy::Clock {
 public:
  Part board{.idle_watts = 70};
  Part host{.idle_watts = 40};

  void spend(int milliseconds, double board_watts, double host_watts = 100) {
    board.watts = board_watts;
    host.watts = host_watts;
    for (int step = 0; step < milliseconds; ++step) {
      ++time_;
      for (auto* part : {&board, &host}) part->joules += part->watts / 1000;
      for (const auto& hear : each_millisecond) hear(time_);
      if (poll_ && time_ % pause_ == 0) poll_();
    }
  }

  Milliseconds now() override { return Milliseconds{time_}; }
  void sleep(Milliseconds time) override {
    spend(static_cast<int>(time.count()), board.idle_watts, host.idle_watts);
  }
  void run_beside(const std::function<void()>& work, const std::function<void()>& poll,
                  Milliseconds pause) override {
    poll_ = poll;
    pause_ = static_cast<int>(pause.count());
    try {
      work();
    } catch (...) {
      poll_ = nullptr;
      throw;
    }
    poll_ = nullptr;
  }

  std::vector<std::function<void(int)>> each_millisecond;

 private:
  int time_ = 0;
  int pause_ = 1;
  std::function<void()> poll_;
};

struct MeterKind {
  bool counter = true;
  bool power = true;
  int period = 100;  ///< Milliseconds between ticks, which fall between two polls
  Milliseconds lag{};
  std::function<void(seam::Reading&)> fault = [](seam::Reading&) {};
};

class SimulatedMeter final : public seam::Meter {
 public:
  SimulatedMeter(Machine& machine, const Part& part, MeterKind kind = {})
      : part_{part}, kind_{std::move(kind)}, shown_{std::make_shared<double>(part.joules)} {
    machine.each_millisecond.emplace_back([&part, shown = shown_, period = kind_.period](int time) {
      if ((time + 37) % period == 0) *shown = part.joules;
    });
  }

  [[nodiscard]] std::string name() const override { return "simulated"; }
  [[nodiscard]] Milliseconds lag() const override { return kind_.lag; }

  seam::Reading read() override {
    seam::Reading reading;
    if (kind_.counter) reading.joules = 1e6 + *shown_;
    if (kind_.power) reading.watts = part_.watts;
    kind_.fault(reading);
    return reading;
  }

 private:
  const Part& part_;
  MeterKind kind_;
  std::shared_ptr<double> shown_;
};

}  // namespace crosskern::test
