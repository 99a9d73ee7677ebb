#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "tests/support/environment.hpp"

namespace crosskern::test {

/// What layer-probe prints. A shell reads `arguments`, in which "$PROBE" is that program.
inline std::string probe(const std::string& arguments) {
  const EnvironmentGuard program{"PROBE", (executable_folder() / "layer-probe").string()};
  const auto command = "exec \"$PROBE\" " + arguments;
  // NOLINTNEXTLINE(bugprone-command-processor): the tests write the whole command
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe{popen(command.c_str(), "r"), pclose};
  std::string output;
  for (int next = 0; pipe && (next = std::fgetc(pipe.get())) != EOF;) {
    output += static_cast<char>(next);
  }
  return output;
}

}  // namespace crosskern::test
