#pragma once
// The parts of the whole solver's benchmark.

#include "workloads/hartree/benchmark/data.hpp"

namespace crosskern::bench {

template <class Real>
HartreeReference solver_reference(const HartreeData<Real>& data, Context& cpu);

/// `fft` is as HartreeOptions takes it. The data must outlive the job.
template <class Real>
Job solver_job(HartreeData<Real>& data, Context& context, const std::string& fft,
               Scenario scenario);

}  // namespace crosskern::bench
