#pragma once
// The environment variables that give a new process a known state of the drivers. Drivers read
// these once, as they start. The functions change nothing themselves.

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "crosskern/device.hpp"

namespace crosskern::detail {

/// Changes to an environment. An entry with no value unsets its variable.
using Environment = std::map<std::string, std::optional<std::string>>;

/// Puts our cache and every driver's under `folder`, which must exist, and unsets the user's cache
/// settings.
Environment private_caches(const std::filesystem::path& folder);

/// Switches every driver's cache off, and leaves ours alone. A driver that still needs a folder to
/// compile in gets one under `scratch`, which should be new.
Environment caches_off(const std::filesystem::path& scratch);

/// Makes a new process load the driver of `device` and no other driver of that API. There the
/// backend lists this device alone, under the same id, or else is unavailable: the id never names
/// another device. Empty where nothing else would be loaded, or where it cannot be done.
/// Starts the backend in this process, and throws what find_device() throws.
Environment only_driver_of(const DeviceInfo& device);

}  // namespace crosskern::detail
