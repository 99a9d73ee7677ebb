#include "workloads/turbulence/benchmark/data.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "formats/npy.hpp"
#include "workloads/turbulence/benchmark/reference/case.hpp"
#include "workloads/turbulence/benchmark/reference/check.hpp"

namespace crosskern::bench {
namespace {

/// Either takes the reference a few tenths of a second.
constexpr std::size_t step_cells_to_judge = 100'000;
constexpr std::size_t mxdefm_cells_to_judge = 1'000'000;

double error_of(const reference::Verdict& verdict, const formats::Shape& shape) {
  if (verdict.largest > std::numeric_limits<float>::max()) {
    throw InputError{fmt::format(
        "the result at {} comes out as {:.3g}, which a float cannot hold; check the sizes and "
        "units of the inputs there",
        formats::numpy_index(shape, verdict.largest_cell), verdict.largest)};
  }
  const auto& mismatch = verdict.mismatch;
  const double miss = mismatch ? deviation(mismatch->found, mismatch->expected.value) : 0;
  return relative(std::max(verdict.difference, miss), verdict.largest);
}

}  // namespace

void ColumnData::poison() {
  for (const auto output : written) {
    if (output == reference::tke_tendency) {
      outputs.at(output).assign(input.tke_tendency.begin(), input.tke_tendency.end());
    } else {
      outputs.at(output).assign(input.cells(), std::numeric_limits<float>::quiet_NaN());
    }
  }
}

std::size_t ColumnData::column_stride() const {
  const auto cells = routines.strain ? step_cells_to_judge : mxdefm_cells_to_judge;
  auto stride =
      std::clamp<std::size_t>(input.cells() / cells, 1, std::max<std::size_t>(1, input.nx / 3));
  while (std::gcd(stride, input.nx) != 1) --stride;
  return stride;
}

Check ColumnData::check() const {
  reference::Outputs found;
  std::ranges::copy(outputs, found.begin());
  auto problem = reference::problem_of(input);
  problem.routines = routines;
  Check check{true};
  for (const auto& verdict : reference::check(problem, found, column_stride())) {
    check.error = std::max(check.error, error_of(verdict, input.shape()));
    check.right = check.right && !verdict.mismatch;
  }
  for (const auto& field : outputs) {
    if (std::ranges::all_of(field, [](float value) { return std::isfinite(value); })) continue;
    return {false, std::numeric_limits<double>::infinity()};
  }
  return check;
}

Mesh size_of(const Task& task, const ColumnData& data) {
  return task.input.empty() ? task.size : Mesh{data.input.nz, data.input.nx, data.input.ny};
}

Benchmark column_benchmark(const std::string& name, const Task& task, const ColumnData& data,
                           std::size_t fields) {
  const auto& folder = task.input;
  const auto size = size_of(task, data);
  if (folder.empty() && (size[0] < 4 || std::min(size[1], size[2]) < 3)) {
    throw InputError{fmt::format("a grid of {} is too small; {} needs at least 4x3x3",
                                 fmt::join(size, "x"), name)};
  }
  const auto routine =
      data.routines.tracer
          ? "tracer"
          : fmt::format("option {}", static_cast<int>(data.input.settings.closure));
  const auto source =
      folder.empty() ? "synthetic fields" : (folder / "").parent_path().filename().string();
  return {.name = name,
          .parameters = {{"input", folder.empty() ? "synthetic" : folder.string()},
                         {"size", std::vector(size.begin(), size.end())},
                         {"precision", "single"},
                         {"routine", routine}},
          .description = fmt::format("{}, {} cells, {}, single precision", source,
                                     fmt::join(size, "x"), routine),
          .bytes = fields * size[0] * size[1] * size[2] * sizeof(float)};
}

Array<float> RowFields::allocate(std::size_t count) {
  if (place_ == Place::device) return buffers_.emplace_back(context_, count);
  return pinned_.emplace_back(context_, count);
}

void RowFields::fill(Array<float> own, std::span<const float> host) {
  if (own.on_device()) {
    context_.queue().upload(host, own.device());
  } else {
    std::ranges::copy(host, own.host().begin());
  }
}

Array<const float> RowFields::input(std::span<const float> host) {
  if (place_ == Place::pageable || host.empty()) return host;
  const auto own = allocate(host.size());
  fill(own, host);
  return own.on_device() ? Array<const float>{own.device()} : own.host();
}

Array<float> RowFields::output(reference::Output which) {
  auto& host = data_.outputs.at(which);
  if (place_ == Place::pageable || host.empty()) return host;
  const auto own = own_outputs_.emplace_back(which, allocate(host.size())).second;
  if (which == reference::tke_tendency) fill(own, data_.input.tke_tendency);
  return own;
}

Job RowFields::job(const std::shared_ptr<RowFields>& fields, std::function<void()> run) {
  const auto check = [fields] {
    for (const auto& [which, own] : fields->own_outputs_) {
      auto& host = fields->data_.outputs.at(which);
      if (own.on_device()) {
        fields->context_.queue().download(own.device(), host);
      } else {
        std::ranges::copy(own.host(), host.begin());
      }
    }
    return fields->data_.check();
  };
  const auto poison = [fields] {
    fields->data_.poison();
    for (const auto& [which, own] : fields->own_outputs_) {
      fields->fill(own, fields->data_.outputs.at(which));
    }
  };
  return {.run = std::move(run), .check = check, .poison = poison};
}

}  // namespace crosskern::bench
