#pragma once
// Where a device sits: its PCIe link, and the host's memory nodes.

#include <array>
#include <filesystem>
#include <optional>

#include "crosskern/results.hpp"

namespace crosskern::micro {

/// The most that the device's link carries in one direction, where sysfs tells. An idle link slows
/// down, so this is from the best speed and width that both of its ends have.
std::optional<double> link_gb_s(const DeviceInfo& device, const std::filesystem::path& sysfs);

/// Warns of a transfer whose rate its device's link cannot carry: its bytes may never have crossed.
void warn_if_above_link(Record& transfer, const DeviceInfo& device,
                        const std::filesystem::path& sysfs);

struct Nodes {
  int local = 0;
  int remote = 0;  ///< The farthest from `local` that has memory
};

/// Throws Unsupported, with the reason, where there are no two such nodes.
Nodes memory_nodes(const DeviceInfo& device, const std::filesystem::path& sysfs);

/// While it lives, this thread's new pages come from one node.
class NodeBinding {
 public:
  /// Throws Unsupported where the system refuses.
  explicit NodeBinding(int node);
  NodeBinding(const NodeBinding&) = delete;
  NodeBinding& operator=(const NodeBinding&) = delete;
  ~NodeBinding();

  /// Throws Unsupported unless the page is on that node: a driver may allocate by its own rules.
  void confirm(const void* address) const;

 private:
  using Mask = std::array<unsigned long, 16>;

  int node_;
  int former_mode_ = 0;
  Mask former_nodes_{};
};

}  // namespace crosskern::micro
