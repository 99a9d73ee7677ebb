#include "bench/profile/profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/profile/subject.hpp"
#include "compare/energy/gauge.hpp"
#include "compare/engine/clock.hpp"
#include "compare/engine/host_probe.hpp"
#include "compare/engine/load.hpp"
#include "compare/engine/statistics.hpp"
#include "compare/results/energy.hpp"
#include "compare/results/findings/words.hpp"
#include "compare/results/text/text.hpp"
#include "runtime/trace/recorder.hpp"

namespace crosskern::profile {
namespace {

using probe::Detail;

/// Each kind of figure has a run of its own by then. Later runs must fit into the time.
constexpr std::size_t fewest_usual_runs = 4;
constexpr double usual_seconds = 60;

/// The first run fills the caches and sees everything, so it serves alone if it is the only one or
/// fails. After it, about every second run is left alone, for the wall time.
std::optional<Detail> detail_of(std::size_t run) {
  if (run == 0) return Detail::contents;
  if (run == 3) return Detail::calls;
  if (run % 2 == 1 || run == 4) return std::nullopt;
  return run % 8 == 2 ? Detail::commands : Detail::calls;
}

std::filesystem::path trace_of(const Subject& subject, const CompareOptions& options) {
  return options.folder / ("trace" + subject.label);
}

class Session {
 public:
  Session(const Request& request, const CompareOptions& options)
      : request_{request}, options_{options}, input_{options.folder / "input", is_one_run()} {
    for (const auto& command : request.commands) {
      const auto* const label = subjects_.empty() ? "A" : "B";
      subjects_.push_back({&command, request.commands.size() == 1 ? "" : label});
    }
  }

  report::Report run() && {
    take_runs();
    for (auto& subject : subjects_) {
      if (!subject.runs.empty()) examine(subject);
    }
    std::erase_if(subjects_, [](const Subject& subject) { return subject.runs.empty(); });
    if (options_.energy) meter();
    write_findings();
    if (!request_.trace.empty()) {
      detail::Recorder trace{request_.trace};
      for (const auto& subject : subjects_) trace.merge(trace_of(subject, options_));
      trace.close();
    }
    return std::move(report_);
  }

 private:
  [[nodiscard]] bool is_one_run() const {
    return request_.runs == 1 && request_.commands.size() == 1;
  }

  bool goes_on(const std::string& step) {
    auto& interrupted = report_.results.interrupted;
    interrupted = interrupted || (options_.progress && !options_.progress(step));
    return !interrupted;
  }

  void take_runs() {
    const auto began = engine::steady_now();
    const auto processors = engine::ProcessorTime::now();
    const Milliseconds time{1000 * options_.seconds.value_or(usual_seconds)};
    engine::HostProbe host;
    bool is_sound = true;
    for (std::size_t run = 0; is_sound && run < request_.runs.value_or(usual_runs); ++run) {
      if (!request_.runs && run >= fewest_usual_runs && engine::steady_now() - began > time) break;
      if (!detail_of(run) || run == 0) host.sample(run);
      // Neither command always follows the other.
      for (std::size_t turn = 0; turn < subjects_.size(); ++turn) {
        is_sound = take_run(subjects_[(turn + run / 2) % subjects_.size()], run) && is_sound;
      }
    }
    report_.results.host = host.samples();
    report_.results.other_load = engine::other_load(processors, engine::ProcessorTime::now());
  }

  /// Returns whether more runs are of use.
  bool take_run(Subject& subject, std::size_t number) {
    // The first run's output has the terminal to itself.
    const auto step =
        number == 0 ? "" : fmt::format("run {}: {}", number + 1, subject.command->text);
    if (!goes_on(step)) return false;
    const auto detail = detail_of(number);
    const bool is_traced = !request_.trace.empty() && detail >= Detail::commands;
    auto run =
        run_once(*subject.command, input_,
                 {options_.folder, number == 0 ? request_.first_output : Output::hidden, detail,
                  is_traced ? trace_of(subject, options_) : std::filesystem::path{}, &signals_});
    ++subject.started;
    const bool was_stopped = !goes_on(step);
    if (was_stopped && number > 0) return false;
    subject.exit_status = run.exit_status;
    if (run.exit_status != 0 || was_stopped) {
      subject.failure = was_stopped ? "it was interrupted" : "it ended with " + run.failure;
      if (number > 0) {
        subject.failure += fmt::format(
            ", in run {} after the first had passed. If it needs the terminal or a fresh start, "
            "use --runs 1",
            number + 1);
        return false;
      }
    }
    const bool has_device = !run.seen || !run.seen->devices.empty();
    if (!has_device && number > 0) {
      subject.works_only_once = true;
      subject.runs.resize(1);
      return false;
    }
    // What goes on running would disturb the next run.
    const bool has_ended = !run.seen || !run.seen->goes_on;
    subject.runs.push_back(std::move(run));
    return subject.failure.empty() && has_device && has_ended;
  }

  void examine(Subject& subject) {
    const auto& breakdown = subject.breakdown = break_down(subject.runs);
    const auto& first = *breakdown.first;
    if (known_.empty() && !first.devices.empty()) {
      goes_on("looking for devices");
      known_ = discover().devices;
    }
    double steady_ms = engine::median_ms(breakdown.wall);
    for (const auto& [id, bins] : breakdown.parts) steady_ms -= bins.ms.at(bin_of(Part::context));
    for (const auto id : first.device_order) {
      const auto& timed = breakdown.device->devices.contains(id) ? *breakdown.device : first;
      const auto device = identify(first, id, known_);
      const auto& use = timed.devices.at(id);
      const auto parts = breakdown.parts.find(id);
      subject.usages.push_back({device, first.devices.at(id), use,
                                parts == breakdown.parts.end() ? Bins{} : parts->second, steady_ms,
                                link_of(device), timed, subject.breakdown.copy_calls_ms[id]});
      const auto found = diagnose(subject.usages.back());
      subject.diagnoses.insert(subject.diagnoses.end(), found.begin(), found.end());
    }
    std::ranges::stable_sort(subject.diagnoses, std::greater{}, &Diagnosis::saving_ms);
    add_rows(report_, subject);
  }

  const Link* link_of(const DeviceInfo& device) {
    // A CPU has no link, and its memory is all of one kind.
    if (device.type == DeviceType::cpu || !goes_on("measuring the link of " + device.id))
      return nullptr;
    return &links_.try_emplace(device.id, device, options_).first->second;
  }

  /// A meter ticks too seldom for one run, so the command is repeated under it.
  void meter() {
    energy::EnergyGauge gauge{{.host_watts = options_.host_watts}};
    for (auto& subject : subjects_) {
      const auto run = [&] {
        if (!goes_on("metering " + subject.command->text)) throw Error{"it was interrupted"};
        ++subject.started;
        const auto failure =
            run_once(*subject.command, input_, {.folder = options_.folder, .signals = &signals_})
                .failure;
        if (!failure.empty()) throw Error{"a metered run ended with " + failure};
      };
      for (std::size_t at = 0; at < subject.usages.size() && subject.failure.empty(); ++at) {
        auto& energy = report_.results.records[subject.rows[at]].energy;
        try {
          energy = gauge.measure(subject.usages[at].device, {run});
        } catch (const Error& error) {
          energy = Energy{.reason = error.what()};
        }
      }
    }
  }

  void write_findings() {
    auto& results = report_.results;
    const auto add = [&](const std::vector<std::string>& more) {
      results.findings.insert(results.findings.end(), more.begin(), more.end());
    };
    if (subjects_.size() == 2 && std::ranges::all_of(results.records, &Record::ok)) {
      add(add_comparison(report_, subjects_[0], subjects_[1], known_));
    }
    for (const auto& subject : subjects_) add(findings_on(subject, results));
    for (const auto& remark : report::energy_remarks(report::rows_of(results))) {
      add({report::finding("Energy", remark)});
    }
    if (const auto load = report::load_warning(results.other_load); !load.empty()) {
      add({report::finding(report::doubt_topic, load)});
    }
    if (results.interrupted) {
      add({report::finding(
          report::doubt_topic,
          "The run was interrupted, so these figures cover only what was seen until then")});
    }
    for (const auto& subject : subjects_) add(remarks_on(subject));
    add_diagnoses(report_, subjects_);
  }

  const Request& request_;
  const CompareOptions& options_;
  RepeatedInput input_;
  SignalRelay signals_{request_.take_stop_signal};
  std::vector<Subject> subjects_;
  std::vector<DeviceInfo> known_;
  std::map<std::string, Link> links_;
  report::Report report_;
};

}  // namespace

report::Report profile(const Request& request, const CompareOptions& options) {
  return Session{request, options}.run();
}

bool has_profile(const report::Report& report) { return report.extras.contains("diagnoses"); }

}  // namespace crosskern::profile
