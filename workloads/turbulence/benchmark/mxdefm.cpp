#include <algorithm>

#include "compare/engine/registry.hpp"
#include "formats/input_file.hpp"
#include "workloads/turbulence/benchmark/benchmarks.hpp"
#include "workloads/turbulence/benchmark/data.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::bench {
namespace {

using formats::TurbulenceCase;

const engine::Registration mxdefm_registration{"mxdefm", from_task<mxdefm_benchmark>};

constexpr std::array input_members{&MixingFields::horizontal_deformation, &MixingFields::density,
                                   &MixingFields::vertical_deformation, &MixingFields::buoyancy};
constexpr std::array output_members{&MixingFields::horizontal_momentum,
                                    &MixingFields::vertical_momentum,
                                    &MixingFields::vertical_scalar, &MixingFields::richardson};

MixingFields fields_in(RowFields& own, const TurbulenceCase& input) {
  MixingFields fields;
  fields.horizontal_deformation = own.input(input.horizontal_deformation);
  fields.density = own.input(input.density);
  fields.horizontal_momentum = own.output(reference::horizontal_momentum);
  if (!input.vertical()) return fields;
  fields.vertical_deformation = own.input(input.vertical_deformation);
  fields.buoyancy = own.input(input.buoyancy);
  fields.vertical_momentum = own.output(reference::vertical_momentum);
  fields.vertical_scalar = own.output(reference::vertical_scalar);
  fields.richardson = own.output(reference::richardson);
  return fields;
}

Job whole_job(ColumnData& data, Context& context, Place place) {
  const auto& input = data.input;
  const auto routine = std::make_shared<Mxdefm>(
      data.routines.tracer ? Mxdefm{context, input.grid(), input.settings, *data.routines.tracer}
                           : Mxdefm{context, input.grid(), input.settings});
  const auto own = std::make_shared<RowFields>(data, context, place);
  return RowFields::job(own, [routine, fields = fields_in(*own, input)] { routine->run(fields); });
}

/// No column of MXDEFM reads another, so some rows are a grid of their own.
TurbulenceGrid rows_of(TurbulenceGrid grid, std::size_t first, std::size_t rows) {
  const auto cut = [&](auto& columns) {
    if (!columns.empty()) columns = columns.subspan(first * grid.nx, rows * grid.nx);
  };
  cut(grid.lowest_level);
  cut(grid.inverse_spacing_x);
  cut(grid.jacobian);
  cut(grid.floor_factor);
  const std::size_t first_active = first == 0 ? 2 : 1;
  grid.active = {2, grid.nx - 1, first_active, first + rows == grid.ny ? rows - 1 : rows};
  grid.ny = rows;
  return grid;
}

class BandedRun {
 public:
  /// `host` is page-locked.
  BandedRun(const TurbulenceCase& input, const MixingFields& host, Context& context)
      : host_{host}, queue_{context.queue()}, up_{context}, down_{context} {
    // A mebibyte for each copy, as in the turbulence step, and an active row in every band.
    const std::size_t count = std::min(
        std::clamp<std::size_t>(input.cells() * sizeof(float) >> 20U, 2, 16), input.ny / 2);
    const std::size_t row = input.nz * input.nx;
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t first = input.ny * at / count;
      const std::size_t rows = input.ny * (at + 1) / count - first;
      auto& band = bands_.emplace_back(
          Band{first * row, {context, rows_of(input.grid(), first, rows), input.settings}});
      for (const auto member : std::span{input_members}.first(input.vertical() ? 4 : 2)) {
        band.fields.*member = band.inputs.emplace_back(context, rows * row);
      }
      for (const auto member : std::span{output_members}.first(input.vertical() ? 4 : 1)) {
        band.fields.*member = band.outputs.emplace_back(context, rows * row);
      }
    }
  }

  void run() {
    for (auto& band : bands_) {
      const auto part = [&](const auto& field) {
        return field.host().subspan(band.first_cell, band.inputs.front().size());
      };
      for (std::size_t at = 0; at < band.inputs.size(); ++at) {
        up_.upload_async(part(host_.*input_members.at(at)), band.inputs[at]);
      }
      queue_.wait_for(up_.record());
      band.routine.run(band.fields);
      down_.wait_for(queue_.record());
      for (std::size_t at = 0; at < band.outputs.size(); ++at) {
        down_.download_async(band.outputs[at], part(host_.*output_members.at(at)));
      }
    }
    down_.finish();
  }

 private:
  struct Band {
    std::size_t first_cell;
    Mxdefm routine;
    std::vector<Buffer<float>> inputs{};
    std::vector<Buffer<float>> outputs{};
    MixingFields fields{};
  };

  MixingFields host_;
  Queue queue_;
  Queue up_;
  Queue down_;
  std::vector<Band> bands_;
};

Job banded_job(ColumnData& data, Context& context) {
  const auto own = std::make_shared<RowFields>(data, context, Place::pinned);
  const auto bands = std::make_shared<BandedRun>(data.input, fields_in(*own, data.input), context);
  auto job = RowFields::job(own, [bands] { bands->run(); });
  job.overlaps = true;
  return job;
}

/// A case that runs both MXDEFM and the tracer counts as MXDEFM alone.
ColumnData data_for(const Task& task) {
  using namespace reference;
  ColumnData data;
  auto& input = data.input;
  input.mxdefm = true;
  input.settings.closure = task.closure;
  if (!task.input.empty()) {
    input = formats::read_turbulence_case(task.input);
    if (input.horizontal_deformation.empty() || (input.vertical() && input.bruvais)) {
      formats::refuse(task.input,
                      "does not run MXDEFM from its own inputs; `compare turbulence` takes a "
                      "whole step, and `crosskern turbulence` any case");
    }
  }
  data.routines = {.mxdefm = input.mxdefm, .tracer = input.mxdefm ? std::nullopt : input.tracer};
  data.written = {horizontal_momentum};
  if (input.vertical()) {
    data.written.insert(data.written.end(), {vertical_momentum, vertical_scalar, richardson});
  }
  return data;
}

}  // namespace

MxdefmWays mxdefm_ways(const Task& task) {
  const auto data = std::make_shared<ColumnData>(data_for(task));
  const std::size_t fields = data->input.vertical() ? 8 : 3;
  auto benchmark = column_benchmark("mxdefm", task, *data, fields);
  benchmark.prepare = [data, task](const DeviceInfo&) {
    const auto [nz, nx, ny] = task.size;
    if (task.input.empty()) data->input = synthetic_turbulence(nz, nx, ny, task.closure);
    data->poison();
  };
  benchmark.setup = [data](Context& context, Scenario scenario) {
    return whole_job(*data, context,
                     scenario == Scenario::resident ? Place::device : Place::pageable);
  };
  const double field = points_in(size_of(task, *data)) * sizeof(float);
  const double all = field * static_cast<double>(fields);
  benchmark.variants = [=, math = task.math](const DeviceInfo& device, Scenario) {
    auto rows = builds_for(device, math);
    for (auto& row : rows) row.footprint = {.host = all, .device = all, .largest = field};
    return rows;
  };
  benchmark.recipe = mxdefm_registration.recipe(text_of(task));
  return {benchmark,
          [data](Context& context, Scenario) { return whole_job(*data, context, Place::pinned); },
          [data](Context& context, Scenario) { return banded_job(*data, context); }};
}

Benchmark mxdefm_benchmark(const Task& task) { return mxdefm_ways(task).benchmark; }

}  // namespace crosskern::bench
