#pragma once
// Small pieces of work with known answers, which between them make every kind of call.

#include <functional>
#include <string>
#include <vector>

#include "crosskern/context.hpp"

namespace crosskern::test {

/// Does the work anew, and returns its largest relative error against a closed form.
using Call = std::function<double()>;

inline constexpr double job_tolerance = 2e-5;

struct Job {
  std::string name;
  std::function<Call(Context&)> prepare;
};

/// Two queues, pinned memory and a kernel of its own.
Job kernel_job();

/// A plane wave, in a cell that changes between calls.
Job hartree_job(const std::string& fft);

/// One with a survey of the density and staged arrays.
Job slab_job();

Job mxdefm_job();

/// In three slabs of rows. `meanwhile` is called between its start and the wait for it.
Job step_job(
    bool in_background, const std::function<void()>& meanwhile = [] {});

/// A solve and MXDEFM, through the C API.
Job c_job();

/// All of them that `device` can run.
std::vector<Job> jobs_for(const DeviceInfo& device);

}  // namespace crosskern::test
