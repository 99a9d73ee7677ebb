#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <string>

#include "compare/engine/clock.hpp"
#include "compare/results/table.hpp"

namespace crosskern::cli {

/// One line on standard error, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  /// Drawing takes processor time, so quick steps share a line. An empty step wipes it.
  void show(const std::string& step) {
    if (step.empty()) return wipe();
    const auto now = engine::steady_now();
    if (!is_terminal_ || (drawn_ && now - *drawn_ < Milliseconds{200})) return;
    drawn_ = now;
    const auto line =
        fmt::format("{:.0f} s  {}", (now - start_).count() / 1000, report::printable(step));
    std::fprintf(stderr, "\r%-*.*s", width, width, line.c_str());
  }

 private:
  static constexpr int width = 79;

  void wipe() {
    if (drawn_) std::fprintf(stderr, "\r%*s\r", width, "");
    drawn_.reset();
  }

  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  Milliseconds start_ = engine::steady_now();
  std::optional<Milliseconds> drawn_;
};

}  // namespace crosskern::cli
