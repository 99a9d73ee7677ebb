#pragma once
// Runs the real program, as a user would.

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace crosskern::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< 128 plus the signal's number, if one ended the program
  std::string out;
  std::string err;

  /// Throws unless standard output is one JSON document and nothing else.
  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

/// Runs `command[0]`, which is a path, in this process's environment.
Outcome run_program(std::vector<std::string> command);

std::string crosskern_program();
Outcome run_crosskern(std::vector<std::string> arguments);

/// Runs it from a shell after `setup`, such as "ulimit -f 8".
Outcome run_crosskern_after(const std::string& setup, std::vector<std::string> arguments);

/// Expects that exit status, each of `words` on standard error, and nothing on standard output.
void expect_failure(const Outcome& outcome, int status, const std::vector<std::string>& words);

/// The length of the longest line.
std::size_t width(const std::string& text);

}  // namespace crosskern::test
