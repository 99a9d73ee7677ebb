// MXDEFM: bring the fields that are on the host, launch one kernel, and return the results.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "crosskern/error.hpp"
#include "crosskern/turbulence.hpp"
#include "runtime/memory.hpp"
#include "runtime/transfer/bundle.hpp"
#include "workloads/kernels.hpp"
#include "workloads/turbulence/checks.hpp"
#include "workloads/turbulence/tables.hpp"

namespace crosskern {
namespace {

using turbulence::Routine;

constexpr std::array input_names{"horizontal_deformation", "density", "vertical_deformation",
                                 "buoyancy"};
constexpr std::array output_names{"horizontal_momentum", "vertical_momentum", "vertical_scalar",
                                  "richardson"};

detail::FittedProgram load_program(Context& context, Routine routine) {
  constexpr std::array defines{"HORIZONTAL", "ANISOTROPIC", "ISOTROPIC"};
  return kernels::load(context, "mxdefm", defines.at(static_cast<std::size_t>(routine)),
                       cpu_kernels::mxdefm(routine == Routine::isotropic));
}

turbulence::Tables make_tables(const Context& context, TurbulenceGrid grid,
                               const MixingSettings& settings,
                               std::optional<TracerAdvection> tracer) {
  const bool horizontal =
      tracer || turbulence::routine_for(settings.closure) == Routine::horizontal;
  const double bytes = static_cast<double>(grid.nz) * static_cast<double>(grid.nx) *
                       static_cast<double>(grid.ny) * sizeof(float);
  detail::check_capacity(context, bytes, bytes * (horizontal ? 2 : 4), turbulence::describe(grid));
  turbulence::check_sizes(grid, 65536);
  if (tracer) grid.active = {1, grid.nx, 1, grid.ny};
  return {grid, settings, tracer};
}

}  // namespace

class [[gnu::visibility("hidden")]] Mxdefm::Implementation {
 public:
  Implementation(Context & context, const TurbulenceGrid& grid, const MixingSettings& settings,
                 std::optional<TracerAdvection> tracer)
      : context_{context},
        tables_{make_tables(context, grid, settings, tracer)},
        nx_{grid.nx},
        scans_{settings.scan_inputs},
        inputs_{tables_.routine == Routine::horizontal ? 2U : 4U},
        outputs_{tables_.routine == Routine::horizontal ? 1U : 4U},
        program_{load_program(context, tables_.routine)},
        kernel_{program_.kernel(tables_.routine == Routine::horizontal ? "mxdefm_horizontal"
                                                                       : "mxdefm_full")},
        columns_{context, tables_.columns.size()},
        compact_columns_{context, tables_.compact_columns.size()},
        levels_{context, tables_.levels.size()},
        device_copies_{context, inputs_, tables_.size} {
    context.queue().upload(tables_.columns, columns_);
    context.queue().upload(tables_.compact_columns, compact_columns_);
    context.queue().upload(tables_.levels, levels_);
  }

  void run(const MixingFields& fields) {
    const Inputs inputs{fields.horizontal_deformation, fields.density, fields.vertical_deformation,
                        fields.buoyancy};
    const Outputs outputs{fields.horizontal_momentum, fields.vertical_momentum,
                          fields.vertical_scalar, fields.richardson};
    check(inputs, outputs);
    for (std::size_t at = 0; scans_ && at < inputs_; ++at) {
      turbulence::scan(context_, input_names.at(at), inputs.at(at), tables_.cells.nz, nx_);
    }

    std::array<BufferView<const float>, 4> in;
    std::array<BufferView<float>, 4> out;
    for (std::size_t at = 0; at < inputs_; ++at) in.at(at) = place(inputs.at(at), at);
    for (std::size_t at = 0; at < outputs_; ++at) out.at(at) = place(outputs.at(at), at);
    const auto sent = fields_to_copy(inputs);
    const auto fetched = fields_to_copy(outputs);
    const auto stays = [](auto field) { return field.empty(); };
    if (std::all_of(sent.begin(), sent.end(), stays) &&
        std::all_of(fetched.begin(), fetched.end(), stays)) {
      return launch(in, out);
    }

    const detail::Bundle::Stretch rows{tables_.first_cell, tables_.cell_count};
    detail::with_host_arrays(context_.queue(), [&] {
      context_.measure(Phase::copy, [&] { device_copies_.upload(sent, rows); });
      launch(in, out);
      context_.measure(Phase::read, [&] {
        if (tables_.cells.fills != 0) return device_copies_.download(fetched, {0, tables_.size});
        device_copies_.download(fetched, rows,
                                [this](auto... arguments) { this->merge_active(arguments...); });
      });
      context_.queue().finish();
    });
  }

 private:
  using Inputs = std::array<Array<const float>, 4>;
  using Outputs = std::array<Array<float>, 4>;

  void launch(const std::array<BufferView<const float>, 4>& in,
              const std::array<BufferView<float>, 4>& out) {
    auto cells = tables_.cells;
    const auto is_aligned = [&](const auto& view) {
      return view.size() == 0 || detail::is_vector_aligned(context_, view.raw());
    };
    if (!std::all_of(in.begin(), in.end(), is_aligned) ||
        !std::all_of(out.begin(), out.end(), is_aligned)) {
      cells.vectors_end = 0;
    }
    const auto shape = LaunchShape::cover((cells.end - cells.begin + 3) / 4, program_.group_size);
    if (tables_.routine == Routine::horizontal) {
      context_.queue().launch(kernel_, shape, cells, columns_, compact_columns_, in[0], in[1],
                              out[0]);
    } else {
      context_.queue().launch(kernel_, shape, cells, columns_, levels_, in[0], in[1], in[2], in[3],
                              out[0], out[1], out[2], out[3]);
    }
  }

  template <class T>
  [[nodiscard]] bool needs_copy(const Array<T>& field) const {
    return !field.on_device() && !context_.device().addresses_host_memory;
  }

  /// The host arrays among the fields in use, with empty ones for the rest.
  template <class T>
  [[nodiscard]] std::array<std::span<T>, 4> fields_to_copy(const std::array<Array<T>, 4>& fields)
      const {
    std::array<std::span<T>, 4> arrays;
    for (std::size_t at = 0; at < (std::is_const_v<T> ? inputs_ : outputs_); ++at) {
      if (needs_copy(fields.at(at))) arrays.at(at) = fields.at(at).host();
    }
    return arrays;
  }

  /// Where the kernel finds a field. The input and the output of one index share a device buffer.
  template <class T>
  BufferView<T> place(const Array<T>& field, std::size_t index) {
    return needs_copy(field) ? device_copies_.view(index) : detail::direct_view(context_, field);
  }

  /// Copies the active ones among `values`, which are the cells from `first` on.
  void merge_active(std::size_t first, std::span<const float> values, std::span<float> field)
      const {
    const auto nz = static_cast<std::size_t>(tables_.cells.nz);
    const std::size_t last = first + values.size();
    for (std::size_t column = first / nz; column * nz < last; ++column) {
      const auto begin = std::max(first, column * nz + tables_.columns[column].first_level);
      const auto end = std::min(last, column * nz + nz - 1);
      if (begin < end) std::copy_n(&values[begin - first], end - begin, &field[begin]);
    }
  }

  void check(const Inputs& inputs, const Outputs& outputs) const {
    const auto check_field = [&](const char* name, const auto& field) {
      detail::check_owner(context_, field.device().raw(), name);
      turbulence::check_count(name, field.size(), tables_.size);
    };
    for (std::size_t at = 0; at < inputs_; ++at) check_field(input_names.at(at), inputs.at(at));
    for (std::size_t at = 0; at < outputs_; ++at) {
      const auto refuse = [&](const char* other) {
        throw InputError{fmt::format("{} overlaps {}", output_names.at(at), other)};
      };
      check_field(output_names.at(at), outputs.at(at));
      for (std::size_t other = 0; other < inputs_; ++other) {
        if (detail::overlap(outputs.at(at), inputs.at(other)) == detail::Overlap::partial) {
          refuse(input_names.at(other));
        }
      }
      for (std::size_t other = 0; other < at; ++other) {
        if (detail::overlap(outputs.at(at), outputs.at(other)) != detail::Overlap::none) {
          refuse(output_names.at(other));
        }
      }
    }
  }

  Context context_;
  turbulence::Tables tables_;
  std::size_t nx_;
  bool scans_;
  std::size_t inputs_;
  std::size_t outputs_;
  detail::FittedProgram program_;
  Kernel kernel_;
  Buffer<turbulence::Column> columns_;
  Buffer<turbulence::CompactColumn> compact_columns_;
  Buffer<turbulence::Level> levels_;
  detail::Bundle device_copies_;
};

Mxdefm::Mxdefm(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings)
    : implementation_{std::make_unique<Implementation>(context, grid, settings, std::nullopt)} {}

Mxdefm::Mxdefm(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings,
               TracerAdvection advection)
    : implementation_{std::make_unique<Implementation>(context, grid, settings, advection)} {}

Mxdefm::Mxdefm(Mxdefm&&) noexcept = default;
Mxdefm& Mxdefm::operator=(Mxdefm&&) noexcept = default;
Mxdefm::~Mxdefm() = default;

void Mxdefm::run(const MixingFields& fields) { implementation_->run(fields); }

}  // namespace crosskern
