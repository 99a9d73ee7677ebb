#include <algorithm>

#include "compare/engine/registry.hpp"
#include "formats/input_file.hpp"
#include "workloads/turbulence/benchmark/benchmarks.hpp"
#include "workloads/turbulence/benchmark/data.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"

namespace crosskern::bench {
namespace {

const engine::Registration step_registration{"turbulence", from_task<step_benchmark>};

constexpr std::array step_inputs{&StepFields::u,           &StepFields::v,
                                 &StepFields::w,           &StepFields::potential_temperature,
                                 &StepFields::vapour,      &StepFields::total_water,
                                 &StepFields::cloud_water, &StepFields::exner_perturbation,
                                 &StepFields::tke};

/// The outputs that the model goes on with, by reference::Output.
constexpr std::array step_outputs{&StepFields::horizontal_momentum, &StepFields::vertical_momentum,
                                  &StepFields::vertical_scalar,     &StepFields::vertical_tke,
                                  &StepFields::tke_tendency,        &StepFields::richardson};

Job step_job(ColumnData& data, Context& context, Place place) {
  const auto& input = data.input;
  const auto step =
      std::make_shared<TurbulenceStep>(context, input.grid(), input.step_settings(), input.base());
  const auto own = std::make_shared<RowFields>(data, context, place);
  auto fields = input.step_inputs();
  for (const auto output : data.written) fields.*step_outputs.at(output) = own->output(output);
  for (const auto member : step_inputs) fields.*member = own->input((fields.*member).host());
  auto job = RowFields::job(own, [step, fields] { step->run(fields); });
  job.overlaps = place != Place::device && !context.device().addresses_host_memory;
  return job;
}

/// The smallest synthetic grid tells which fields there are, until the real one is made.
ColumnData step_data(const Task& task) {
  using namespace reference;
  ColumnData data{task.input.empty() ? synthetic_step(4, 3, 3, task.closure)
                                     : formats::read_turbulence_case(task.input)};
  if (!data.input.whole_step()) {
    formats::refuse(task.input,
                    "is not a whole step; its routines must be strain, bruvais and mxdefm under "
                    "idiffk 2 or 3, or those and tkemy under idiffk 1");
  }
  data.routines = Routines::of_step(data.input.step_settings());
  data.written = {horizontal_momentum, vertical_momentum, vertical_scalar,
                  data.input.tkemy ? vertical_tke : richardson};
  if (data.input.tkemy) data.written.push_back(tke_tendency);
  return data;
}

/// Those that a call reads, and those that it writes.
std::size_t field_count(const formats::TurbulenceCase& input) {
  const auto inputs = input.step_inputs();
  const auto changing = std::ranges::count_if(
      step_inputs, [&](const auto member) { return (inputs.*member).size() > 0; });
  return changing + (input.base_exner.empty() ? 1 : 2) + (input.tkemy ? 6 : 4);
}

}  // namespace

Benchmark step_benchmark(const Task& task) {
  const auto data = std::make_shared<ColumnData>(step_data(task));
  const auto fields = field_count(data->input);
  auto benchmark = column_benchmark("turbulence", task, *data, fields);
  benchmark.prepare = [data, task](const DeviceInfo&) {
    const auto [nz, nx, ny] = task.size;
    if (task.input.empty()) data->input = synthetic_step(nz, nx, ny, task.closure);
    data->poison();
  };
  const double field = points_in(size_of(task, *data)) * sizeof(float);
  const double all = field * static_cast<double>(fields);
  benchmark.variants = [=](const DeviceInfo& device, Scenario scenario) {
    auto rows = builds_for(device, task.math);
    if (is_cpu_backend(device)) rows.push_back(on_one_core(rows.front()));
    // Pinning does nothing for a device that is the host's own processor.
    if (device.type != DeviceType::cpu && scenario == Scenario::warm) {
      rows.emplace_back(labelled(rows.front(), "pinned")).pinned = true;
    }
    for (auto& row : rows) {
      auto place = row.pinned ? Place::pinned : Place::pageable;
      // Host arrays pass through in slabs. Two fields stand for those and for the base state.
      row.footprint = {.host = all, .device = 2 * field, .own_host = row.pinned ? all : 0};
      if (scenario == Scenario::resident) {
        place = Place::device;
        row.footprint = {.host = all, .device = all, .largest = field};
      }
      row.setup = [data, place](Context& context, Scenario) {
        return step_job(*data, context, place);
      };
    }
    note_host_use(rows, device, scenario);
    return rows;
  };
  benchmark.recipe = step_registration.recipe(text_of(task));
  return benchmark;
}

}  // namespace crosskern::bench
