#include "api/mpi/communicator.hpp"

#include <fmt/format.h>

#include <array>

#include "api/c/edge.hpp"
#include "api/mpi/cuda_memory.hpp"

namespace crosskern::mpi {
namespace {

template <class Work>
Milliseconds timed(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - start;
}

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// An exception in the form that is sent to the other ranks. Making one cannot fail, since memory
/// may be what ran out.
struct Failure {
  crosskern_status status = CROSSKERN_OK;
  std::array<char, 4096> message{};

  static Failure of(const std::exception_ptr& thrown) {
    Failure failure{edge::guard([&] { std::rethrow_exception(thrown); })};
    std::string_view{crosskern_message()}.copy(failure.message.data(), failure.message.size() - 1);
    return failure;
  }
};

}  // namespace

void throw_as(crosskern_status status, const std::string& message) {
  if (status == CROSSKERN_INPUT_ERROR) throw InputError{message};
  if (status == CROSSKERN_UNSUPPORTED) throw Unsupported{message};
  if (status == CROSSKERN_COMPILE_ERROR) throw CompileError{message};
  if (status == CROSSKERN_DEVICE_ERROR) throw DeviceError{message};
  if (status == CROSSKERN_OUT_OF_MEMORY) throw OutOfMemory{message};
  if (status == CROSSKERN_DEVICE_LOST) throw DeviceLost{message};
  throw Error{message};
}

void require_usable(MPI_Comm communicator) {
  if (!is_running())
    throw InputError{"MPI is not running: call this between MPI_Init and MPI_Finalize"};
  if (communicator == MPI_COMM_NULL) throw InputError{"the communicator is MPI_COMM_NULL"};
  int joins_two = 0;
  MPI_Comm_test_inter(communicator, &joins_two);
  if (joins_two != 0) throw InputError{"the communicator joins two groups; merge them first"};
}

Communicator::Communicator(MPI_Comm callers) {
  require_usable(callers);
  if (MPI_Comm_dup(callers, &handle_) != MPI_SUCCESS) {
    throw Error{"MPI cannot duplicate the communicator"};
  }
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &ranks_);
}

Communicator::~Communicator() {
  if (is_running()) MPI_Comm_free(&handle_);
}

std::size_t Communicator::node_rank() const {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  int place = 0;
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);
  return static_cast<std::size_t>(place);
}

void Communicator::add(std::span<double> values) {
  report.waiting += timed([&] {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                  handle_);
  });
}

void Communicator::swap(const detail::Message& sent, const detail::Message& received,
                        detail::MessageKind kind) {
  // Only the size matters, since all ranks have one byte order.
  MPI_Datatype type = MPI_FLOAT;
  if (kind.value_bytes == 8) type = MPI_DOUBLE;
  if (kind.value_bytes == 16) type = MPI_C_DOUBLE_COMPLEX;
  const auto count = [](const detail::Message& message) {
    return message.is_shared ? 0 : static_cast<int>(message.count);
  };
  const auto peer = [](const detail::Message& message) {
    return message.count == 0 ? MPI_PROC_NULL : static_cast<int>(message.rank);
  };
  const void* const memory = received.count > 0 ? received.values : sent.values;
  const CudaContextOf current{is_on_cuda && kind.on_device ? memory : nullptr};
  report.time += timed([&] {
    MPI_Sendrecv(sent.values, count(sent), type, peer(sent), 0, received.values, count(received),
                 type, peer(received), 0, handle_, MPI_STATUS_IGNORE);
  });
  report.bytes_sent += sent.count * kind.value_bytes;
  report.bytes_received += received.count * kind.value_bytes;
}

void Communicator::agree(detail::Call call, const std::exception_ptr& failure) {
  if (!is_running()) require_usable(handle_);
  std::array least{failure ? rank_ : ranks_, static_cast<int>(call), -static_cast<int>(call)};
  report.waiting += timed(
      [&] { MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT, MPI_MIN, handle_); });
  const auto [failed, lowest_call, highest_call_negated] = least;
  if (lowest_call != -highest_call_negated) {
    throw InputError{
        "the ranks are in different calls: each must make the same ones, in one order"};
  }
  if (failed == ranks_) return;
  auto first = failed == rank_ ? Failure::of(failure) : Failure{};
  MPI_Bcast(&first, sizeof first, MPI_BYTE, failed, handle_);
  throw_as(first.status, fmt::format("rank {}: {}", failed, first.message.data()));
}

}  // namespace crosskern::mpi
