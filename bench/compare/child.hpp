#pragma once
// Both ends of a sample that is taken in a new process.

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "compare/engine/trial.hpp"
#include "compare/engine/process.hpp"

namespace crosskern::bench {

/// A sample as a part of a message.
nlohmann::json encode(const Sample& sample);
Sample decode(const nlohmann::json& json);

/// How to start a child. It gets one more argument, which it must hand to serve_child().
struct Launcher {
  std::vector<std::string> command;
  std::filesystem::path folder;  ///< Private, for requests, replies and logs
};

/// For `cold` and `cached`. Every sample is checked.
class ChildTrial final : public Trial {
 public:
  ChildTrial(Launcher launcher, Task task, Contender contender, Scenario scenario);

  Sample sample(Timing timing) override;

  /// So many calls in one process, each as in `per-call`. The first and the last are checked.
  std::vector<Sample> steps(std::size_t count);

  /// The two halves of `sample`, so that children whose time is not wanted can run side by side.
  void start(Timing timing, std::size_t calls = 1);
  std::vector<Sample> finish();

  [[nodiscard]] std::string compiler_flags() const override { return compiler_flags_; }

 private:
  Launcher launcher_;
  Task task_;
  Contender contender_;
  Scenario scenario_;
  std::filesystem::path folder_;
  std::unique_ptr<Process> process_;
  std::string compiler_flags_;
};

/// Reads the request in `folder`, takes the sample and writes the reply there.
void serve_child(const std::filesystem::path& folder);

}  // namespace crosskern::bench
