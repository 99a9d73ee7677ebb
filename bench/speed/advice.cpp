// The advice for `warm` against `compare`. The costs come from plain copies and an empty kernel, so
// no workload and none of these sizes went into them. They are measured before the workloads, as a
// user's would be, so a host that drifts counts against the advice.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/advice/model.hpp"
#include "bench/micro/experiments.hpp"
#include "bench/speed/cases.hpp"
#include "compare/engine/devices.hpp"
#include "workloads/hartree/benchmark/benchmarks.hpp"
#include "workloads/turbulence/benchmark/benchmarks.hpp"

namespace crosskern::speed {
namespace {

/// For each row of a workload. Small cases then get all passes, and the largest two or three.
constexpr double seconds_for_row = 0.04;

struct Case {
  std::string name;
  Benchmark (*make)(const bench::Task&);
  bench::Task task;
  std::size_t up;  ///< Arrays
  std::size_t down;
};

std::vector<Case> cases_for(const std::vector<DeviceInfo>& devices) {
  std::vector<Case> cases;
  const auto add = [&](const char* workload, Case each) {
    each.name = fmt::format("{}/{}", workload, fmt::join(each.task.size, "x"));
    cases.push_back(std::move(each));
  };
  const auto add_size = [&](std::size_t edge, Mesh grid) {
    const bench::Task mesh{.size = {edge, edge, edge}, .is_double = false, .ffts = {"vkfft"}};
    add("hartree", {{}, bench::solver_benchmark, mesh, 1, 1});
    add("mxdefm1", {{}, bench::mxdefm_benchmark, {.size = grid}, 2, 1});
    add("mxdefm2",
        {{}, bench::mxdefm_benchmark, {.size = grid, .closure = Closure::anisotropic}, 4, 4});
    add("turbulence1", {{}, bench::step_benchmark, {.size = grid}, 6, 5});
  };
  add_size(60, {40, 50, 50});
  add_size(108, {45, 130, 130});
  add_size(180, {45, 260, 260});
  if (micro::has_gpu(devices)) add_size(320, {45, 520, 520});
  return cases;
}

/// As a user would describe it, with the device's time from a run on resident data.
advice::Routine routine_of(const Case& each, const Record& resident) {
  const double array = bench::points_in(each.task.size) * sizeof(float);
  const auto traffic = [&](std::size_t arrays) -> advice::Traffic {
    // The turbulence routines send fields of under 1 MiB side by side, in one copy.
    return {array * static_cast<double>(arrays), array < micro::mib ? 1 : arrays};
  };
  return {.up = traffic(each.up),
          .down = traffic(each.down),
          .device_ms = resident.profile.value_or(PhaseReport{}).device.total().count()};
}

struct Prediction {
  advice::Routine routine;
  double measured_ms = 0;
  double low_ms = 0;
  double likeliest_ms = 0;
  double high_ms = 0;

  [[nodiscard]] bool holds() const { return low_ms <= measured_ms && measured_ms <= high_ms; }
  [[nodiscard]] bool is_narrow() const {
    return low_ms >= 0.7 * likeliest_ms && high_ms <= 1.3 * likeliest_ms;
  }
};

/// Measures every case on every device when the first is asked for, so that they share processes.
class Measurements {
 public:
  explicit Measurements(std::vector<DeviceInfo> devices)
      : devices_{std::move(devices)}, cases_{cases_for(devices_)} {}

  [[nodiscard]] const std::vector<Case>& cases() const { return cases_; }

  Prediction predict(const Case& each, const DeviceInfo& device) {
    if (costs_.empty()) measure();
    const auto routine = routine_of(each, row(each, device, Scenario::resident));
    const advice::Costs costs{costs_, device.id};
    const auto at = [&](advice::Bound bound) {
      const auto ms = advice::predict(routine, advice::Use::warm, device, costs, bound).call.ms();
      if (!ms) throw DeviceError{"a measurement failed; `crosskern bench` says which"};
      return *ms;
    };
    return {routine, row(each, device, Scenario::warm).wall_ms.value, at(advice::Bound::low),
            at(advice::Bound::likeliest), at(advice::Bound::high)};
  }

 private:
  void measure() {
    CompareOptions options{.devices = engine::ids_of(devices_)};
    costs_ = compare(advice::cost_benchmarks(devices_, advice::Extent::calls), options).records;

    std::vector<Benchmark> workloads;
    for (const auto& each : cases_) {
      auto& workload = workloads.emplace_back(each.make(each.task));
      workload.review = [this, &each](std::vector<Record>& records) { rows_[each.name] = records; };
    }
    options.scenarios = {Scenario::warm, Scenario::resident};
    options.seconds = seconds_for_row * static_cast<double>(2 * cases_.size() * devices_.size());
    // The plain way: pageable arrays, and kernels that are compiled at run time.
    options.keeps = [](const Variant& variant) { return !variant.pinned && !variant.configure; };
    compare(workloads, options);
  }

  const Record& row(const Case& each, const DeviceInfo& device, Scenario scenario) {
    for (const auto& record : rows_[each.name]) {
      if (record.device != device.id || record.scenario != name(scenario)) continue;
      require_ok(record);
      return record;
    }
    throw DeviceError{"the workload was not measured"};
  }

  std::vector<DeviceInfo> devices_;
  std::vector<Case> cases_;
  std::vector<Record> costs_;
  std::map<std::string, std::vector<Record>> rows_;  ///< By the case's name
};

void report_case(benchmark::State& state, const Prediction& found) {
  while (state.KeepRunning()) state.SetIterationTime(found.measured_ms / 1000);
  state.counters["MB"] = (found.routine.up.bytes + found.routine.down.bytes) / 1e6;
  state.counters["device_ms"] = found.routine.device_ms.value_or(0);
  state.counters["predicted_ms"] = found.likeliest_ms;
  state.counters["low_ms"] = found.low_ms;
  state.counters["high_ms"] = found.high_ms;
  state.counters["of_measured"] = found.likeliest_ms / found.measured_ms;
  state.SetLabel(fmt::format("{} {:+.0f}% to {:+.0f}%", found.holds() ? "within" : "OUTSIDE",
                             100 * (found.low_ms / found.likeliest_ms - 1),
                             100 * (found.high_ms / found.likeliest_ms - 1)));
}

void report_counts(benchmark::State& state, Measurements& measurements, const DeviceInfo& device) {
  repeat(state, [&] {
    for (const auto& each : measurements.cases()) {
      const auto found = measurements.predict(each, device);
      state.counters["cases"] += 1;
      state.counters["within_range"] += found.holds() ? 1 : 0;
      state.counters["ranges_within_30%"] += found.is_narrow() ? 1 : 0;
    }
  });
}

}  // namespace

void add_advice_cases(const std::vector<DeviceInfo>& devices) {
  auto copying = devices;
  std::erase_if(copying, [](const DeviceInfo& device) { return device.addresses_host_memory; });
  const auto measurements = std::make_shared<Measurements>(copying);
  for (const auto& device : copying) {
    for (const auto& each : measurements->cases()) {
      add_guarded_case(
          fmt::format("advice/{}/{}", each.name, device.id), 1,
          [=](benchmark::State& state) { report_case(state, measurements->predict(each, device)); },
          benchmark::kMillisecond);
    }
    add_guarded_case("advice/all/" + device.id, 1,
                     [=](benchmark::State& state) { report_counts(state, *measurements, device); });
  }
}

}  // namespace crosskern::speed
