#pragma once

#include <cstddef>
#include <filesystem>

#include "crosskern/export.hpp"

namespace crosskern {

struct CacheInfo {
  std::filesystem::path directory;  ///< Empty where the environment names no folder
  std::size_t entries = 0;
  std::size_t bytes = 0;
  std::size_t limit_bytes = 0;
};

/// Describes the on-disk cache of program binaries.
CROSSKERN_API CacheInfo cache_info();

/// Removes the cache's own files, and no others. Returns how many went.
/// Throws InputError where one cannot be removed.
CROSSKERN_API std::size_t clear_cache();

}  // namespace crosskern
