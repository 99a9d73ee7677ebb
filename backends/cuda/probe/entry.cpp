// The part of CUDA's probe that is preloaded: the driver's start and the run-time compilers, which
// CUPTI does not see, and the loading of the module that uses CUPTI. It needs no toolkit to build.
#include <dlfcn.h>

#include <cstring>
#include <mutex>
#include <string>
#include <unordered_map>

#include "backends/probe/recorder.hpp"
#include "backends/probe/symbols.hpp"

namespace crosskern::probe::cuda {
namespace {

/// A weak reference finds our export even where there is no library.
constexpr int no_device = 100;

/// Calls the library's function, all of which return 0 for success. A process may hold two versions
/// of a compiler, so each call looks for its caller's.
template <class... Arguments>
int record_call(Facts facts, const char* name, const void* caller, Arguments... arguments) {
  auto* const real = reinterpret_cast<int (*)(Arguments...)>(real_function(name, caller));
  if (real == nullptr) return no_device;
  begin_call(function_id("cuda", name), facts.role);
  const int status = real(arguments...);
  facts.failed = status != 0;
  end_call(facts);
  return status;
}

std::uint64_t hash_texts(const char* const* texts, int count, std::uint64_t seed) {
  for (int at = 0; texts != nullptr && at < count; ++at) {
    if (texts[at] != nullptr) seed = hash_of(texts[at], std::strlen(texts[at]), seed);
  }
  return seed;
}

std::mutex sources_mutex;

/// The hash of each program's text, until it is compiled.
auto& sources() {
  static auto& all = *new std::unordered_map<void*, std::uint64_t>;
  return all;
}

void stand_in_for(const char* name, int version, void** function);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the libraries' names.
CROSSKERN_PROBE_EXPORT int cuInit(unsigned flags) {
  return record_call({.role = Role::start}, "cuInit", nullptr, flags);
}

// The runtime finds cuInit through these two.
CROSSKERN_PROBE_EXPORT int cuGetProcAddress(const char* name, void** function, int version,
                                            std::uint64_t flags) {
  static auto* const real =
      reinterpret_cast<decltype(&cuGetProcAddress)>(real_function("cuGetProcAddress"));
  const int status = real == nullptr ? no_device : real(name, function, version, flags);
  if (status == 0) stand_in_for(name, version, function);
  return status;
}

CROSSKERN_PROBE_EXPORT int cuGetProcAddress_v2(const char* name, void** function, int version,
                                               std::uint64_t flags, void* outcome) {
  static auto* const real =
      reinterpret_cast<decltype(&cuGetProcAddress_v2)>(real_function("cuGetProcAddress_v2"));
  const int status = real == nullptr ? no_device : real(name, function, version, flags, outcome);
  if (status == 0) stand_in_for(name, version, function);
  return status;
}

CROSSKERN_PROBE_EXPORT int nvrtcCreateProgram(void** program, const char* text, const char* name,
                                              int count, const char* const* headers,
                                              const char* const* header_names) {
  const int status =
      record_call({.role = Role::load}, "nvrtcCreateProgram", __builtin_return_address(0), program,
                  text, name, count, headers, header_names);
  if (status != 0) return status;
  const std::scoped_lock lock{sources_mutex};
  sources()[*program] = hash_texts(headers, count, hash_texts(&text, 1, 0));
  return status;
}

CROSSKERN_PROBE_EXPORT int nvrtcAddNameExpression(void* program, const char* expression) {
  {
    const std::scoped_lock lock{sources_mutex};
    sources()[program] = hash_texts(&expression, 1, sources()[program]);
  }
  return record_call({.role = Role::load}, "nvrtcAddNameExpression", __builtin_return_address(0),
                     program, expression);
}

CROSSKERN_PROBE_EXPORT int nvrtcCompileProgram(void* program, int count,
                                               const char* const* options) {
  Facts facts{.role = Role::build, .from_source = true};
  {
    const std::scoped_lock lock{sources_mutex};
    if (const auto entry = sources().extract(program)) {
      facts.content = hash_texts(options, count, entry.mapped());
    }
  }
  return record_call(facts, "nvrtcCompileProgram", __builtin_return_address(0), program, count,
                     options);
}

/// The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names.
CROSSKERN_PROBE_EXPORT int InitializeInjection() {
  if (!wants(Detail::calls)) return 1;
  const OwnWork own;
  std::string reason = "this crosskern was built without CUPTI, which comes with the CUDA toolkit";
  for (const char* name : {"crosskern-cuda13-probe.so", "crosskern-cuda12-probe.so"}) {
    const auto file = probe_folder() / name;
    if (std::error_code missing; !std::filesystem::exists(file, missing)) continue;
    void* const module = dlopen(file.c_str(), RTLD_NOW);
    const char* const failure =
        module == nullptr
            ? dlerror()
            : reinterpret_cast<const char* (*)()>(dlsym(module, "crosskern_start_probe"))();
    if (failure == nullptr) return 1;
    reason = failure;
  }
  refuse("its CUDA calls cannot be watched: " + reason);
  return 1;
}
// NOLINTEND(readability-identifier-naming)

namespace {

void stand_in_for(const char* name, int version, void** function) {
  if (function == nullptr || *function == nullptr) return;
  if (std::strcmp(name, "cuInit") == 0) *function = reinterpret_cast<void*>(&cuInit);
  if (std::strcmp(name, "cuGetProcAddress") == 0) {
    *function = version >= 12000 ? reinterpret_cast<void*>(&cuGetProcAddress_v2)
                                 : reinterpret_cast<void*>(&cuGetProcAddress);
  }
}

}  // namespace
}  // namespace crosskern::probe::cuda
