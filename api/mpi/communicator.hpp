#pragma once
// The exchange of a distributed solve, on MPI.

#include <string>

#include "crosskern/crosskern.h"
#include "crosskern/mpi.hpp"
#include "workloads/hartree/distributed/exchange.hpp"

namespace crosskern::mpi {

/// Throws the exception that the C API reports as `status`.
[[noreturn]] void throw_as(crosskern_status status, const std::string& message);

/// Throws InputError unless MPI is running and `communicator` is one group of ranks.
void require_usable(MPI_Comm communicator);

/// A duplicate of the caller's communicator, so that no message meets theirs. If MPI itself fails
/// on it the job ends, since the other ranks could not be told.
class Communicator final : public detail::Exchange {
 public:
  /// Collective.
  explicit Communicator(MPI_Comm callers);
  ~Communicator() override;

  [[nodiscard]] MPI_Comm get() const { return handle_; }
  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t ranks() const override { return static_cast<std::size_t>(ranks_); }

  /// Collective: this rank's place among those of its node.
  [[nodiscard]] std::size_t node_rank() const;

  void add(std::span<double> values) override;
  void swap(const detail::Message& sent, const detail::Message& received,
            detail::MessageKind kind) override;

  ExchangeReport report;
  bool is_on_cuda = false;

 private:
  void agree(detail::Call call, const std::exception_ptr& failure) override;

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int ranks_ = 0;
};

}  // namespace crosskern::mpi
