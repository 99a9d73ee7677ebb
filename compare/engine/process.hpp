#pragma once
// Child processes, and the caches that they and their parent see.

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/cleanup.hpp"

namespace crosskern::bench {

/// Runs a program with no shell. It is killed on destruction, and by run_cleanups(). While this
/// process writes a trace, the child's events join it.
class Process {
 public:
  /// Both of its output streams go to `log`. Throws DeviceError where it cannot start.
  Process(const std::vector<std::string>& command, std::filesystem::path log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Waits. Returns nothing for exit status 0, and else how it ended, with its last line.
  std::optional<std::string> wait();

 private:
  pid_t id_ = 0;
  std::filesystem::path log_;
  std::optional<formats::Cleanup> cleanup_;
};

/// A temporary folder that becomes our cache and the drivers' for the rest of this process and for
/// its children. So the user's caches neither change a result nor are changed. Drivers read their
/// settings once: make this before any starts.
class PrivateCaches {
 public:
  /// Throws InputError where the folder cannot be made, or has no room.
  PrivateCaches();
  PrivateCaches(const PrivateCaches&) = delete;
  PrivateCaches& operator=(const PrivateCaches&) = delete;

  /// Removes the folder, as run_cleanups() does. If it has filled up, both say so on standard
  /// error, since a driver that then fails names no cause.
  ~PrivateCaches();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  void remove() const;

  std::filesystem::path folder_;
  std::optional<formats::Cleanup> cleanup_;
};

/// For a process that has started no driver yet. PoCL still needs a place for its working files.
void switch_driver_caches_off(const std::filesystem::path& new_folder);

}  // namespace crosskern::bench
