#pragma once
// The watcher's side of the probes' ring.

#include <filesystem>

#include "bench/profile/observer.hpp"

namespace crosskern::profile {

class RingFile {
 public:
  /// Throws InputError if the file cannot be made.
  RingFile(std::filesystem::path path, probe::Detail detail);
  RingFile(const RingFile&) = delete;
  RingFile& operator=(const RingFile&) = delete;

  /// Processes that outlive the run then stop writing.
  ~RingFile();

  /// Passes on the events so far. Returns whether there were any.
  bool drain(Observer& observer);

  /// The same, once the program has ended.
  void close(Observer& observer);

  [[nodiscard]] bool was_entered() const { return ring_->entered != 0; }

  /// The events that a process was writing as it died, and one more if writers gave up on us.
  [[nodiscard]] std::size_t lost_events() const { return lost_events_; }

 private:
  bool read(Observer& observer, bool skips_gaps);

  std::filesystem::path path_;
  probe::Ring* ring_ = nullptr;
  int stalls_ = 0;
  std::size_t lost_events_ = 0;
};

}  // namespace crosskern::profile
