// The C API, and the entry points of the Fortran module. Arguments are checked inside `together`,
// so that one rank's wrong argument is every rank's error.
#include <optional>

#include "api/c/edge.hpp"
#include "api/mpi/communicator.hpp"
#include "api/mpi/device_choice.hpp"
#include "crosskern/mpi.h"

using namespace crosskern;
using namespace crosskern::edge;
using detail::Call;

struct crosskern_mpi_hartree {  // NOLINT(readability-identifier-naming): the C header's name
  std::optional<mpi::Communicator> ranks;
  std::optional<mpi::HartreeSolver<double>> in_double;  // One of these two
  std::optional<mpi::HartreeSolver<float>> in_single;
  std::string warnings;
};

namespace {

/// Calls `work` with the solver of either precision.
template <class Handle, class Work>
decltype(auto) with(Handle& solver, Work work) {
  return solver.in_single ? work(*solver.in_single) : work(*solver.in_double);
}

/// `earlier` is what a binding's own checks gave on this rank.
void pass_on(crosskern_status earlier) {
  if (earlier != CROSSKERN_OK) mpi::throw_as(earlier, crosskern_message());
}

MPI_Comm from_fortran(MPI_Fint communicator) {
  mpi::require_usable(MPI_COMM_SELF);  // Converting is itself a call of MPI.
  return MPI_Comm_f2c(communicator);
}

crosskern_mpi_box box_of(const crosskern_mpi_box* box, const Mesh& /*mesh*/) {
  const auto own = read(box, "the box");
  if (own.reserved != 0) refuse_newer("the box");
  return own;
}

crosskern_mpi_box box_of(const crosskern_mpi_slab* slab, const Mesh& mesh) {
  const auto own = read(slab, "the slab");
  if (own.reserved != 0) refuse_newer("the slab");
  return {0, {0, 0, own.first}, {mesh[0], mesh[1], own.count}, own.transport, 0};
}

template <class SlabOrBox>
void create_solver(crosskern_status earlier, crosskern_context* context, MPI_Comm communicator,
                   const crosskern_hartree_options* options, const SlabOrBox* held,
                   crosskern_mpi_hartree** solver) {
  using mpi::Transport;
  std::unique_ptr<crosskern_mpi_hartree> made;
  std::optional<HartreeOptions> whole;
  bool single = false;
  mpi::Box box{{}, {}};
  Transport transport{};
  mpi::Communicator{communicator}.together(Call::create, [&] {
    pass_on(earlier);
    require(solver, "the address for the new handle");
    require(context, "the context");
    const auto given = read(options, "the options");
    whole = hartree_options(given);
    single = is_single(given);
    const auto own = box_of(held, whole->mesh);
    box = {std::to_array(own.first), std::to_array(own.count)};
    transport = choose(own.transport, {Transport::automatic, Transport::staged, Transport::direct},
                       "transport");
    made = std::make_unique<crosskern_mpi_hartree>();
  });
  made->ranks.emplace(communicator);
  if (single) {
    made->in_single.emplace(context->value, communicator, *whole, box, transport);
  } else {
    made->in_double.emplace(context->value, communicator, *whole, box, transport);
  }
  *solver = made.release();
}

void solve(crosskern_status earlier, crosskern_mpi_hartree* solver, crosskern_array density,
           crosskern_array potential, crosskern_hartree_result* result) {
  auto& self = require(solver, "the solver");
  const auto solved = with(self, [&]<class Real>(mpi::HartreeSolver<Real>& typed) {
    Array<const Real> from;
    Array<Real> to;
    self.ranks->together(Call::solve, [&] {
      pass_on(earlier);
      if (result != nullptr) stated_size(result, "the result");
      from = array<const Real>(density, "the density");
      to = array<Real>(potential, "the potential");
    });
    return typed.solve(from, to);
  });
  self.ranks->together(Call::solve, [&] {
    if (result != nullptr) write(hartree_result(solved, self.warnings), result, "the result");
  });
}

}  // namespace

crosskern_status crosskern_mpi_context_create(MPI_Comm communicator, const char* selector,
                                              const crosskern_context_options* options,
                                              crosskern_context** context) {
  if (context != nullptr) *context = nullptr;
  return guard([&] {
    mpi::Communicator ranks{communicator};
    const std::size_t node_rank = ranks.node_rank();
    std::unique_ptr<crosskern_context> made;
    ranks.together(Call::open, [&] {
      require(context, "the address for the new handle");
      made = std::make_unique<crosskern_context>(crosskern_context{
          Context{mpi::device_for(node_rank, text_or(selector, "")), context_options(options)}});
    });
    *context = made.release();
  });
}

crosskern_status crosskern_mpi_even_slab(MPI_Comm communicator, size_t planes,
                                         crosskern_mpi_slab* slab) {
  return guard([&] {
    const auto [first, count] = mpi::even_slab(communicator, planes);
    write({0, first, count, CROSSKERN_TRANSPORT_AUTOMATIC, 0}, slab, "the slab");
  });
}

crosskern_status crosskern_mpi_hartree_create(crosskern_context* context, MPI_Comm communicator,
                                              const crosskern_hartree_options* options,
                                              const crosskern_mpi_slab* slab,
                                              crosskern_mpi_hartree** solver) {
  if (solver != nullptr) *solver = nullptr;
  return guard([&] { create_solver(CROSSKERN_OK, context, communicator, options, slab, solver); });
}

crosskern_status crosskern_mpi_hartree_create_on_box(crosskern_context* context,
                                                     MPI_Comm communicator,
                                                     const crosskern_hartree_options* options,
                                                     const crosskern_mpi_box* box,
                                                     crosskern_mpi_hartree** solver) {
  if (solver != nullptr) *solver = nullptr;
  return guard([&] { create_solver(CROSSKERN_OK, context, communicator, options, box, solver); });
}

void crosskern_mpi_hartree_destroy(crosskern_mpi_hartree* solver) { delete solver; }

crosskern_status crosskern_mpi_hartree_solve(crosskern_mpi_hartree* solver, crosskern_array density,
                                             crosskern_array potential,
                                             crosskern_hartree_result* result) {
  return guard([&] { solve(CROSSKERN_OK, solver, density, potential, result); });
}

crosskern_status crosskern_mpi_hartree_set_cell(crosskern_mpi_hartree* solver,
                                                const double cell[9]) {
  return guard([&] {
    auto& self = require(solver, "the solver");
    Matrix3 given{};
    self.ranks->together(Call::set_cell, [&] { given = matrix(cell); });
    with(self, [&](auto& typed) { typed.set_cell(given); });
  });
}

size_t crosskern_mpi_hartree_bytes(const crosskern_mpi_hartree* solver) {
  if (solver == nullptr) return 0;
  return with(*solver, []<class Real>(const mpi::HartreeSolver<Real>& typed) {
    return typed.size() * sizeof(Real);
  });
}

crosskern_status crosskern_mpi_hartree_exchange(const crosskern_mpi_hartree* solver,
                                                crosskern_mpi_exchange* exchange) {
  return guard([&] {
    const auto& self = require(solver, "the solver");
    const auto report = with(self, [](const auto& typed) { return typed.exchange(); });
    write({0, report.time.count(), (report.waiting + self.ranks->report.waiting).count(),
           report.bytes_sent, report.bytes_received, report.staged ? 1 : 0, 0},
          exchange, "the exchange");
  });
}

crosskern_status crosskern_mpi_hartree_reset_exchange(crosskern_mpi_hartree* solver) {
  return guard([&] {
    with(require(solver, "the solver"), [](auto& typed) { typed.reset_exchange(); });
    solver->ranks->report = {};
  });
}

// The module's source is installed, so these are as stable as those of the header.
extern "C" {

CROSSKERN_API crosskern_status crosskern_mpi_fortran_device(MPI_Fint communicator,
                                                            const char* selector,
                                                            crosskern_device_info* info) {
  return guard([&] {
    mpi::Communicator ranks{from_fortran(communicator)};
    const std::size_t node_rank = ranks.node_rank();
    ranks.together(Call::open, [&] {
      pass_on(crosskern_device_find(mpi::device_for(node_rank, selector).c_str(), info));
    });
  });
}

CROSSKERN_API crosskern_status crosskern_mpi_fortran_agree(crosskern_status earlier,
                                                           MPI_Fint communicator) {
  return guard([&] {
    mpi::Communicator{from_fortran(communicator)}.together(Call::open, [&] { pass_on(earlier); });
  });
}

CROSSKERN_API crosskern_status crosskern_mpi_fortran_even_slab(MPI_Fint communicator, size_t planes,
                                                               crosskern_mpi_slab* slab) {
  return guard([&] { pass_on(crosskern_mpi_even_slab(from_fortran(communicator), planes, slab)); });
}

CROSSKERN_API crosskern_status
crosskern_mpi_fortran_create(crosskern_status earlier, crosskern_context* context,
                             MPI_Fint communicator, const crosskern_hartree_options* options,
                             const crosskern_mpi_slab* slab, crosskern_mpi_hartree** solver) {
  return guard(
      [&] { create_solver(earlier, context, from_fortran(communicator), options, slab, solver); });
}

CROSSKERN_API crosskern_status
crosskern_mpi_fortran_create_on_box(crosskern_status earlier, crosskern_context* context,
                                    MPI_Fint communicator, const crosskern_hartree_options* options,
                                    const crosskern_mpi_box* box, crosskern_mpi_hartree** solver) {
  return guard(
      [&] { create_solver(earlier, context, from_fortran(communicator), options, box, solver); });
}

CROSSKERN_API crosskern_status crosskern_mpi_fortran_solve(crosskern_status earlier,
                                                           crosskern_mpi_hartree* solver,
                                                           crosskern_array density,
                                                           crosskern_array potential,
                                                           crosskern_hartree_result* result) {
  return guard([&] { solve(earlier, solver, density, potential, result); });
}
}
