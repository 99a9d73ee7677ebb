#pragma once
// A child process that cannot outlive this one.

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/cleanup.hpp"
#include "runtime/driver_environment.hpp"

namespace crosskern::engine {

/// How this program was started.
struct Launch {
  std::vector<std::string> arguments;  ///< With the program's name first
  std::filesystem::path working_folder;

  static Launch of_this_process();
};

/// Runs this program again, in a process group of its own, so that a terminal's Ctrl-C reaches only
/// the parent. The group is killed on destruction and by run_cleanups(), and the child also when
/// the thread that started it dies. While this process writes a trace, the child's events join it.
class Process {
 public:
  /// The child inherits the descriptor `socket`, and writes its output to `log`. Throws DeviceError
  /// where it cannot start.
  Process(const Launch& launch, detail::Environment changes, int socket, std::filesystem::path log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { end(); }

  /// Kills it unless it has ended. Says how it ended, with its last line of output.
  std::string end();

 private:
  pid_t id_ = 0;
  std::filesystem::path log_;
  std::optional<formats::Cleanup> cleanup_;
};

}  // namespace crosskern::engine
