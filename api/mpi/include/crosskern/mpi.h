/* crosskern under MPI, for C. crosskern.h has the conventions, and mpi.hpp describes each
 * operation.
 *
 * A collective call that fails on one rank returns the same status and message on all. The
 * exceptions are a NULL solver and MPI_COMM_NULL, which know no other rank.
 */
#ifndef CROSSKERN_MPI_H
#define CROSSKERN_MPI_H

#include <mpi.h>

#include "crosskern/crosskern.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Collective. As crosskern_context_create, but the ranks of a node take its devices in turn. */
crosskern_status crosskern_mpi_context_create(MPI_Comm communicator, const char* selector,
                                              const crosskern_context_options* options,
                                              crosskern_context** context);

enum {
  CROSSKERN_TRANSPORT_AUTOMATIC = 0,
  CROSSKERN_TRANSPORT_STAGED = 1,
  CROSSKERN_TRANSPORT_DIRECT = 2
};

/* A rank's planes of the mesh's third axis, and how they reach MPI. */
typedef struct crosskern_mpi_slab {
  size_t size;
  size_t first; /* Counted from 0 */
  size_t count; /* May be 0 */
  int32_t transport;
  int32_t reserved; /* 0 */
} crosskern_mpi_slab;

/* Fills `slab` with this rank's share of `planes`, and the automatic transport. */
crosskern_status crosskern_mpi_even_slab(MPI_Comm communicator, size_t planes,
                                         crosskern_mpi_slab* slab);

/* A rank's points of the mesh, such as one of SIESTA's pencils, and how they reach MPI. */
typedef struct crosskern_mpi_box {
  size_t size;
  size_t first[3]; /* The lowest corner, counted from 0 */
  size_t count[3]; /* The box is empty if one is 0 */
  int32_t transport;
  int32_t reserved; /* 0 */
} crosskern_mpi_box;

typedef struct crosskern_mpi_hartree crosskern_mpi_hartree;

/* Collective. `options` describes the whole mesh. */
crosskern_status crosskern_mpi_hartree_create(crosskern_context* context, MPI_Comm communicator,
                                              const crosskern_hartree_options* options,
                                              const crosskern_mpi_slab* slab,
                                              crosskern_mpi_hartree** solver);

/* Collective. The same for boxes, which hold each point of the mesh once. */
crosskern_status crosskern_mpi_hartree_create_on_box(crosskern_context* context,
                                                     MPI_Comm communicator,
                                                     const crosskern_hartree_options* options,
                                                     const crosskern_mpi_box* box,
                                                     crosskern_mpi_hartree** solver);
void crosskern_mpi_hartree_destroy(crosskern_mpi_hartree* solver);

/* Collective. The arrays hold this rank's points, and `result`, which may be NULL, the whole
 * mesh's. */
crosskern_status crosskern_mpi_hartree_solve(crosskern_mpi_hartree* solver, crosskern_array density,
                                             crosskern_array potential,
                                             crosskern_hartree_result* result);

/* Collective. After a failure, all ranks keep the old cell. */
crosskern_status crosskern_mpi_hartree_set_cell(crosskern_mpi_hartree* solver,
                                                const double cell[9]);

/* Of this rank's density or potential, padding included. */
size_t crosskern_mpi_hartree_bytes(const crosskern_mpi_hartree* solver);

/* This rank's traffic since creation, or the last reset. It is in no phase of the context. */
typedef struct crosskern_mpi_exchange {
  size_t size;
  double time_ms;    /* In sending and receiving */
  double waiting_ms; /* For slower ranks, and for the sums */
  size_t bytes_sent; /* To other ranks */
  size_t bytes_received;
  int32_t staged;
  int32_t reserved;
} crosskern_mpi_exchange;

crosskern_status crosskern_mpi_hartree_exchange(const crosskern_mpi_hartree* solver,
                                                crosskern_mpi_exchange* exchange);
crosskern_status crosskern_mpi_hartree_reset_exchange(crosskern_mpi_hartree* solver);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
