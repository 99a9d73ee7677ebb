#pragma once
// What one process does on its device, before, between and after the two exchanges.

#include <memory>
#include <optional>
#include <span>

#include "workloads/hartree/box.hpp"
#include "workloads/hartree/distributed/block_exchange.hpp"
#include "workloads/hartree/distributed/kept_lines.hpp"

namespace crosskern::hartree {

/// The problem as a Part takes it. Throws InputError for options that make none.
Problem shared_problem(const HartreeOptions& options);

/// A part holds some planes of the mesh, and an even share of the spectrum's kept lines. Either may
/// be none. Only `connect` and the two `send` functions are collective.
template <class Real>
class Part {
 public:
  /// `slabs` has every process's planes. They and the exchange must outlive this.
  Part(Context& context, detail::Exchange& exchange, const HartreeOptions& options,
       std::span<const Planes> slabs, bool staged);

  /// It comes once, before the first solve.
  void connect() { blocks_.connect(plane_side_, line_side_, slabs_, part_.most_lines); }

  /// The problem has the same mesh as before. If this throws, the part cannot solve until another
  /// call succeeds.
  void set_cell(const Problem& problem);

  /// Brings the density to the device. Returns its planes' profile, if the options need it.
  const Profile* take(Array<const Real> density);

  /// Transforms the planes. Until the inverse, the box begins at `corner`.
  void forward(const Mesh& corner);
  void send_to_lines() { blocks_.run(plane_side_, line_side_); }

  /// Solves the lines, and returns what they add to the result.
  HartreeResult solve_lines();
  void send_to_planes() { blocks_.run(line_side_, plane_side_); }

  /// Waits for the device.
  void inverse(Array<Real> potential, const std::optional<DipoleCorrection>& correction);

  [[nodiscard]] const std::string& fft() const { return fft_; }

 private:
  void allocate(const Mesh& mesh);
  void choose(const Problem& problem);
  void deal(bool back);
  [[nodiscard]] bool is_in_place() const;
  BufferView<Real> spare();

  Context context_;
  std::span<const Planes> slabs_;
  Problem problem_;  // The one that the path was chosen for
  std::string wanted_fft_;
  PartOfMesh part_;
  bool is_embedded_;  // The planes are copied into ones with a layout or a mesh of their own
  std::size_t size_;  // The values in each of the caller's arrays
  seam::FftShape planes_;
  BufferView<const Real> density_;
  Mesh corner_{};

  // The data moves to and fro between these two. The first holds the planes' spectrum, and then the
  // lines; the second the planes' blocks for the exchange, and a library's rows.
  Buffer<Real> first_;
  Buffer<Real> second_;
  Side<Real> plane_side_;
  Side<Real> line_side_;
  BlockExchange<Real> blocks_;

  std::optional<KeptLines> lines_;
  std::unique_ptr<Path<Real>> path_;
  std::string fft_;
  std::size_t group_size_ = 0;
  Kernel deal_;
  std::optional<Box<Real>> box_;
};

extern template class Part<float>;
extern template class Part<double>;

}  // namespace crosskern::hartree
