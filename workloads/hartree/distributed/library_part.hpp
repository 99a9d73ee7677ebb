#pragma once
// One process's part of a solve, with a library for all three axes.

#include <memory>
#include <string>

#include "runtime/fitting.hpp"
#include "workloads/hartree/distributed/kept_lines.hpp"
#include "workloads/hartree/path.hpp"

namespace crosskern::hartree {

/// The kernels of workloads/hartree/kernels/hartree_parts.h.
template <class Real>
detail::FittedProgram parts_program(Context& context);

/// It takes any physics. Throws as detail::Fft does.
template <class Real>
std::unique_ptr<Path<Real>> library_path(Context& context, const Problem& problem,
                                         const Portion<Real>& portion, const std::string& library);

}  // namespace crosskern::hartree
