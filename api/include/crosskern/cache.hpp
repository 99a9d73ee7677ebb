#pragma once
/// @file
/// The folder that keeps compiled programs between runs.

#include <cstddef>
#include <filesystem>

#include "crosskern/export.hpp"

namespace crosskern {

/// The place and the size of the program cache on disk.
struct CacheInfo {
  /// The folder: `CROSSKERN_CACHE_DIR`, or else `$XDG_CACHE_HOME/crosskern`, or else
  /// `~/.cache/crosskern`. It is empty if the environment names no folder.
  std::filesystem::path directory;

  std::size_t entries = 0;  ///< The number of entries.
  std::size_t bytes = 0;    ///< The size of the cache's own files.

  /// The bound on `bytes`, beyond which the entries used longest ago are removed.
  /// `CROSSKERN_CACHE_MAX_MB` sets it in MiB, and the default is 512.
  std::size_t limit_bytes = 0;
};

/// Describes the program cache on disk. Any thread may call this at any time. Throws InputError if
/// `CROSSKERN_CACHE_MAX_MB` is not valid.
CROSSKERN_API CacheInfo cache_info();

/// Removes the cache's own files from its folder, and returns their number.
///
/// The outcomes of tuning and of plan checks go too. Any thread may call this at any time. Throws
/// InputError if a file cannot be removed.
CROSSKERN_API std::size_t clear_cache();

}  // namespace crosskern
