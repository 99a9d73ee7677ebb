// The rows of `crosskern bench`, through the public adapter.
#include <fmt/format.h>

#include "bench/micro/experiments.hpp"
#include "bench/speed/cases.hpp"
#include "compare/engine/devices.hpp"
#include "compare/engine/options.hpp"
#include "crosskern/google_benchmark.hpp"

namespace crosskern::speed {
namespace {

std::string name_of(const CaseRow& row) {
  const auto size =
      micro::size_label(micro::find_experiment(row.experiment), micro::size_of(row.parameters));
  auto name = fmt::format("bench/{}/{}/{}/{}{}", row.experiment, row.scenario, row.variant,
                          size.empty() ? "" : size + '/', row.device);
  std::erase(name, ' ');
  return name;
}

}  // namespace

void add_experiment_cases(const std::vector<DeviceInfo>& chosen, bool with_host) {
  for (const auto& experiment : micro::experiments()) {
    auto devices = chosen;
    if (with_host && experiment.name == "fft") devices.push_back(find_device("cpu"));
    for (auto& benchmark : micro::plan(experiment, devices)) {
      // Workers would open the device eight times for each of a thousand cases.
      if (!engine::needs_new_process(benchmark.scenarios.front())) benchmark.recipe.clear();
      register_cases(benchmark, {.devices = engine::ids_of(devices)}, name_of);
    }
  }
}

}  // namespace crosskern::speed
