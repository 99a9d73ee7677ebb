#include "compare/engine/server.hpp"

#include <fmt/format.h>

#include "runtime/cache_sweep.hpp"
#include "runtime/fft.hpp"
#include "runtime/fork.hpp"
#include "runtime/state.hpp"

namespace crosskern::engine {

Server::OpenRow::OpenRow(const Variant& variant, Scenario scenario, const OpenContext& where)
    : trial{variant, scenario, where.context,
            scenario == Scenario::resident ? where.sweep : nullptr} {}

Reply Server::answer(const Request& request) {
  try {
    auto reply = perform(request);
    const auto steps = std::max<std::size_t>(1, benchmark_.steps.size());
    for (const auto& calls : reply.calls) {
      if (calls.size() >= steps) continue;
      throw InputError{fmt::format("the job gave {} times for {} steps", calls.size(), steps)};
    }
    return reply;
  } catch (...) {
    const auto failure = classify(std::current_exception(), request.step <= Step::screen);
    rows_.erase(request.row);
    if (failure.taints_process()) contexts_.clear();
    return {failure};
  }
}

Reply Server::perform(const Request& request) {
  if (request.step == Step::task) return task(request);
  if (request.step == Step::first_call) return first_call(request);
  if (request.step == Step::open) return open(request);
  if (request.step == Step::inspect) return inspect(request);
  if (request.step == Step::screen || request.step == Step::close) {
    request.step == Step::screen ? screen(request) : close();
    return {};
  }
  auto& [trial, turns] = rows_.at(request.row);
  Reply reply;
  if (request.step == Step::call) reply.calls = {trial.call(request.checking, request.timing)};
  if (request.step == Step::turn) reply.calls = turns.take(request.half_turn);
  if (request.step == Step::meter) {
    if (!gauge_) gauge_.emplace(energy::GaugeSettings{request.host_watts});
    reply.energy = gauge_->measure(request.device, trial.steady_work());
  }
  reply.notes = trial.notes();
  return reply;
}

Reply Server::task(const Request& request) {
  const auto benchmark = make_(request);
  if (benchmark.prepare) benchmark.prepare(request.device);
  if (!benchmark.setup) return {};
  auto& context = context_for(request.device, {.math = request.math}).context;
  context.trim();
  benchmark.setup(context, request.scenario);
  return {};
}

Reply Server::first_call(const Request& request) {
  if (detail::BackendStatus::of(request.device.backend).is_started()) {
    throw Unsupported{
        "the program starts the driver before it calls serve_workers(); make that call first"};
  }
  const auto& variant = variant_for(request);
  const auto began = steady_now();
  const Context context{request.device.id, options_for(variant, request.scenario, request.math)};
  const auto opening = steady_now() - began;

  Trial trial{variant, request.scenario, context};
  Calls calls;
  try {
    // Checking a library's new plan is neither API's work, and would take the first launches' cost.
    const detail::UncheckedPlans unchecked;
    calls = trial.call(Checking::poisoned, request.timing);
  } catch (const WrongResult&) {
    trial.call(Checking::none);  // It throws Unsupported if such a plan fails its own check.
    throw;
  }
  if (benchmark_.steps.empty()) {
    calls.front().phases.context = opening;
    calls.front().wall += opening;
  }
  return {.calls = {calls}, .notes = trial.notes(), .compiler_flags = context.compiler_flags()};
}

Reply Server::open(const Request& request) {
  const auto& variant = variant_for(request);
  auto& where = context_for(request.device, options_for(variant, request.scenario, request.math));
  if (request.scenario == Scenario::resident && benchmark_.steps.empty() && !where.sweep) {
    where.sweep = std::make_shared<CacheSweep>(where.context);
  }
  const auto began = steady_now();
  auto& trial =
      rows_.try_emplace(request.row, variant, request.scenario, where).first->second.trial;
  return {.calls = {trial.call(request.checking)},
          .notes = trial.notes(),
          .compiler_flags = where.context.compiler_flags(),
          .own_time = steady_now() - began};
}

Reply Server::inspect(const Request& request) {
  const auto& variant = variant_for(request);
  auto& where = context_for(request.device, options_for(variant, request.scenario, request.math));
  const auto row = rows_.find(request.row);
  const auto launches = row == rows_.end()
                            ? Trial{variant, request.scenario, where.context}.take_launches()
                            : row->second.trial.take_launches();
  Reply reply;
  const auto& device = request.device;
  if (keeps_job(request.scenario) && device.type != DeviceType::cpu &&
      device.dialect != Dialect::host) {
    if (!where.empty_kernel) where.empty_kernel.emplace(where.context);
    reply.empty_kernel = where.empty_kernel->reading();
  }
  reply.inspection = launches.inspect(assembler_logs_);
  return reply;
}

void Server::screen(const Request& request) {
  const auto& variant = variant_for(request);
  auto& context = context_for(request.device, {.math = request.math, .pooling = false}).context;
  if (request.screening == 0) context.trim();  // The last variant's program
  variant.screening.at(request.screening)(context);
}

void Server::close() {
  rows_.clear();
  for (auto& [key, open] : contexts_) {
    open.sweep = nullptr;
    // The programs stay, since the next table may load them again.
    auto& state = *detail::Access::state(open.context);
    state.measure(Phase::free, [&] { state.release_idle_memory(); });
  }
}

const Variant& Server::variant_for(const Request& request) {
  if (benchmark_number_ != request.benchmark) {
    benchmark_number_.reset();
    variants_.clear();
    benchmark_ = {};  // Its data go before the next one's come.
    benchmark_ = make_(request);
    benchmark_number_ = request.benchmark;
    if (!request.recipe.empty()) prepared_.clear();
  }
  auto& variants = variants_[{request.device.id, request.scenario}];
  if (variants.empty()) variants = variants_of(benchmark_, request.device, request.scenario);
  if (request.variant >= variants.size() ||
      identity_of(benchmark_, variants[request.variant]) != request.identity) {
    throw InputError{
        "a worker process defined this benchmark or its variants differently from the first "
        "process; define them alike in every process"};
  }
  if (benchmark_.prepare && !prepared_.contains(request.benchmark)) {
    benchmark_.prepare(request.device);
    prepared_.insert(request.benchmark);
  }
  return variants[request.variant];
}

Server::OpenContext& Server::context_for(const DeviceInfo& device, const ContextOptions& options) {
  const auto key = fmt::format("{} {} {} {} {} {} {}", device.id, name(options.math),
                               static_cast<int>(options.caching), options.pooling, options.prebuilt,
                               options.cpu_threads, options.transfer_threads);
  if (const auto known = contexts_.find(key); known != contexts_.end()) return known->second;
  return contexts_.emplace(key, OpenContext{Context{device.id, options}}).first->second;
}

}  // namespace crosskern::engine
