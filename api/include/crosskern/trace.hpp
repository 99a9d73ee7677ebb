#pragma once
/// @file
/// A timeline of the library's work.

#include <filesystem>
#include <memory>

#include "crosskern/export.hpp"

namespace crosskern {

namespace detail {
class Recorder;
}

/// Records a timeline of every context that the process opens while this object lives.
///
/// It covers all threads and adds no wait. The file is in Chrome's Trace Event Format, which
/// Perfetto opens. Setting `CROSSKERN_TRACE` to a file's name does the same for a whole run.
class CROSSKERN_API Trace {
 public:
  /// Starts to record. Throws InputError if `file` cannot be written, if it holds anything but a
  /// trace, or if another Trace is unfinished.
  explicit Trace(const std::filesystem::path& file);

  /// A trace cannot be copied or moved.
  Trace(const Trace&) = delete;

  /// A trace cannot be assigned.
  Trace& operator=(const Trace&) = delete;

  /// Finishes the trace if that is still to do, and reports a failure on standard error.
  ~Trace();

  /// Ends the recording, and only then makes or replaces the file.
  ///
  /// Finish the queues first, or their last commands are missing from the trace. Throws InputError
  /// if the file could not be written.
  void finish();

 private:
  std::shared_ptr<detail::Recorder> recorder_;
};

}  // namespace crosskern
