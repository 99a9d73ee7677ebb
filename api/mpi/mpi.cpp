#include "crosskern/mpi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "api/mpi/communicator.hpp"
#include "api/mpi/cuda_memory.hpp"
#include "api/mpi/device_choice.hpp"
#include "crosskern/error.hpp"
#include "runtime/fork.hpp"
#include "workloads/hartree/distributed/solver.hpp"

namespace crosskern::mpi {
namespace {

bool is_staged(const DeviceInfo& device, Transport transport) {
  if (transport == Transport::staged) return true;
  if (device.addresses_host_memory) return false;
  const bool has_addresses = device.dialect == Dialect::cuda;
  if (transport == Transport::automatic) return !has_addresses || !takes_cuda_memory();
  if (has_addresses) return false;
  throw Unsupported{fmt::format(
      "the buffers of {} have no address that MPI could take; use the automatic transport",
      device.id)};
}

}  // namespace

Context open_device(MPI_Comm communicator, std::string_view device, const ContextOptions& options) {
  Communicator ranks{communicator};
  const std::size_t node_rank = ranks.node_rank();
  std::optional<Context> context;
  ranks.together(detail::Call::open,
                 [&] { context.emplace(device_for(node_rank, device), options); });
  return *context;
}

Slab even_slab(MPI_Comm communicator, std::size_t planes) {
  require_usable(communicator);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &ranks);
  const auto first_of = [&](std::size_t of) {
    return of * (planes / ranks) + std::min(of, planes % ranks);
  };
  return {first_of(rank), first_of(rank + 1) - first_of(rank)};
}

template <class Real>
class [[gnu::visibility("hidden")]] HartreeSolver<Real>::Implementation {
 public:
  explicit Implementation(const detail::BackendStatus& status) : backend_{status} {}

  /// A forked child is refused before it can join the ranks' exchange of their outcomes.
  detail::DistributedSolver<Real>& usable_solver() {
    backend_.refuse_if_inherited();
    return *solver;
  }

  std::optional<Communicator> ranks;
  std::optional<detail::DistributedSolver<Real>> solver;

 private:
  const detail::BackendStatus& backend_;
};

template <class Real>
HartreeSolver<Real>::HartreeSolver(Context& context, MPI_Comm communicator,
                                   const HartreeOptions& options, Slab slab, Transport transport)
    : HartreeSolver{context, communicator, options,
                    Box{{0, 0, slab.first}, {options.mesh[0], options.mesh[1], slab.count}},
                    transport} {}

template <class Real>
HartreeSolver<Real>::HartreeSolver(Context& context, MPI_Comm communicator,
                                   const HartreeOptions& options, const Box& box,
                                   Transport transport) {
  const auto& backend = detail::BackendStatus::of(context.device().backend);
  backend.refuse_if_inherited();
  bool staged = true;
  Communicator{communicator}.together(detail::Call::create, [&] {
    staged = is_staged(context.device(), transport);
    implementation_ = std::make_unique<Implementation>(backend);
  });
  auto& ranks = implementation_->ranks.emplace(communicator);
  ranks.is_on_cuda = context.device().dialect == Dialect::cuda;
  implementation_->solver.emplace(context, ranks, options,
                                  detail::DistributedOptions{box.first, box.count, staged});
  ranks.report = {.staged = staged};
}

template <class Real>
HartreeSolver<Real>::HartreeSolver(HartreeSolver&&) noexcept = default;

template <class Real>
HartreeSolver<Real>& HartreeSolver<Real>::operator=(HartreeSolver&&) noexcept = default;

template <class Real>
HartreeSolver<Real>::~HartreeSolver() = default;

template <class Real>
HartreeResult HartreeSolver<Real>::solve(Array<const Real> density, Array<Real> potential) {
  return implementation_->usable_solver().solve(density, potential);
}

template <class Real>
void HartreeSolver<Real>::set_cell(const Matrix3& cell) {
  implementation_->usable_solver().set_cell(cell);
}

template <class Real>
std::size_t HartreeSolver<Real>::size() const {
  return implementation_->solver->size();
}

template <class Real>
const std::string& HartreeSolver<Real>::fft() const {
  return implementation_->solver->fft();
}

template <class Real>
ExchangeReport HartreeSolver<Real>::exchange() const {
  return implementation_->ranks->report;
}

template <class Real>
void HartreeSolver<Real>::reset_exchange() {
  auto& report = implementation_->ranks->report;
  report = {.staged = report.staged};
}

template class HartreeSolver<float>;
template class HartreeSolver<double>;

}  // namespace crosskern::mpi
