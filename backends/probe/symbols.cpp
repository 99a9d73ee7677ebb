#include "backends/probe/symbols.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

#include "backends/probe/variables.hpp"
#include "backends/seam/probe.hpp"

namespace crosskern::probe {
namespace {

struct Library {
  std::string_view prefix;      ///< Of its functions
  const char* file;             ///< A part of its file's name, which wheels lengthen
  std::atomic<void*> opened{};  ///< The copy that the program has asked last

  /// Another library exports the same functions and passes the calls on. We stand before that one.
  std::atomic<bool> is_wrapped{};
};

std::array<Library, 3> libraries{{{"cl", "libOpenCL"}, {"cu", "libcuda."}, {"nvrtc", "libnvrtc"}}};

using Lookup = void* (*)(void* handle, const char* name);

Lookup system_dlsym() {
  static std::atomic<Lookup> found = nullptr;
  // The current version, and the first ones on x86-64, 64-bit Arm and POWER.
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
    if (found == nullptr) found = reinterpret_cast<Lookup>(dlvsym(RTLD_NEXT, "dlsym", version));
  }
  return found;
}

Library* library_of(std::string_view name) {
  for (auto& library : libraries) {
    if (name.starts_with(library.prefix)) return &library;
  }
  return nullptr;
}

const char* file_of(const void* address) {
  Dl_info place{};
  return address != nullptr && dladdr(address, &place) != 0 ? place.dli_fname : "";
}

bool is_in(const Library& library, const void* function) {
  return std::strstr(file_of(function), library.file) != nullptr;
}

const char* own_file() { return file_of(&libraries); }
bool is_ours(const void* function) { return std::strcmp(file_of(function), own_file()) == 0; }

/// A handle that keeps the file of `address` loaded for good, since we keep pointers into it.
void* pinned(const void* address) {
  const char* const file = file_of(address);
  return *file == '\0' ? nullptr : dlopen(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void* found_in(void* handle, const char* name) {
  void* const function = handle == nullptr ? nullptr : system_dlsym()(handle, name);
  return is_ours(function) ? nullptr : function;
}

/// Any loaded copy of the library, for a caller that has left no return address of its own.
void* any_copy(const Library& library) {
  struct Search {
    const char* wanted;
    const char* found = nullptr;
  } search{library.file};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        auto& own = *static_cast<Search*>(data);
        if (std::strstr(object->dlpi_name, own.wanted) != nullptr) own.found = object->dlpi_name;
        return own.found == nullptr ? 0 : 1;
      },
      &search);
  return search.found == nullptr ? nullptr : dlopen(search.found, RTLD_LAZY | RTLD_NOLOAD);
}

/// The probe's own function of that name, if it has one.
[[gnu::noinline]] void* hook_for(const char* name) {
  if (library_of(name) == nullptr) return nullptr;
  // NOLINTNEXTLINE(misc-const-correctness): dlsym takes it as it is.
  static void* const own = pinned(&libraries);
  void* const hook = system_dlsym()(own, name);
  dlerror();
  return is_ours(hook) ? hook : nullptr;
}

[[gnu::noinline]] void* look_up(void* handle, const char* name, void* hook, const void* caller) {
  // Our export must not make a library seem to be there.
  if (handle == RTLD_DEFAULT) {
    const bool is_there = found_in(pinned(caller), name) != nullptr;
    return is_there || system_dlsym()(RTLD_NEXT, name) != nullptr ? hook : nullptr;
  }
  void* const function = system_dlsym()(handle, name);
  auto& library = *library_of(name);
  // A loader asks its drivers for functions of the same names.
  if (!is_in(library, function) || library.is_wrapped) return function;
  library.opened = pinned(function);
  return hook;
}

/// It maps nothing, since most processes, such as shells and linkers, never call an API.
[[gnu::constructor]] void note_entry() {
  give_back_variables();
  const char* const path = std::getenv(ring_variable);
  const int file = path == nullptr ? -1 : open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0) return;
  [[maybe_unused]] const auto written = write(file, "\1", 1);
  close(file);
}

}  // namespace

void* real_function(const char* name, const void* caller) {
  auto& library = *library_of(name);
  void* function = found_in(pinned(caller), name);
  // A wrapper that has opened the library holds our functions, and would call us again.
  if (!is_in(library, function) && library.opened != nullptr)
    function = found_in(library.opened, name);
  if (function == nullptr) function = found_in(RTLD_NEXT, name);
  if (function == nullptr) function = found_in(any_copy(library), name);
  if (function != nullptr && !is_in(library, function)) library.is_wrapped = true;
  pinned(function);
  dlerror();
  return function;
}

std::filesystem::path probe_folder() {
  return std::filesystem::canonical(own_file()).parent_path();
}

}  // namespace crosskern::probe

// RTLD_NEXT and RTLD_DEFAULT depend on who asks, which glibc reads from the return address. The
// last line must therefore be a jump, so the build always optimises this file.
CROSSKERN_PROBE_EXPORT void* dlsym(void* handle, const char* name) noexcept {
  using namespace crosskern::probe;
  // Whoever opens a library asks it for a function next. The two special handles are left out,
  // since a sanitizer uses them before it can take a call of dl_iterate_phdr.
  if (handle != RTLD_NEXT && handle != RTLD_DEFAULT) give_back_variables();
  if (void* const hook = handle == RTLD_NEXT ? nullptr : hook_for(name)) {
    return look_up(handle, name, hook, __builtin_return_address(0));
  }
  return reinterpret_cast<void* (*)(void*, const char*) noexcept>(system_dlsym())(handle, name);
}
