#include "bench/kernel/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/kernel/data.hpp"

namespace crosskern::user {

Agreement::Agreement(const Spec& spec, const std::vector<Setting>& settings,
                     std::filesystem::path folder)
    : settings_{settings}, folder_{std::move(folder)}, group_of_(settings.size()) {
  std::map<std::string, std::size_t> known;
  for (std::size_t setting = 0; setting < settings.size(); ++setting) {
    for (std::size_t at = 0; at < spec.arguments.size(); ++at) {
      if (!spec.arguments[at].is_output() || spec.arguments[at].expected) continue;
      const auto [entry, is_new] =
          known.emplace(result_key(spec, settings[setting], at), groups_.size());
      auto& group = is_new ? groups_.emplace_back() : groups_[entry->second];
      ++group.size;
      group.last = setting;
      group_of_[setting][at] = entry->second;
    }
  }
}

std::map<std::size_t, std::filesystem::path> Agreement::files_of(std::size_t setting) const {
  std::map<std::size_t, std::filesystem::path> files;
  for (const auto& [argument, group] : group_of_[setting]) {
    if (groups_[group].size > 1) files[argument] = file_of(group);
  }
  return files;
}

void Agreement::note(std::size_t setting, std::size_t argument, const std::string& difference) {
  auto& group = groups_[group_of_[setting].at(argument)];
  if (difference.empty()) {
    group.agreeing.push_back(setting);
  } else {
    group.differing[setting] = difference;
  }
}

void Agreement::finish(std::size_t setting) const {
  for (const auto& [argument, group] : group_of_[setting]) {
    if (groups_[group].last == setting) std::filesystem::remove(file_of(group));
  }
}

std::optional<std::string> Agreement::dispute(std::size_t setting) const {
  for (const auto& [argument, index] : group_of_[setting]) {
    const auto& group = groups_[index];
    if (group.differing.empty()) continue;
    const auto own = group.differing.find(setting);
    const auto& [other, difference] =
        own != group.differing.end() ? *own : *group.differing.begin();
    const auto first = group.agreeing.front();
    const bool sides_with_first = setting != first && own == group.differing.end();
    return fmt::format(
        "{} disagrees with {}{} on the same data: {}. Nothing tells which is right, so give that "
        "output an 'expect'; or, if a define or the group is meant to change the result, list it "
        "in the spec's 'changes_result'",
        settings_[other].tuning, sides_with_first ? "this setting and " : "",
        settings_[first].tuning, difference);
  }
  return std::nullopt;
}

std::filesystem::path Agreement::file_of(std::size_t group) const {
  return folder_ / fmt::format("first-of-group-{}", group);
}

}  // namespace crosskern::user
