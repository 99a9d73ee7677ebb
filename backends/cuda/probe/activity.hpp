#pragma once
// The kernels and copies of a CUDA program on the device's clock, from CUPTI's activity records.

#include <cupti.h>

#include "backends/probe/recorder.hpp"

namespace crosskern::probe::cuda {

/// Throws std::runtime_error with CUPTI's reason.
void check(CUptiResult result);

/// Throws what check() throws.
void start_activities();

/// Fetches the records after a wait, as often as is cheap, so that a crash loses few of them.
void flush_activities();

/// Asks the driver the first time, so call it while a context on that device is open.
TextId device_at(std::uint32_t ordinal);

}  // namespace crosskern::probe::cuda
