#pragma once
// Times work that no driver touches, so that two runs can tell whether the host itself has changed.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "crosskern/results.hpp"

namespace crosskern::engine {

class HostProbe {
 public:
  /// Takes a turn of each kind of work, unless this pass has had one within the last half second.
  /// The pass stands for the process in what it notes.
  void sample(std::size_t pass);

  [[nodiscard]] const std::map<std::string, Samples>& samples() const { return samples_; }

 private:
  std::map<std::string, Samples> samples_;
  std::vector<std::byte> bytes_;
  std::optional<std::size_t> last_pass_;
  Milliseconds last_time_{};
};

}  // namespace crosskern::engine
