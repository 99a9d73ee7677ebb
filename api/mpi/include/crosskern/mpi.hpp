#pragma once
/// @file
/// crosskern under MPI. Link `crosskern::mpi`, and the MPI that it was built with.

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "crosskern/hartree.hpp"

/// A device for each rank, and a Hartree solver whose mesh is spread over the ranks.
///
/// Every rank of the communicator must make a collective call. If it fails on one rank, it throws
/// on all: the exception of the lowest rank that failed, with that rank's number in the message.
namespace crosskern::mpi {

/// Opens a device for this rank. The call is collective.
///
/// The ranks of a node take in turn the devices that have the same type and driver as the one that
/// find_device() gives for `device`. With more ranks than devices, they share. A selector with an
/// index, such as "cuda:1", is taken as it is. Throws as the constructor of Context does.
CROSSKERN_API Context open_device(MPI_Comm communicator, std::string_view device = {},
                                  const ContextOptions& options = {});

/// A rank's whole planes along the mesh's third axis.
struct Slab {
  std::size_t first = 0;  ///< The first plane, counted from 0.
  std::size_t count = 0;  ///< The number of planes, which may be 0.
};

/// Returns this rank's even share of `planes`. If they do not divide evenly, the first ranks get
/// one more. The call is not collective.
CROSSKERN_API Slab even_slab(MPI_Comm communicator, std::size_t planes);

/// A rank's points of the mesh, such as one of SIESTA's pencils. Its arrays have the first axis
/// fastest. A box with a count of 0 is empty.
struct Box {
  /// Makes a box. Because of this constructor, `{first, count}` in plain numbers can only be a
  /// Slab.
  Box(const Mesh& first_point, const Mesh& points) : first{first_point}, count{points} {}

  Mesh first;  ///< The lowest corner, counted from 0.
  Mesh count;  ///< The number of points along each axis.
};

/// Which memory is handed to MPI.
enum class Transport {
  /// The device's memory on the CPU backend, and on CUDA if MPI is known to take it in this run.
  /// Otherwise the data are staged.
  automatic,

  staged,  ///< Pinned host memory, through which the data are copied.

  /// The device's memory, whatever MPI says. OpenCL throws Unsupported, since its buffers have no
  /// address.
  direct,
};

/// One rank's traffic. It is measured under every Timing, and is in no phase of the context.
struct ExchangeReport {
  Milliseconds time{};  ///< The time spent in sending and receiving.

  /// The time spent in waiting for slower ranks, and in adding their sums.
  Milliseconds waiting{};

  std::size_t bytes_sent = 0;      ///< The bytes sent to other ranks.
  std::size_t bytes_received = 0;  ///< The bytes received from other ranks.

  /// Whether the data pass through pinned memory. Those copies count as Phase::copy and
  /// Phase::read.
  bool staged = false;
};

/// A crosskern::HartreeSolver whose mesh is cut into slabs or boxes, one for each rank.
///
/// It works on a duplicate of your communicator, calls MPI only on the calling thread, and may be
/// destroyed after `MPI_Finalize`. It can be moved but not copied.
template <class Real>
class CROSSKERN_API HartreeSolver {
 public:
  /// Makes a solver on slabs. The call is collective.
  ///
  /// The options describe the whole mesh, and must be the same on all ranks, except for `fft` and
  /// `tune`. AxisOrder::xyz is not supported. The slabs must hold each plane once, in any order of
  /// the ranks. Throws as the solver without MPI does, and InputError if the ranks disagree.
  HartreeSolver(Context& context, MPI_Comm communicator, const HartreeOptions& options, Slab slab,
                Transport transport = Transport::automatic);

  /// Makes a solver on boxes, which must hold each point once. The call is collective.
  ///
  /// Unless all boxes are slabs, each solve regroups them into slabs and back, in the host's
  /// memory. Padded boxes must hold whole rows. All else is as for slabs.
  HartreeSolver(Context& context, MPI_Comm communicator, const HartreeOptions& options,
                const Box& box, Transport transport = Transport::automatic);

  /// Takes over the other solver, which may then only be assigned to or destroyed.
  HartreeSolver(HartreeSolver&&) noexcept;

  /// Releases this solver's resources, and takes over the other's.
  HartreeSolver& operator=(HartreeSolver&&) noexcept;

  /// Releases the plans, the work arrays and the duplicate communicator.
  ~HartreeSolver();

  /// Solves as crosskern::HartreeSolver::solve() does. The call is collective.
  ///
  /// The arrays hold this rank's slab or box. Every rank gets the result for the whole mesh, with
  /// the same bits.
  HartreeResult solve(Array<const Real> density, Array<Real> potential);

  /// Changes the cell. The call is collective, and if it throws, all ranks keep the old cell.
  void set_cell(const Matrix3& cell);

  /// Returns the number of values in this rank's density or potential, padding included.
  [[nodiscard]] std::size_t size() const;

  /// Returns the path that this rank uses: "fused", "fused-same" or an FFT library's name.
  [[nodiscard]] const std::string& fft() const;

  /// Returns this rank's traffic since construction, or since reset_exchange().
  [[nodiscard]] ExchangeReport exchange() const;

  /// Sets this rank's times and byte counts to zero.
  void reset_exchange();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

extern template class HartreeSolver<float>;
extern template class HartreeSolver<double>;

}  // namespace crosskern::mpi
