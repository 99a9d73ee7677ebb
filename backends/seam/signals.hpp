#pragma once
// Keeps the host program's signal handling out of the drivers' hands.
//
// LLVM takes over fifteen signals and the alternate stack, once in a process, when PoCL starts or
// first compiles a text. NVRTC takes three during its first compile. Both do so on the calling
// thread, and PoCL's compiles at launch change nothing.

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <string_view>

namespace crosskern::seam {

using SignalAction = struct sigaction;

inline SignalAction action_of(int number) {
  SignalAction action{};
  sigaction(number, nullptr, &action);
  return action;
}

/// The loaded program or library that holds `address`, or null.
inline const link_map* library_at(const void* address) {
  Dl_info symbol{};
  void* library = nullptr;
  return dladdr1(address, &symbol, &library, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(library)
                                                                   : nullptr;
}

inline const link_map* library_of(const SignalAction& action) {
  return library_at(reinterpret_cast<const void*>(action.sa_handler));
}

inline bool file_name_starts_with(const link_map& library, std::string_view prefix) {
  const std::string_view path{library.l_name};
  return path.substr(path.rfind('/') + 1).starts_with(prefix);
}

/// Stands around a call that starts a driver or runs its compiler, and undoes what that does to the
/// handlers and the alternate stack. Signals for this thread wait until then, so that the host's
/// handlers get them. Threads that the driver starts meanwhile keep them blocked for good.
class HostSignalGuard {
 public:
  HostSignalGuard() {
    sigset_t deferred;
    sigemptyset(&deferred);
    for (int number = 1; number < NSIG; ++number) {
      actions_[number] = action_of(number);
      if (can_wait(number, actions_[number])) sigaddset(&deferred, number);
    }
    pthread_sigmask(SIG_BLOCK, &deferred, &mask_);
    sigaltstack(nullptr, &stack_);
  }
  HostSignalGuard(const HostSignalGuard&) = delete;
  HostSignalGuard& operator=(const HostSignalGuard&) = delete;
  ~HostSignalGuard() {
    for (int number = 1; number < NSIG; ++number) {
      if (is_drivers_change(actions_[number], action_of(number))) {
        sigaction(number, &actions_[number], nullptr);
      }
    }
    sigaltstack(&stack_, nullptr);
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  /// Faults and a profiler's ticks belong to the moment, and a request to end or pause a program
  /// that has no handler for it must work even while a driver hangs.
  static bool can_wait(int number, const SignalAction& action) {
    constexpr std::array immediate{SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP,
                                   SIGSYS,  SIGABRT, SIGPIPE, SIGXFSZ, SIGPROF};
    constexpr std::array requests{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};
    return std::ranges::count(immediate, number) == 0 &&
           (action.sa_handler != SIG_DFL || std::ranges::count(requests, number) == 0);
  }

  static bool is_same(const sigset_t& one, const sigset_t& other) {
    for (int number = 1; number < NSIG; ++number) {
      if (sigismember(&one, number) != sigismember(&other, number)) return false;
    }
    return true;
  }

  /// Another of the host's threads may have set a handler meanwhile, and that one must stay.
  static bool is_drivers_change(const SignalAction& before, const SignalAction& after) {
    if (after.sa_handler == before.sa_handler) {
      // NVRTC puts handlers back with signal(), which replaces their flags and masks.
      const bool has_signals_flags = (after.sa_flags & (SA_RESTART | SA_SIGINFO)) == SA_RESTART;
      return has_signals_flags &&
             (after.sa_flags != before.sa_flags || !is_same(after.sa_mask, before.sa_mask));
    }
    const auto* const library = library_of(after);
    return library != nullptr && is_drivers(*library);
  }

  /// A driver's library is one that came in after a module of ours, or a compiler that the host
  /// program had loaded itself.
  static bool is_drivers(const link_map& library) {
    constexpr std::string_view module = "crosskern-";
    if (file_name_starts_with(library, module)) return false;
    for (const auto* earlier = library.l_prev; earlier != nullptr; earlier = earlier->l_prev) {
      if (file_name_starts_with(*earlier, module)) return true;
    }
    return std::ranges::any_of(std::array{"libLLVM", "libpocl", "libnvrtc"}, [&](const char* name) {
      return file_name_starts_with(library, name);
    });
  }

  std::array<SignalAction, NSIG> actions_{};
  sigset_t mask_{};
  stack_t stack_{};
};

}  // namespace crosskern::seam
