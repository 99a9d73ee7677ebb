#pragma once

#include <string_view>

#include "crosskern/device.hpp"

namespace crosskern::detail {

/// The text that defines the portable dialect of docs/kernel.md (KERNEL, GLOBAL, GLOBAL_ID and so
/// on) for one API. A portable kernel is compiled behind it. Empty for Dialect::host.
std::string_view prelude(Dialect dialect);

}  // namespace crosskern::detail
