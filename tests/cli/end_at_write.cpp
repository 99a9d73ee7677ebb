// Preloaded, this ends the program once it has written to a file whose path starts with END_AT.
// END_BY is "exit" or "abort", as a driver does, or the number of a signal to send until it ends.
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] std::size_t fwrite(const void* data, std::size_t size,
                                                             std::size_t count, std::FILE* stream) {
  static const auto original = reinterpret_cast<decltype(&fwrite)>(dlsym(RTLD_NEXT, "fwrite"));
  const auto written = original(data, size, count, stream);
  const char* const name = std::getenv("END_AT");
  const char* const action = std::getenv("END_BY");
  std::error_code unknown;
  const auto path =
      std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fileno(stream)), unknown);
  if (name == nullptr || action == nullptr || !path.string().starts_with(name)) return written;
  if (action == std::string{"exit"}) std::exit(1);
  if (action == std::string{"abort"}) std::abort();
  for (;; usleep(20'000)) kill(getpid(), std::stoi(action));
}
