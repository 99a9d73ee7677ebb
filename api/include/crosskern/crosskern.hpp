#pragma once
/// @file
/// Includes the whole C++ API, except compare.hpp, results.hpp, google_benchmark.hpp and mpi.hpp.

/// @namespace crosskern
/// The C++ API. It needs C++20, and no CUDA or OpenCL header.

/// @mainpage
/// crosskern runs the same work through CUDA, through OpenCL and on the host's cores, and compares
/// the times. This reference is generated from its public headers. The guides, with samples, are
/// docs/api.md and docs/c.md.
///
/// | To | Start at |
/// |---|---|
/// | Open a device | crosskern::Context, crosskern::discover() |
/// | Hold and copy data | crosskern::Buffer, crosskern::PinnedBuffer, crosskern::Queue |
/// | Run your own kernels | crosskern::Program, crosskern::Queue::launch() |
/// | See where the time goes | crosskern::PhaseReport, crosskern::Trace |
/// | Solve Poisson's equation | crosskern::HartreeSolver, crosskern::mpi::HartreeSolver |
/// | Compute mixing coefficients | crosskern::TurbulenceStep |
/// | Compare your own function across devices | crosskern::compare(), crosskern::Results |
/// | Use the library from C | @ref c_api |
/// | Handle a failure | crosskern::Error |
///
/// The reference uses these terms:
/// - A *backend* is the code for one API: `cuda`, `opencl`, or `cpu` for the host's own cores.
/// - An *item* and a *group* are OpenCL's work-item and work-group, or CUDA's thread and block.
/// - *Local memory* is the memory that a group shares. CUDA calls it shared memory.
/// - Ordinary host memory is *pageable*. *Pinned* memory is locked in place.
/// - The *workloads* are the Hartree solver and the turbulence routines.

#include "crosskern/array.hpp"
#include "crosskern/buffer.hpp"
#include "crosskern/cache.hpp"
#include "crosskern/context.hpp"
#include "crosskern/device.hpp"
#include "crosskern/error.hpp"
#include "crosskern/hartree.hpp"
#include "crosskern/phases.hpp"
#include "crosskern/program.hpp"
#include "crosskern/queue.hpp"
#include "crosskern/terrain.hpp"
#include "crosskern/trace.hpp"
#include "crosskern/turbulence.hpp"
#include "crosskern/turbulence_step.hpp"
