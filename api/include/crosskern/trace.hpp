#pragma once

#include <filesystem>
#include <memory>

#include "crosskern/export.hpp"

namespace crosskern {

namespace detail {
class Recorder;
}

/// Writes a Chrome trace of every context that the process opens while this lives, on any thread.
/// It adds no wait. `CROSSKERN_TRACE=FILE` does the same for a whole run.
class CROSSKERN_API Trace {
 public:
  /// Throws InputError if `file` cannot be written or holds other data than a trace, or while
  /// another Trace is unfinished.
  explicit Trace(const std::filesystem::path& file);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// Finishes, and reports a failure on standard error.
  ~Trace();

  /// Ends the recording, and only then makes or replaces the file. Finish the queues first, or
  /// their last commands are missing from it. Throws InputError if it could not be written.
  void finish();

 private:
  std::shared_ptr<detail::Recorder> recorder_;
};

}  // namespace crosskern
