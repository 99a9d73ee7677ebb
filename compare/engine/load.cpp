#include "compare/engine/load.hpp"

#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>
#include <string>

namespace crosskern::engine {

ProcessorTime ProcessorTime::now() {
  std::ifstream stat{"/proc/stat"};
  std::string label;
  std::array<double, 8> ticks{};  // user, nice, system, idle, iowait, irq, softirq, steal
  stat >> label;
  for (auto& count : ticks) stat >> count;
  const double all = std::accumulate(ticks.begin(), ticks.end(), 0.0);

  tms own{};
  times(&own);
  const auto ours =
      static_cast<double>(own.tms_utime + own.tms_stime + own.tms_cutime + own.tms_cstime);
  const auto per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  return {all / per_second, (all - ticks[3] - ticks[4]) / per_second, ours / per_second};
}

std::optional<double> other_load(const ProcessorTime& before, const ProcessorTime& after) {
  const double all = after.all - before.all;
  if (all < 1) return std::nullopt;
  return std::clamp((after.busy - before.busy - (after.ours - before.ours)) / all, 0.0, 1.0);
}

}  // namespace crosskern::engine
