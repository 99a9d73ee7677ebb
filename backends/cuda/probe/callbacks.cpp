// The host's time in each call of CUDA's driver, from CUPTI's callbacks.
#include <mutex>
#include <optional>
#include <string>

#include "backends/cuda/probe/activity.hpp"
#include "backends/cuda/probe/functions.hpp"
#include "backends/probe/symbols.hpp"

namespace crosskern::probe::cuda {
namespace {

struct ThreadState {
  int depth = 0;  ///< Calls within calls are the driver's own, or ours
  std::uint32_t context = 0;
  std::optional<std::uint32_t> ordinal{};  ///< Of the device of `context`

  /// Whether the current call has really opened or closed a context. Most only count references.
  std::optional<Role> context_change{};
};

thread_local ThreadState state;

/// A newer CUPTI than that of the build has more functions.
constexpr std::size_t most_functions = 4096;

const DriverFunction& function_of(CUpti_CallbackId id, const char* name) {
  static std::array<DriverFunction, most_functions> functions;
  static std::array<std::once_flag, most_functions> found;
  const auto place = id % most_functions;
  std::call_once(found.at(place), [&] { functions.at(place) = driver_function(name); });
  return functions.at(place);
}

void note_device(CUcontext context) {
  std::uint32_t ordinal = 0;
  if (cuptiGetDeviceId(context, &ordinal) == CUPTI_SUCCESS) state.ordinal = ordinal;
}

bool is_work(Role role) { return role == Role::launch || role == Role::submit; }

void end(const DriverFunction& function, const CUpti_CallbackData& call) {
  const bool failed = *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS;
  Facts facts{.role = state.context_change.value_or(function.role),
              .blocks = function.blocks,
              .failed = failed,
              .serial = call.correlationId};
  if (!state.context_change && call.context != nullptr && call.contextUid != state.context &&
      function.role != Role::start) {
    state.context = call.contextUid;
    note_device(call.context);
  }
  state.context_change.reset();
  if (state.ordinal) facts.device = device_at(*state.ordinal);
  if (function.ends_capture) end_capture();
  if (is_capturing() && is_work(function.role)) {
    facts.role = Role::load;
  } else if (!failed && function.read != nullptr) {
    function.read(call, facts);
  }
  end_call(facts);
  const bool has_waited = facts.role == Role::wait || facts.role == Role::download;
  if (has_waited && facts.blocks && !is_capturing() && wants(Detail::commands)) flush_activities();
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const bool opens = id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED;
    if (opens) note_device(static_cast<const CUpti_ResourceData*>(data)->context);
    if (state.depth > 0) state.context_change = opens ? Role::open_context : Role::close_context;
    return;
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (state.depth++ > 0) return;
    const auto& function = function_of(id, call.functionName);
    begin_call(function.id, function.role);
  } else if (state.depth > 0) {
    if (state.depth == 1) end(function_of(id, call.functionName), call);
    --state.depth;
  }
}

}  // namespace

/// Returns why CUDA cannot be watched, or null.
CROSSKERN_PROBE_EXPORT const char* crosskern_start_probe() try {
  CUpti_SubscriberHandle subscriber{};
  check(cuptiSubscribe(&subscriber, on_callback, nullptr));
  check(cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API));
  // The preloaded probe times this one, which has begun already.
  check(cuptiEnableCallback(0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                            CUPTI_DRIVER_TRACE_CBID_cuInit));
  for (const auto change :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
    check(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, change));
  }
  if (wants(Detail::commands)) start_activities();
  return nullptr;
} catch (const std::exception& error) {
  static std::string reason;
  return (reason = error.what()).c_str();
}

}  // namespace crosskern::probe::cuda
