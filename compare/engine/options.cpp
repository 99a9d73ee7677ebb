#include "compare/engine/options.hpp"

#include <fmt/format.h>

namespace crosskern::engine {

void check_options(const CompareOptions& options) {
  if (const auto seconds = options.seconds; seconds && !(*seconds >= 0)) {
    throw InputError{fmt::format("--seconds takes 0 or more, not {}", *seconds)};
  }
  if (const auto limit = options.time_limit_s; limit && !(*limit > 0)) {
    throw InputError{fmt::format("--time-limit takes seconds above 0, not {}", *limit)};
  }
  if (const auto watts = options.host_watts; watts && !(*watts >= 1 && *watts <= 100000)) {
    throw InputError{fmt::format("--host-watts takes from 1 to 100000, not {}", *watts)};
  }
}

ContextOptions options_for(const Variant& variant, Scenario scenario, Math math) {
  ContextOptions options{.timing = Timing::host, .math = math};
  if (scenario == Scenario::cold) options.caching = Caching::none;
  if (scenario == Scenario::per_call) {
    options.caching = Caching::driver;
    options.pooling = false;
  }
  if (variant.configure) variant.configure(options);
  return options;
}

}  // namespace crosskern::engine
