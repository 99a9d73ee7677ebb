#pragma once

namespace crosskern::seam {

/// A named span on a profiler's timeline. With no profiler attached it costs nanoseconds.
class Range {
 public:
  explicit Range(const char* name);
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range();
};

}  // namespace crosskern::seam
