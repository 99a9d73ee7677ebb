#include "bench/kernel/sweep.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "bench/kernel/energy_message.hpp"
#include "bench/kernel/screening.hpp"
#include "crosskern/error.hpp"
#include "formats/output_file.hpp"

namespace crosskern::user {

using bench::Scenario;

/// One device in one setting and scenario, whose calls a worker makes.
class Sweep::RemoteTrial final : public bench::Trial {
 public:
  RemoteTrial(Sweep& sweep, const KernelProblem& problem, std::size_t setting, std::string device,
              Scenario scenario)
      : sweep_{sweep},
        problem_{problem},
        setting_{setting},
        device_{std::move(device)},
        scenario_{scenario} {}

  void warm_up() override {
    if (!sweep_.screened_.contains(device_)) screen();
    if (!needs_new_process(scenario_)) note(ask(request("open")));
    // The first run builds our binary. The second loads it, which drivers cache separately.
    for (int pass = 0; pass < 2 && scenario_ == Scenario::cached; ++pass) sample(Timing::host);
  }

  void check_again() override {
    if (!needs_new_process(scenario_)) note(ask({{"step", "check"}}));
  }

  bench::Sample sample(Timing timing) override {
    if (!needs_new_process(scenario_))
      return bench::decode(ask({{"step", "sample"}, {"timing", timing}}));
    auto message = request("first");
    message["timing"] = timing;
    std::unique_ptr<Worker> fresh;
    const auto reply = ask(fresh, "first", message);
    note(reply);
    return bench::decode(reply.at("sample"));
  }

  std::optional<bench::Energy> metered(bench::EnergyGauge& /*gauge*/,
                                       const DeviceInfo& /*device*/) override {
    if (needs_new_process(scenario_)) return std::nullopt;
    const auto& watts = sweep_.options_.host_watts;
    return decode_energy(
        ask({{"step", "energy"}, {"host_watts", watts ? Message(*watts) : Message()}}));
  }

  [[nodiscard]] std::string compiler_flags() const override { return flags_; }

 private:
  /// Each run is a request of its own, and so has the whole time limit.
  void screen() {
    const bool is_first = sweep_.devices_passed() == 0;
    // A device that failed a later run has left the outputs of its first.
    if (is_first) problem_.forget_outputs();
    sweep_.screened_[device_] = false;
    for (const auto poison : screening_poisons) {
      auto message = request("screen");
      message["poison"] = poison;
      note(ask(message));
    }
    if (is_first) compare_with_other_settings();
    sweep_.screened_[device_] = true;
  }

  void compare_with_other_settings() {
    for (const auto& [argument, file] : sweep_.agreement_.files_of(setting_)) {
      const auto reply = ask({{"step", "agree"}, {"argument", argument}, {"file", file.string()}});
      sweep_.agreement_.note(setting_, argument, reply.at("difference"));
    }
  }

  Message request(const char* step) const {
    return {{"step", step},
            {"setting", sweep_.settings_[setting_].combination},
            {"folder", sweep_.options_.comparison.launcher.folder.string()},
            {"device", device_},
            {"scenario", scenario_},
            {"math", sweep_.options_.math}};
  }

  Message ask(const Message& message) { return ask(sweep_.workers_[device_], device_, message); }

  Message ask(std::unique_ptr<Worker>& worker, const std::string& name, const Message& message) {
    const auto& settings = sweep_.options_.comparison;
    if (!worker) worker = std::make_unique<Worker>(settings.launcher, name);
    // Metering takes seconds of its own.
    const double seconds = sweep_.spec_.time_limit_s + (message.at("step") == "energy" ? 60 : 0);
    try {
      return worker->ask(message, Milliseconds{1000 * seconds}, [&] {
        settings.progress(
            fmt::format("{}, waiting for {}", sweep_.settings_[setting_].label(), device_));
      });
    } catch (const bench::ChildFailure& child) {
      // A kernel that failed may have damaged its process, or its GPU context.
      worker.reset();
      sweep_.only_input_failed_ &=
          child.failure.is_input || child.failure.outcome != bench::Outcome::error;
      throw;
    }
  }

  void note(const Message& reply) {
    accept({reply.at("max_error")});
    flags_ = reply.at("flags");
  }

  Sweep& sweep_;
  const KernelProblem& problem_;
  std::size_t setting_;
  std::string device_;
  Scenario scenario_;
  std::string flags_;
};

Sweep::Sweep(const Spec& spec, const std::vector<Setting>& settings, Source source,
             SweepOptions options)
    : spec_{spec},
      settings_{settings},
      source_{std::move(source)},
      options_{std::move(options)},
      agreement_{spec, settings, options_.comparison.launcher.folder} {
  std::erase_if(options_.comparison.devices, [&](const DeviceInfo& device) {
    return device.dialect == Dialect::host ||
           (device.dialect == Dialect::cuda ? source_.cuda : source_.opencl).empty();
  });
  if (devices().empty()) {
    const char* const both = source_.cuda.empty() ? "OpenCL" : "CUDA or OpenCL";
    throw Unsupported{
        fmt::format("{} needs a device with {}; 'crosskern devices' shows what is missing",
                    spec.path.string(), source_.opencl.empty() ? "CUDA" : both)};
  }
  formats::OutputFile brief{options_.comparison.launcher.folder / brief_name};
  brief.write(Message::to_cbor({{"path", spec.path.string()},
                                {"spec", spec.text},
                                {"overrides", options_.overrides},
                                {"cuda", source_.cuda},
                                {"opencl", source_.opencl}}));
  brief.commit();
}

void Sweep::write_expected(KernelProblem& problem, const Setting& setting) {
  const auto key = data_key(spec_, setting);
  auto told = bench::steady_now();
  // The key stays empty if this fails half-way.
  problem.write_expected(std::exchange(data_key_, {}) == key, [&](double share) {
    if (bench::steady_now() - told < Milliseconds{100}) return;
    told = bench::steady_now();
    options_.comparison.progress(fmt::format("working out what is expected, {:.0f}%", 100 * share));
  });
  data_key_ = key;
}

void Sweep::run(std::size_t setting,
                const std::function<void(Scenario, std::vector<bench::Record>)>& report) {
  screened_.clear();
  auto owned = std::make_unique<KernelProblem>(spec_, settings_.at(setting), source_,
                                               options_.comparison.launcher.folder);
  auto& problem = *owned;
  auto settings = options_.comparison;
  settings.contenders = [&](Scenario) {
    std::vector<bench::Contender> left;
    for (const auto& device : devices()) {
      if (!screened_.contains(device.id) || screened_.at(device.id)) left.push_back({device});
    }
    return left;
  };
  // Only a setting that some device has room for gets here.
  settings.trials = [&](const bench::Contender& contender, Scenario scenario) {
    if (screened_.empty()) write_expected(problem, settings_[setting]);
    return std::make_unique<RemoteTrial>(*this, problem, setting, contender.device.id, scenario);
  };

  bench::Comparison comparison{
      {.workload = bench::Workload::kernel, .math = options_.math}, std::move(owned), settings};
  const bool is_stated = std::ranges::all_of(
      spec_.arguments, [](const auto& each) { return !each.is_output() || each.expected; });
  for (const auto scenario : options_.scenarios) {
    if (settings.contenders(scenario).empty()) break;
    auto records = comparison.run(scenario);
    for (auto& record : records) {
      if (record.ok() && !is_stated && devices_passed() < 2)
        record.warning = "an output has no expected values, and no other device agrees with it";
      setting_of_.emplace(record.parameters, setting);
      if (record.outcome == bench::Outcome::wrong) {
        faults_.emplace(std::pair{setting, record.device},
                        fmt::format("in {}, {}", record.scenario, record.reason));
      }
    }
    revise(records);
    flags_.insert(comparison.compiler_flags().begin(), comparison.compiler_flags().end());
    report(scenario, std::move(records));
  }
  problem.forget_outputs();
  agreement_.finish(setting);
}

void Sweep::revise(std::vector<bench::Record>& records) const {
  std::set<std::tuple<std::size_t, std::string, std::string>> withdrawn;
  for (auto& record : records) {
    if (!record.ok()) continue;
    const auto setting = setting_of_.at(record.parameters);
    const auto fault = faults_.find({setting, record.device});
    const auto reason = fault != faults_.end() ? fault->second : agreement_.dispute(setting);
    if (!reason) continue;
    withdrawn.emplace(setting, record.scenario, record.contender);
    record = {.experiment = record.experiment,
              .scenario = record.scenario,
              .device = record.device,
              .contender = record.contender,
              .parameters = record.parameters,
              .outcome = bench::Outcome::wrong,
              .reason = *reason,
              .bytes = record.bytes};
  }
  for (auto& record : records) {
    std::erase_if(record.ratios, [&](const bench::Ratio& ratio) {
      return withdrawn.contains(
          {setting_of_.at(record.parameters), record.scenario, ratio.against});
    });
  }
}

std::size_t Sweep::devices_passed() const {
  return std::ranges::count_if(screened_, [](const auto& each) { return each.second; });
}

}  // namespace crosskern::user
