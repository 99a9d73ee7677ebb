#pragma once
// Which of a sweep's settings must give the same outputs, and which were found not to.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/kernel/setting.hpp"

namespace crosskern::user {

/// Settings are known by their index. Those that share an output's data form a group, and each is
/// compared with the first of it that passes its own checks.
class Agreement {
 public:
  /// The settings must outlive it. `folder` takes the groups' files.
  Agreement(const Spec& spec, const std::vector<Setting>& settings, std::filesystem::path folder);

  /// For each argument that `setting` shares with another, the file of the group's first output.
  [[nodiscard]] std::map<std::size_t, std::filesystem::path> files_of(std::size_t setting) const;

  /// `difference` is empty if that output agrees with the file, or has become it.
  void note(std::size_t setting, std::size_t argument, const std::string& difference);

  /// Removes the files that no setting after this one needs.
  void finish(std::size_t setting) const;

  /// Why the setting is wrong, if any two of one of its groups disagree. A majority proves nothing:
  /// of the unrollings 1, 8 and 16 of 100 terms, the last two drop the same tail.
  [[nodiscard]] std::optional<std::string> dispute(std::size_t setting) const;

 private:
  struct Group {
    std::size_t size = 0;
    std::size_t last = 0;
    std::vector<std::size_t> agreeing{};             ///< The first, and those that agree with it
    std::map<std::size_t, std::string> differing{};  ///< The others, with what differs
  };

  [[nodiscard]] std::filesystem::path file_of(std::size_t group) const;

  const std::vector<Setting>& settings_;
  std::filesystem::path folder_;
  std::vector<Group> groups_;
  std::vector<std::map<std::size_t, std::size_t>> group_of_;  ///< By setting, then by argument
};

}  // namespace crosskern::user
