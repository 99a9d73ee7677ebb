#include "workloads/hartree/reduction.hpp"

#include "compare/engine/registry.hpp"
#include "workloads/hartree/benchmark/benchmarks.hpp"
#include "workloads/hartree/benchmark/data.hpp"

namespace crosskern::bench {
namespace {

const engine::Registration reduction_registration{"hartree-reduction",
                                                  from_task<reduction_benchmark>};

template <class Real>
HartreeReference reference_of(const HartreeData<Real>& data, Context& cpu) {
  HartreeReference truth{{data.input.begin(), data.input.end()}};
  Buffer<double> spectrum{cpu, data.input.size()};
  cpu.queue().upload(truth.values, spectrum);
  hartree::Reduction<double> reduction{cpu, data.grid.cell, data.grid.mesh};
  reduction.run(spectrum.view());
  truth.sums = reduction.result();
  truth.charge_scale = std::abs(truth.sums.charge);
  cpu.queue().download(spectrum, truth.values);
  return truth;
}

/// The output takes the input's place, so a kernel that does nothing leaves it wrong.
template <class Real>
Job reduction_job(HartreeData<Real>& data, Context& context, hartree::Scheme scheme) {
  struct State {
    Queue queue;
    hartree::Reduction<Real> reduction;
    Buffer<Real> original;
    Buffer<Real> spectrum;
  };
  const std::shared_ptr<State> own{new State{context.queue(),
                                             {context, data.grid.cell, data.grid.mesh, scheme},
                                             {context, data.input.size()},
                                             {context, data.input.size()}}};
  own->queue.upload(data.input, own->original);
  return {.run = [own] { own->reduction.run(own->spectrum.view()); },
          .check =
              [own, &data] {
                data.result = own->reduction.result();
                own->queue.download(own->spectrum, data.output);
                return data.check();
              },
          .restore = [own] { own->queue.copy(own->original, own->spectrum); }};
}

template <class Real>
Benchmark reduction_in(const Task& task) {
  const auto data = std::make_shared<HartreeData<Real>>(task, reference_of<Real>);
  const auto cell = task.input.empty() ? "" : " in the cell of " + task.input.filename().string();
  auto benchmark = data->benchmark("hartree-reduction", "a spectrum of noise" + cell);
  const auto& mesh = data->grid.mesh;
  const std::size_t values = 2 * (mesh[0] / 2 + 1) * mesh[1] * mesh[2];
  benchmark.bytes = 2 * values * sizeof(Real);
  benchmark.scenarios = {Scenario::resident};
  benchmark.prepare = [data, values](const DeviceInfo&) {
    data->input.resize(values);
    for (std::size_t index = 0; index < values; ++index) data->input[index] = noise(index);
    data->input[1] = 0;  // The sum of a real density is real.
    data->poison();
  };
  benchmark.variants = [data](const DeviceInfo& device, Scenario) {
    auto rows = builds_for(device, data->task.math);
    const std::size_t ours = rows.size();
    if (device.dialect != Dialect::host) rows.push_back(labelled(rows.front(), "Silva"));
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const auto scheme = at < ours ? hartree::Scheme::streaming : hartree::Scheme::interleaved;
      auto& row = rows[at];
      row.parameters["scheme"] = row.method = at < ours ? "streaming" : "interleaved";
      row.footprint = data->footprint(2);
      row.setup = [data, scheme](Context& context, Scenario) {
        return reduction_job(*data, context, scheme);
      };
    }
    return rows;
  };
  benchmark.recipe = reduction_registration.recipe(text_of(task));
  return benchmark;
}

}  // namespace

Benchmark reduction_benchmark(const Task& task) {
  return task.is_double ? reduction_in<double>(task) : reduction_in<float>(task);
}

}  // namespace crosskern::bench
