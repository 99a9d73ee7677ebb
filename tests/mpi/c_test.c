// The C API from C99 on three ranks, of which one has no planes, and is the one at fault.
#pragma GCC diagnostic push
#include <mpi.h>
#pragma GCC diagnostic error "-Wpadded"
#include <crosskern/mpi.h>
#pragma GCC diagnostic pop
#include <math.h>

#include "tests/c/check.h"

enum { n1 = 6, n2 = 5, n3 = 7, plane = n1 * n2, points = plane * n3 };

static const crosskern_array none = {NULL, 0, NULL};

static crosskern_hartree_options mesh_options(void) {
  const crosskern_hartree_options options = {.size = sizeof options,
                                             .cell = {0.3, 4.1, 3.9, 4.2, -0.2, 4, 5.2, 5.5, 0.4},
                                             .mesh = {n1, n2, n3}};
  return options;
}

static void matches_one_device(crosskern_context* context, crosskern_mpi_slab slab) {
  double density[points];
  double expected[points];
  double field[points];
  for (int at = 0; at < points; ++at) density[at] = sin(at * at);
  crosskern_hartree_options options = mesh_options();
  slab.transport = CROSSKERN_TRANSPORT_STAGED;
  crosskern_mpi_hartree* solver = NULL;
  OK(crosskern_mpi_hartree_create(context, MPI_COMM_WORLD, &options, &slab, &solver));
  options.cell[0] = 0.7;
  OK(crosskern_mpi_hartree_set_cell(solver, options.cell));

  crosskern_hartree* whole = NULL;
  crosskern_hartree_result wanted = {.size = sizeof wanted};
  OK(crosskern_hartree_create(context, &options, &whole));
  OK(crosskern_hartree_solve(whole, crosskern_on_host(density, sizeof density),
                             crosskern_on_host(expected, sizeof expected), &wanted));
  crosskern_hartree_destroy(whole);

  const size_t bytes = crosskern_mpi_hartree_bytes(solver);
  CHECK(bytes == slab.count * plane * sizeof(double));
  memcpy(field, density + slab.first * plane, bytes);
  const crosskern_array own = slab.count == 0 ? none : crosskern_on_host(field, bytes);
  crosskern_hartree_result result = {.size = sizeof result};
  OK(crosskern_mpi_hartree_solve(solver, own, own, &result));
  CHECK(fabs(result.energy / wanted.energy - 1) < 1e-12);
  CHECK(fabs(result.stress[1] - wanted.stress[1]) < 1e-12 * wanted.stress[0]);
  double largest = 0;
  for (int at = 0; at < points; ++at) largest = fmax(largest, fabs(expected[at]));
  for (size_t at = 0; at < slab.count * plane; ++at) {
    CHECK(fabs(field[at] - expected[slab.first * plane + at]) < 1e-12 * largest);
  }

  crosskern_mpi_exchange exchange = {.size = sizeof exchange};
  OK(crosskern_mpi_hartree_exchange(solver, &exchange));
  CHECK(exchange.staged == 1 && exchange.time_ms > 0 && exchange.bytes_sent > 0);
  OK(crosskern_mpi_hartree_reset_exchange(solver));
  OK(crosskern_mpi_hartree_exchange(solver, &exchange));
  CHECK(exchange.waiting_ms == 0 && exchange.bytes_received == 0);
  crosskern_mpi_hartree_destroy(solver);

  // The same cut, across the first axis.
  const crosskern_mpi_box box = {.size = sizeof box,
                                 .first = {slab.first == 0 ? 0 : 4},
                                 .count = {(slab.count * 4 + 2) / 5, n2, n3}};
  const size_t own_points = box.count[0] * n2 * n3;
  for (size_t at = 0; at < own_points; ++at) {
    field[at] = density[at / box.count[0] * n1 + box.first[0] + at % box.count[0]];
  }
  const crosskern_array in_box =
      own_points == 0 ? none : crosskern_on_host(field, own_points * sizeof(double));
  OK(crosskern_mpi_hartree_create_on_box(context, MPI_COMM_WORLD, &options, &box, &solver));
  OK(crosskern_mpi_hartree_solve(solver, in_box, in_box, &result));
  for (size_t at = 0; at < own_points; ++at) {
    CHECK(fabs(field[at] - expected[at / box.count[0] * n1 + box.first[0] + at % box.count[0]]) <
          1e-12 * largest);
  }
  crosskern_mpi_hartree_destroy(solver);
}

static void fails_on_all(crosskern_context* context, crosskern_mpi_slab slab, int at_fault) {
  MPI_Comm world = MPI_COMM_WORLD;
  crosskern_context* other = context;
  REFUSED("rank 1: unknown device",
          crosskern_mpi_context_create(world, at_fault ? "abacus" : "cpu", NULL, &other));
  CHECK(other == NULL);
  REFUSED("rank 1: ", crosskern_mpi_context_create(world, "cpu", NULL, at_fault ? NULL : &other));

  crosskern_hartree_options options = mesh_options();
  crosskern_mpi_hartree* solver = NULL;
  REFUSED("rank 1: the context is null",
          crosskern_mpi_hartree_create(at_fault ? NULL : context, world, &options, &slab, &solver));
  REFUSED("rank 1: the slab is null",
          crosskern_mpi_hartree_create(context, world, &options, at_fault ? NULL : &slab, &solver));
  options.precision = at_fault ? CROSSKERN_SINGLE : CROSSKERN_DOUBLE;
  REFUSED("the precision", crosskern_mpi_hartree_create(context, world, &options, &slab, &solver));
  options.precision = CROSSKERN_SINGLE;
  options.fft = at_fault ? "fused" : NULL;
  FAILS(CROSSKERN_UNSUPPORTED,
        "rank 1: ", crosskern_mpi_hartree_create(context, world, &options, &slab, &solver));
  CHECK(solver == NULL);
  options.fft = NULL;
  OK(crosskern_mpi_hartree_create(context, world, &options, &slab, &solver));

  float field[points] = {0};
  const crosskern_array own = crosskern_on_host(field, crosskern_mpi_hartree_bytes(solver));
  crosskern_hartree_result result = {.size = at_fault ? 0 : sizeof result};
  REFUSED("rank 1: the size of the result", crosskern_mpi_hartree_solve(solver, own, own, &result));
  REFUSED(
      "rank 1: the density has 3 bytes",
      crosskern_mpi_hartree_solve(solver, at_fault ? crosskern_on_host(field, 3) : own, own, NULL));
  REFUSED("rank 1: the cell is null",
          crosskern_mpi_hartree_set_cell(solver, at_fault ? NULL : options.cell));
  OK(crosskern_mpi_hartree_solve(solver, own, own, NULL));
  crosskern_mpi_hartree_destroy(solver);
  REFUSED("the solver is null", crosskern_mpi_hartree_solve(NULL, own, own, NULL));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  crosskern_context* context = NULL;
  OK(crosskern_mpi_context_create(MPI_COMM_WORLD, "cpu", NULL, &context));

  crosskern_mpi_slab slab = {.size = sizeof slab};
  OK(crosskern_mpi_even_slab(MPI_COMM_WORLD, n3, &slab));
  CHECK(slab.first == (size_t)(rank == 0 ? 0 : 1 + 2 * rank) && slab.count == (rank == 0 ? 3 : 2));
  const size_t counts[] = {5, 0, 2};
  slab.count = counts[rank % 3];

  matches_one_device(context, slab);
  fails_on_all(context, slab, rank == 1);
  crosskern_context_destroy(context);
  MPI_Finalize();
  return 0;
}
