#include "bench/micro/topology.hpp"

#include <fmt/format.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <vector>

#include "crosskern/error.hpp"

namespace crosskern::micro {
namespace {

constexpr int most_nodes = 1024;

/// The kernel writes "Unknown", 0 or -1 for what it does not know.
std::optional<double> read_number(const std::filesystem::path& file, double least) {
  double value = 0;
  if (std::ifstream stream{file}; stream >> value && value >= least) return value;
  return std::nullopt;
}

/// A list such as "0-1,4".
std::vector<int> read_nodes(const std::filesystem::path& file) {
  std::vector<int> nodes;
  std::ifstream stream{file};
  for (int first = 0; stream >> first; stream.ignore()) {
    int last = first;
    if (stream.peek() == '-') stream.ignore() >> last;
    for (int node = first; node <= last && node < most_nodes; ++node) nodes.push_back(node);
  }
  return nodes;
}

[[noreturn]] void refuse(const char* what) {
  throw Unsupported{fmt::format("the system does not {}: {}", what, std::strerror(errno))};
}

}  // namespace

std::optional<double> link_gb_s(const DeviceInfo& device, const std::filesystem::path& sysfs) {
  if (device.pci_address.empty()) return std::nullopt;
  const auto folder = sysfs / "bus/pci/devices" / device.pci_address;
  const auto of_both_ends = [&](const char* name) {
    const auto own = read_number(folder / name, 1);
    const auto port = read_number(folder / ".." / name, 1);
    return own && port ? std::min(own, port) : own;
  };
  const auto gigatransfers = of_both_ends("max_link_speed");
  const auto lanes = of_both_ends("max_link_width");
  if (!gigatransfers || !lanes) return std::nullopt;
  double payload = 242.0 / 256;  // The line codes of PCIe 6, of 3 to 5, and of 1 and 2.
  if (*gigatransfers < 64) payload = 128.0 / 130;
  if (*gigatransfers < 8) payload = 8.0 / 10;
  return *gigatransfers * *lanes * payload / 8;
}

void warn_if_above_link(Record& transfer, const DeviceInfo& device,
                        const std::filesystem::path& sysfs) {
  const auto link = link_gb_s(device, sysfs);
  if (!link || !transfer.gb_s) return;
  const double most = transfer.scenario == "both" ? 2 * *link : *link;
  if (*transfer.gb_s <= most) return;
  transfer.warning = fmt::format("above the {:.1f} GB/s that the PCIe link can carry", most);
}

Nodes memory_nodes(const DeviceInfo& device, const std::filesystem::path& sysfs) {
  const auto folder = sysfs / "devices/system/node";
  const auto with_memory = read_nodes(folder / "has_memory");
  if (with_memory.size() < 2) throw Unsupported{"the host has one memory node"};
  const auto own = read_number(sysfs / "bus/pci/devices" / device.pci_address / "numa_node", 0);
  if (!own) throw Unsupported{"the system does not say which node the device is on"};
  const auto has_memory = [&](int node) {
    return std::find(with_memory.begin(), with_memory.end(), node) != with_memory.end();
  };
  Nodes nodes{static_cast<int>(*own), -1};
  if (!has_memory(nodes.local)) throw Unsupported{"the device's node has no memory"};

  std::ifstream distances{folder / fmt::format("node{}", nodes.local) / "distance"};
  int farthest = 0;
  for (const int node : read_nodes(folder / "online")) {
    int distance = 0;
    distances >> distance;
    if (node == nodes.local || !has_memory(node) || distance <= farthest) continue;
    farthest = distance;
    nodes.remote = node;
  }
  if (nodes.remote < 0) throw Unsupported{"the system gives no distances between its nodes"};
  return nodes;
}

NodeBinding::NodeBinding(int node) : node_{node} {
  Mask wanted{};
  wanted.at(static_cast<std::size_t>(node / 64)) = 1UL << static_cast<unsigned>(node % 64);
  // The kernel reads one bit fewer than it is told.
  if (syscall(SYS_get_mempolicy, &former_mode_, former_nodes_.data(), most_nodes + 1UL, nullptr,
              0UL) != 0 ||
      syscall(SYS_set_mempolicy, MPOL_BIND, wanted.data(), most_nodes + 1UL) != 0) {
    refuse("let memory be bound to a node");
  }
}

NodeBinding::~NodeBinding() {
  syscall(SYS_set_mempolicy, former_mode_, former_nodes_.data(), most_nodes + 1UL);
}

void NodeBinding::confirm(const void* address) const {
  int node = -1;
  constexpr unsigned long of_page = MPOL_F_NODE | MPOL_F_ADDR;
  if (syscall(SYS_get_mempolicy, &node, nullptr, 0UL, address, of_page) != 0) {
    refuse("say which node the driver's memory is on");
  }
  if (node != node_) {
    throw Unsupported{fmt::format("the driver took memory from node {}, not {}", node, node_)};
  }
}

}  // namespace crosskern::micro
