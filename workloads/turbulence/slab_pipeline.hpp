#pragma once
// Takes host arrays through the device, a slab of rows at a time. While kernels work on one slab,
// the next goes up and the last comes down.

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "crosskern/context.hpp"
#include "runtime/transfer/bundle.hpp"

namespace crosskern::turbulence {

/// A range of rows, counted from 0, that leaves out its end.
struct Rows {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A host array with all of the pipeline's rows, or no array if both spans are empty.
struct HostField {
  std::span<const float> sent{};
  std::span<float> fetched{};  ///< The same array, if both are set
  std::size_t halo = 0;        ///< The rows that kernels read on each side of a slab

  [[nodiscard]] std::size_t size() const { return std::max(sent.size(), fetched.size()); }
};

/// The part of a field that is on the device, where kernels find it.
struct DeviceSlice {
  detail::RawView view{};
  std::size_t first_row = 0;
};

/// A slab's rows where memory allows, for fields with `row_bytes` in a row.
std::size_t usual_slab_rows(std::size_t total_rows, std::size_t row_bytes, bool pageable);

class SlabPipeline {
 public:
  static constexpr std::size_t depth = 3;  ///< Slabs on the device at once

  /// A slab's buffers have room for its halos, and for a last row that would be left alone.
  static constexpr std::size_t spare_rows = 3;

  /// Queues kernels on the context's queue. The slices are in the order of the fields.
  using Work = std::function<void(Rows rows, std::span<const DeviceSlice> slices)>;

  SlabPipeline(Context& context, std::size_t total_rows, std::size_t slab_rows);

  /// Runs `work` on each slab of `rows`. May leave copies in flight, also if it throws. Unless
  /// slabs have one row, none has fewer than two. An array keeps its place in `fields`, and its
  /// size, from call to call.
  void run(std::span<const HostField> fields, Rows rows, const Work& work);

  void finish();

 private:
  struct Stage {
    std::vector<Buffer<float>> buffers;
    Rows rows;
    Event worked;
    Event emptied;
  };

  void run_whole(std::span<const HostField> fields, Rows rows, const Work& work);
  void run_slabs(std::span<const HostField> fields, Rows rows, const Work& work);
  void send(std::span<const HostField> fields, Stage& stage, std::span<DeviceSlice> slices);
  void fetch(std::span<const HostField> fields, Stage& stage);
  [[nodiscard]] Rows widened(Rows rows, std::size_t halo) const;

  Context context_;
  std::size_t total_rows_;
  std::size_t slab_rows_;
  std::optional<detail::Bundle> bundle_;
  std::size_t bundled_ = 0;
  std::array<Stage, depth> stages_;
  std::optional<Queue> up_;
  std::optional<Queue> down_;
};

}  // namespace crosskern::turbulence
