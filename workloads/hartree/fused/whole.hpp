#pragma once
// The choice of stages, groups and clusters for planes that stay in local memory.

#include "workloads/hartree/fused/plan.hpp"

namespace crosskern::hartree {

/// `plan` with PlaneScheme::whole; nothing where no such kernel fits the device.
std::optional<FusedPlan> with_whole_planes(FusedPlan plan, const DeviceInfo& device,
                                           const FusedSettings& settings);

}  // namespace crosskern::hartree
