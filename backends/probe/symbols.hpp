#pragma once
// The probe is preloaded and exports functions of the APIs' libraries. A program reaches those
// whether it links the library or opens it, since the probe also stands in for dlsym.

#include <filesystem>

#define CROSSKERN_PROBE_EXPORT extern "C" [[gnu::visibility("default")]]

namespace crosskern::probe {

/// The library's own function of that name, as the code at `caller` would have found it. Null if
/// no such library is to be had.
void* real_function(const char* name, const void* caller = nullptr);

/// The folder of the probe's own file.
std::filesystem::path probe_folder();

}  // namespace crosskern::probe
