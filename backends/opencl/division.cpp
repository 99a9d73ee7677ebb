#include "backends/opencl/division.hpp"

#include <atomic>
#include <cstddef>
#include <mutex>

#include "backends/seam/signals.hpp"

namespace crosskern::opencl {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

std::atomic<Handler> pocl_handler = nullptr;

std::mutex mutex;  // For the two below
std::size_t traps = 0;
seam::SignalAction host_action{};

/// PoCL links each kernel into a library of its own, and names its entry points so.
bool is_in_kernel(const void* instruction) {
  const auto* const library = seam::library_at(instruction);
  if (library == nullptr || *library->l_name == '\0') return false;
  const char* names = nullptr;
  std::size_t size = 0;
  for (const auto* entry = library->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) names = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  return std::string_view{names, size}.find("_pocl_kernel_") != std::string_view::npos;
}

void dispatch(int number, siginfo_t* details, void* registers) {
  const bool is_fault = details->si_code > 0;  // As opposed to one that kill() or raise() sent
  if (is_fault && is_in_kernel(details->si_addr)) {
    return pocl_handler.load()(number, details, registers);
  }
  const auto action = host_action;
  if (action.sa_handler == SIG_IGN && !is_fault) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    std::signal(number, SIG_DFL);
    if (!is_fault) std::raise(number);
    return;  // The instruction faults again, and ends the program as it would have.
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) host_action.sa_handler = SIG_DFL;
  (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(number, details, registers)
                                      : action.sa_handler(number);
}

}  // namespace

void remember_division_handler() {
  const auto action = seam::action_of(SIGFPE);
  const auto* const library = seam::library_of(action);
  if (library != nullptr && seam::file_name_starts_with(*library, "libpocl")) {
    pocl_handler = action.sa_sigaction;
  }
}

DivisionTrap::DivisionTrap() {
  const std::scoped_lock lock{mutex};
  if (traps++ > 0 || pocl_handler == nullptr) return;
  auto action = seam::action_of(SIGFPE);
  if (action.sa_sigaction == dispatch) return;  // The host has saved ours, and put it back.
  host_action = action;
  action.sa_sigaction = dispatch;
  action.sa_flags = static_cast<int>((action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
  sigaction(SIGFPE, &action, nullptr);
}

DivisionTrap::~DivisionTrap() {
  const std::scoped_lock lock{mutex};
  if (--traps > 0 || pocl_handler == nullptr) return;
  // A handler that the host has set meanwhile stays.
  if (seam::action_of(SIGFPE).sa_sigaction == dispatch) sigaction(SIGFPE, &host_action, nullptr);
}

}  // namespace crosskern::opencl
