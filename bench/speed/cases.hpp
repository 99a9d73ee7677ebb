#pragma once
// Each function registers one file's cases with Google Benchmark, and starts no work.

#include <filesystem>
#include <vector>

#include "bench/speed/case.hpp"
#include "crosskern/device.hpp"

namespace crosskern::speed {

void add_advice_cases(const std::vector<DeviceInfo>& devices);
void add_launch_cases(const DeviceInfo& device);
void add_mxdefm_cases(const DeviceInfo& device);
void add_turbulence_cases(const DeviceInfo& device);
void add_hartree_cases(const DeviceInfo& device);
void add_fused_cases(const DeviceInfo& device);
void add_peer_cases(const std::vector<DeviceInfo>& devices);
void add_harness_cases(const DeviceInfo& device, const std::filesystem::path& folder);
void add_transfer_engine_cases(const DeviceInfo& device);

/// Under "cpu/".
void add_cpu_hartree_cases();
void add_cpu_busy_cases();

/// Only in a build with gfortran.
void add_fortran_cases();

/// One case for each row of `crosskern bench`, as "bench/transfer/up/pinned/256MiB/cuda:0". With
/// `with_host`, the CPU backend joins in `fft`.
void add_experiment_cases(const std::vector<DeviceInfo>& chosen, bool with_host);

/// Under "accuracy/". The first calls the second.
void add_accuracy_cases(const std::vector<DeviceInfo>& devices,
                        const std::filesystem::path& folder);
void add_verdict_cases(const DeviceInfo& device);

}  // namespace crosskern::speed
