#include "crosskern/phases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace crosskern {

std::string to_string(const PhaseReport& report) {
  std::size_t width = 8;
  for (const auto& kernel : report.kernels) width = std::max(width, kernel.first.size() + 2);
  const bool has_device = report.device.total() > Milliseconds{};

  std::string text;
  const auto row = [&](std::string_view label, std::string_view host, std::string_view device) {
    text += fmt::format("{:<{}}{:>12}", label, width, host);
    text += has_device && !device.empty() ? fmt::format("{:>12}\n", device) : "\n";
  };
  const auto number = [](Milliseconds time) { return fmt::format("{:.3f}", time.count()); };

  row("phase", "host ms", "device ms");
  for (const auto phase : all_phases) {
    const auto device = report.device[phase];
    row(name(phase), number(report.host[phase]), device > Milliseconds{} ? number(device) : "");
    if (phase != Phase::execute) continue;
    for (const auto& kernel : report.kernels) row("  " + kernel.first, "", number(kernel.second));
  }
  row("total", number(report.host.total()), number(report.device.total()));
  row("context", number(report.context), "");  // Below the total, which leaves it out
  return text;
}

}  // namespace crosskern
