#include "compare/results/diff/devices.hpp"

#include <algorithm>
#include <set>

namespace crosskern::report {
namespace {

constexpr int best_likeness = 5;

/// 0 for devices that are never matched. At 1, one may have replaced the other.
int likeness(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.backend != b.backend || a.type != b.type) return 0;
  if (!a.uuid.empty() && a.uuid == b.uuid) return best_likeness;
  if (a.name != b.name) return 1;
  if (!a.pci_address.empty() && a.pci_address == b.pci_address) return 4;
  return a.id == b.id ? 3 : 2;
}

void add_changes(const std::string& prefix, Facts before, Facts after,
                 std::vector<SystemChange>& changes) {
  for (const auto& fact : after) before.try_emplace(fact.first);
  for (const auto& [name, value] : before) {
    if (value != after[name]) changes.push_back({prefix + name, value, after[name]});
  }
}

}  // namespace

std::map<std::string, std::size_t> DeviceRegister::enter(const ResultFile& file, bool is_new) {
  std::map<std::string, std::size_t> numbers;
  std::set<std::size_t> taken;
  const auto& devices = file.report.results.devices;
  for (int level = best_likeness; level > 0; --level) {
    for (const auto& device : devices) {
      for (std::size_t known = 0; known < devices_.size(); ++known) {
        if (numbers.contains(device.id) || taken.contains(known)) continue;
        // Within one side, other hardware is another device, and no repeat of this one.
        const auto& side = is_new ? facts_[known].after : facts_[known].before;
        const bool repeats = side.contains("name") && side.at("name") == device.name;
        if (likeness(device, devices_[known]) != level) continue;
        if (level == 1 && !side.empty() && !repeats) continue;
        numbers[device.id] = known;
        taken.insert(known);
      }
    }
  }
  // Merging keeps what the side's earlier files said.
  auto system = system_facts(file);
  for (std::size_t at = 0; at < devices.size(); ++at) {
    const auto [entry, is_unknown] = numbers.try_emplace(devices[at].id, devices_.size());
    if (is_unknown) {
      devices_.push_back(devices[at]);
      facts_.emplace_back();
    }
    auto& facts = facts_[entry->second];
    (is_new ? facts.after : facts.before).merge(system.devices.at(at));
  }
  (is_new ? system_.after : system_.before).merge(system.rest);
  return numbers;
}

std::vector<SystemChange> DeviceRegister::changes() const {
  std::vector<SystemChange> changes;
  for (std::size_t at = 0; at < devices_.size(); ++at) {
    const auto& [before, after] = facts_[at];
    if (before.empty()) {
      changes.push_back({after.at("id"), "", after.at("name")});
    } else if (after.empty()) {
      changes.push_back({before.at("id"), before.at("name"), ""});
    } else {
      add_changes(after.at("id") + " ", before, after, changes);
    }
  }
  add_changes("", system_.before, system_.after, changes);
  return changes;
}

}  // namespace crosskern::report
