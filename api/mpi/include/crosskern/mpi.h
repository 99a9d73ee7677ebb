/**
 * @file
 * crosskern under MPI, for C. Link `crosskern::mpi`, and the MPI that it was built with.
 */
#ifndef CROSSKERN_MPI_H
#define CROSSKERN_MPI_H

#include <mpi.h>

#include "crosskern/crosskern.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/**
 * @defgroup c_mpi MPI
 * @ingroup c_api
 * A device for each rank, and a Hartree solver whose mesh is spread over the ranks.
 *
 * The rules of crosskern.h hold here too, and mpi.hpp has the details. Every rank of the
 * communicator must make a collective call. If it fails on one rank, it returns the same status and
 * message on all. The exceptions are a NULL solver and `MPI_COMM_NULL`, which are errors on that
 * rank alone.
 * @{
 */

/**
 * Does as crosskern_context_create(), but the ranks of a node take its devices in turn. The call is
 * collective.
 */
crosskern_status crosskern_mpi_context_create(MPI_Comm communicator, const char* selector,
                                              const crosskern_context_options* options,
                                              crosskern_context** context);

/** Which memory is handed to MPI: see crosskern::mpi::Transport. */
enum {
  CROSSKERN_TRANSPORT_AUTOMATIC = 0, /**< The device's memory, if MPI is known to take it. */
  CROSSKERN_TRANSPORT_STAGED = 1,    /**< Pinned host memory, through which data are copied. */
  CROSSKERN_TRANSPORT_DIRECT = 2     /**< The device's memory always. OpenCL refuses this. */
};

/** A rank's whole planes along the mesh's third axis, and how they reach MPI. */
typedef struct crosskern_mpi_slab {
  size_t size;       /**< Set this to the struct's `sizeof`. */
  size_t first;      /**< The first plane, counted from 0. */
  size_t count;      /**< The number of planes, which may be 0. */
  int32_t transport; /**< The memory for MPI; by default ::CROSSKERN_TRANSPORT_AUTOMATIC. */
  int32_t reserved;  /**< This must be 0. */
} crosskern_mpi_slab;

/** Fills `slab` with this rank's even share of `planes`, and the automatic transport. */
crosskern_status crosskern_mpi_even_slab(MPI_Comm communicator, size_t planes,
                                         crosskern_mpi_slab* slab);

/** A rank's points of the mesh, such as one of SIESTA's pencils, and how they reach MPI. */
typedef struct crosskern_mpi_box {
  size_t size;       /**< Set this to the struct's `sizeof`. */
  size_t first[3];   /**< The lowest corner, counted from 0. */
  size_t count[3];   /**< The number of points along each axis. The box is empty if one is 0. */
  int32_t transport; /**< The memory for MPI; by default ::CROSSKERN_TRANSPORT_AUTOMATIC. */
  int32_t reserved;  /**< This must be 0. */
} crosskern_mpi_box;

/** A Hartree solver on several ranks: a crosskern::mpi::HartreeSolver. */
typedef struct crosskern_mpi_hartree crosskern_mpi_hartree;

/**
 * Makes a solver on slabs, which must hold each plane once. `options` describes the whole mesh. The
 * call is collective.
 */
crosskern_status crosskern_mpi_hartree_create(crosskern_context* context, MPI_Comm communicator,
                                              const crosskern_hartree_options* options,
                                              const crosskern_mpi_slab* slab,
                                              crosskern_mpi_hartree** solver);

/**
 * Makes a solver on boxes, which must hold each point once. `options` describes the whole mesh. The
 * call is collective.
 */
crosskern_status crosskern_mpi_hartree_create_on_box(crosskern_context* context,
                                                     MPI_Comm communicator,
                                                     const crosskern_hartree_options* options,
                                                     const crosskern_mpi_box* box,
                                                     crosskern_mpi_hartree** solver);

/** Releases the solver. This may follow `MPI_Finalize`. */
void crosskern_mpi_hartree_destroy(crosskern_mpi_hartree* solver);

/**
 * Solves as crosskern_hartree_solve() does. The arrays hold this rank's points, and `result`, which
 * may be NULL, describes the whole mesh. The call is collective.
 */
crosskern_status crosskern_mpi_hartree_solve(crosskern_mpi_hartree* solver, crosskern_array density,
                                             crosskern_array potential,
                                             crosskern_hartree_result* result);

/** Changes the cell. The call is collective, and after a failure all ranks keep the old cell. */
crosskern_status crosskern_mpi_hartree_set_cell(crosskern_mpi_hartree* solver,
                                                const double cell[9]);

/** Returns the size of this rank's density or potential, padding included. */
size_t crosskern_mpi_hartree_bytes(const crosskern_mpi_hartree* solver);

/** One rank's traffic. It is measured under every timing, and is in no phase of the context. */
typedef struct crosskern_mpi_exchange {
  size_t size;       /**< Set this to the struct's `sizeof`. */
  double time_ms;    /**< The milliseconds spent in sending and receiving. */
  double waiting_ms; /**< The milliseconds spent in waiting for slower ranks, and in the sums. */
  size_t bytes_sent; /**< The bytes sent to other ranks. */
  size_t bytes_received; /**< The bytes received from other ranks. */
  int32_t staged;        /**< Whether the data pass through pinned host memory. */
  int32_t reserved;      /**< This is set to 0. */
} crosskern_mpi_exchange;

/** Gives this rank's traffic since the solver was made, or since the last reset. */
crosskern_status crosskern_mpi_hartree_exchange(const crosskern_mpi_hartree* solver,
                                                crosskern_mpi_exchange* exchange);

/** Sets this rank's times and byte counts to zero. */
crosskern_status crosskern_mpi_hartree_reset_exchange(crosskern_mpi_hartree* solver);

/** @} */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
