#pragma once
// A run's temporary folder, which holds its caches, so that the user's caches neither change a
// result nor are changed.

#include <filesystem>
#include <optional>

#include "formats/cleanup.hpp"

namespace crosskern::engine {

class RunFolder {
 public:
  /// Makes it in TMPDIR. Throws InputError where it cannot be made, or has no room.
  RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// Removes the folder, as run_cleanups() does. If it has filled up, both say so on standard
  /// error, since a driver that then fails names no cause.
  ~RunFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Makes this process use the folder's caches too. Drivers read their settings once, so call it
  /// before any starts.
  void take_caches() const;

 private:
  void remove() const;

  std::filesystem::path path_;
  std::optional<formats::Cleanup> cleanup_;
};

}  // namespace crosskern::engine
