#pragma once
// The benchmarks that this program gives to serve_workers().

#include <crosskern/compare.hpp>

namespace crosskern::test {

/// Copies 256 words to the device and back. Its job's parameter `process` is that process's id.
Benchmark round_trip();

/// Has a variant for each outcome, labelled "right", "wrong", "unsupported" and "throws".
Benchmark outcomes();

}  // namespace crosskern::test
