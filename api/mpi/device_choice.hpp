#pragma once
// Which of a node's devices a rank takes.

#include <fmt/format.h>

#include <cstdlib>

#include "crosskern/device.hpp"
#include "crosskern/error.hpp"

namespace crosskern::mpi {

/// The search asks for one device after another, since discover() would start every backend.
inline std::string device_for(std::size_t node_rank, std::string_view selector) {
  const auto best = find_device(selector);
  const char* const preset = std::getenv("CROSSKERN_DEVICE");
  if (selector.empty() && preset != nullptr) selector = preset;
  if (selector == best.id || best.id == best.backend) return best.id;

  // One GPU may be on two OpenCL platforms, or stand beside an integrated one.
  std::vector<std::string> alike;
  try {
    for (std::size_t index = 0;; ++index) {
      const auto other = find_device(fmt::format("{}:{}", best.backend, index));
      if (other.type == best.type && other.driver == best.driver) alike.push_back(other.id);
    }
  } catch (const InputError&) {
    return alike.at(node_rank % alike.size());
  }
}

}  // namespace crosskern::mpi
