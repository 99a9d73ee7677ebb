// The worker's side. Each request names a setting, a device and a step.
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

#include "compare/engine/failure.hpp"
#include "bench/kernel/channel.hpp"
#include "bench/kernel/energy_message.hpp"
#include "bench/kernel/guarded_run.hpp"
#include "bench/kernel/screening.hpp"
#include "bench/kernel/worker.hpp"
#include "crosskern/error.hpp"
#include "formats/input_file.hpp"

namespace crosskern::user {
namespace {

using bench::Scenario;

/// Of the calls' own time. Where a check costs as much as a call, and so may disturb the next one's
/// caches, most samples follow no check and the median stays as it is.
constexpr double share_for_checks = 0.25;
constexpr std::size_t checks_for_each_poisoned_call = 4;

/// A second call within one request must not bring a slow kernel to its time limit.
constexpr Milliseconds longest_poisoned_call{100};

class Server {
 public:
  /// Never throws.
  Message answer(const Message& request) {
    try {
      return perform(request);
    } catch (const Unsupported& error) {
      return refusal({bench::Outcome::unsupported, error.what()});
    } catch (const InputError& error) {
      return refusal({.reason = error.what(), .is_input = true});
    } catch (const bench::WrongResult& wrong) {
      const char* const when =
          request.at("step") == "screen" ? "" : "in a later call, as after a race, ";
      return refusal({bench::Outcome::wrong, when + problem_->fault(), wrong.error});
    } catch (...) {
      return refusal(bench::classify(std::current_exception()));
    }
  }

 private:
  static Message refusal(const bench::Failure& failure) {
    Message reply{{"outcome", failure.outcome},
                  {"reason", failure.reason.substr(0, longest_message / 4)},
                  {"is_input", failure.is_input}};
    if (failure.max_error) reply["error"] = *failure.max_error;
    return reply;
  }

  Message perform(const Message& request) {
    const std::string step = request.at("step");
    if (step == "sample") return sample(request.at("timing"));
    if (step == "agree") return agree(request);
    if (step == "energy") return meter(request);
    if (step == "check") {
      trial_->check_again();
      return checked({trial_->max_error()}, trial_->compiler_flags());
    }

    trial_.reset();
    take_setting(request);
    contender_.device.id = request.at("device");
    const Scenario scenario = request.at("scenario");
    math_ = request.at("math");
    const auto options = bench::options_for({.math = math_}, contender_, scenario);
    if (step == "first") return first_call(scenario, options, request);
    if (step == "screen") {
      auto& context = screening_context();
      const Poison poison = request.at("poison");
      if (poison == screening_poisons.front()) context.trim();  // The last setting's program
      return checked(screen(*problem_, context, poison), context.compiler_flags());
    }
    auto& context = context_for(scenario == Scenario::per_call ? "per-call" : "repeated", options);
    context.trim();
    trial_ = bench::make_trial(*problem_, contender_, scenario, context);
    trial_->warm_up();
    pace_ = {};
    return checked({trial_->max_error()}, trial_->compiler_flags());
  }

  /// A race may spoil only some calls, so timed calls are checked too, after their clock has
  /// stopped. That finds no skipped write, so every few checks also make a call on poisoned
  /// outputs.
  Message sample(Timing timing) {
    const auto start = bench::steady_now();
    const auto taken = trial_->sample(timing);
    const auto end = bench::steady_now();
    pace_.credit += (end - start) * share_for_checks;
    if (pace_.credit.count() >= 0) {
      trial_->check_last_call();
      const bool is_due = ++pace_.checks % checks_for_each_poisoned_call == 0;
      if (is_due && end - start < longest_poisoned_call) trial_->warm_up();
      pace_.credit -= bench::steady_now() - end;
    }
    return bench::encode(taken);
  }

  /// The outputs are those of the last screening.
  Message agree(const Message& request) {
    return {{"difference", problem_->difference_from(request.at("file").get<std::string>(),
                                                     request.at("argument"))}};
  }

  Context& screening_context() {
    // From source, since a binary may not keep its parameters' types.
    return context_for("screen", {.math = math_, .caching = Caching::memory, .pooling = false});
  }

  void take_setting(const Message& request) {
    folder_ = request.at("folder").get<std::string>();
    if (!spec_) {
      const auto brief = Message::from_cbor(formats::InputFile{folder_ / brief_name}.bytes());
      spec_ =
          parse_spec(brief.at("spec"), brief.at("path").get<std::string>(), brief.at("overrides"));
      source_ = {.name = spec_->kernel, .cuda = brief.at("cuda"), .opencl = brief.at("opencl")};
    }
    if (problem_ && index_ == request.at("setting")) return;
    index_ = request.at("setting");
    problem_.emplace(*spec_, setting_at(*spec_, index_), source_, folder_,
                     [this](const KernelProblem& problem) {
                       return measure_sensitivity(problem, screening_context());
                     });
  }

  /// Opening a GPU takes tenths of a second, so the settings of a sweep share its contexts.
  Context& context_for(const std::string& use, const ContextOptions& options) {
    return contexts_.try_emplace(use, contender_.device.id, options).first->second;
  }

  Message first_call(Scenario scenario, ContextOptions options, const Message& request) {
    if (scenario == Scenario::cold) {
      std::filesystem::remove_all(folder_ / "pocl-cold");
      bench::switch_driver_caches_off(folder_ / "pocl-cold");
    }
    options.timing = request.at("timing");
    std::string flags;
    const auto samples = bench::first_calls(*problem_, contender_, options, 1, flags);
    auto reply = checked(problem_->check(), flags);
    reply["sample"] = bench::encode(samples.front());
    return reply;
  }

  Message meter(const Message& request) {
    const auto& watts = request.at("host_watts");
    if (!gauge_)
      gauge_.emplace(bench::GaugeSettings{watts.is_null() ? std::nullopt
                                                          : std::optional{watts.get<double>()}});
    return encode(
        gauge_->measure(find_device(contender_.device.id), trial_->steady_work().value()));
  }

  static Message checked(const bench::Check& check, const std::string& flags) {
    if (!check.right) throw bench::WrongResult{check.error};
    return {{"max_error", check.error}, {"flags", flags}};
  }

  std::optional<Spec> spec_;
  Source source_;
  std::size_t index_ = 0;
  std::filesystem::path folder_;
  std::optional<KernelProblem> problem_;
  bench::Contender contender_;
  Math math_ = Math::matched;
  std::map<std::string, Context> contexts_;
  std::unique_ptr<bench::Trial> trial_;
  struct {
    Milliseconds credit{};  ///< The time that checks of the trial's timed calls may still take
    std::size_t checks = 0;
  } pace_;
  std::optional<bench::EnergyGauge> gauge_;
};

}  // namespace

void serve(int socket) {
  // A kernel that hangs must not outlive a command that is killed, nor a crash leave a core file.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  Server server;
  while (const auto request = receive(socket)) send(socket, server.answer(*request));
}

}  // namespace crosskern::user
