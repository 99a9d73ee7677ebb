#pragma once
// crosskern under MPI. Link crosskern::mpi, and the MPI that it was built with.
//
// A collective call is made by every rank of the communicator. If it fails on one, it throws on
// all: the lowest such rank's exception, with that rank's number in the message.

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "crosskern/hartree.hpp"

namespace crosskern::mpi {

/// Collective. The ranks of a node take in turn the devices that are like the one which
/// find_device() gives. A selector with an index, such as "cuda:1", is taken as it is.
CROSSKERN_API Context open_device(MPI_Comm communicator, std::string_view device = {},
                                  const ContextOptions& options = {});

/// A rank's planes of the mesh's third axis.
struct Slab {
  std::size_t first = 0;  ///< Counted from 0
  std::size_t count = 0;  ///< May be 0
};

/// This rank's share of `planes`. The first ranks get one more where they do not divide.
CROSSKERN_API Slab even_slab(MPI_Comm communicator, std::size_t planes);

/// A rank's points of the mesh, such as one of SIESTA's pencils. Its arrays have the first axis
/// fastest. A box with a count of 0 is empty.
struct Box {
  /// With a constructor, `{first, count}` in plain numbers can only mean a Slab.
  Box(const Mesh& first_point, const Mesh& points) : first{first_point}, count{points} {}

  Mesh first;  ///< The lowest corner, counted from 0
  Mesh count;  ///< The points along each axis
};

/// Which memory MPI is handed.
enum class Transport {
  automatic,  ///< The device's, where that is the host's or where MPI is known to take CUDA's
  staged,     ///< Pinned host memory
  direct,     ///< The device's, whatever MPI says. An OpenCL buffer has no address to hand over
};

/// One rank's traffic. It is measured under every Timing, and is in no phase of the context.
struct ExchangeReport {
  Milliseconds time{};             ///< In sending and receiving
  Milliseconds waiting{};          ///< For slower ranks, and for the sums
  std::size_t bytes_sent = 0;      ///< To other ranks
  std::size_t bytes_received = 0;  ///< From them
  bool staged = false;             ///< If so, its copies count as `copy` and `read`
};

/// crosskern::HartreeSolver on a mesh that is cut into slabs or boxes, one for each rank.
template <class Real>
class CROSSKERN_API HartreeSolver {
 public:
  /// Collective. The options describe the whole mesh, and are the same on all ranks but for `fft`
  /// and `tune`. The slabs hold each plane once, in any order of the ranks.
  HartreeSolver(Context& context, MPI_Comm communicator, const HartreeOptions& options, Slab slab,
                Transport transport = Transport::automatic);

  /// The same for boxes, which hold each point once. Unless all are slabs, each solve regroups them
  /// into slabs and back, in the host's memory. Padded boxes must hold whole rows.
  HartreeSolver(Context& context, MPI_Comm communicator, const HartreeOptions& options,
                const Box& box, Transport transport = Transport::automatic);
  HartreeSolver(HartreeSolver&&) noexcept;
  HartreeSolver& operator=(HartreeSolver&&) noexcept;
  ~HartreeSolver();

  /// Collective. The arrays hold this rank's slab or box. Every rank gets the whole mesh's result,
  /// with the same bits.
  HartreeResult solve(Array<const Real> density, Array<Real> potential);

  /// Collective. If it throws, all ranks keep the old cell.
  void set_cell(const Matrix3& cell);

  /// The number of values in this rank's density or potential, padding included.
  [[nodiscard]] std::size_t size() const;

  /// The path that this rank uses: "fused", "fused-same" or a library's name.
  [[nodiscard]] const std::string& fft() const;

  /// Since construction, or the last reset.
  [[nodiscard]] ExchangeReport exchange() const;
  void reset_exchange();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

extern template class HartreeSolver<float>;
extern template class HartreeSolver<double>;

}  // namespace crosskern::mpi
