#include "workloads/benchmark/task.hpp"

#include <sstream>

#include "runtime/modules.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::bench {
namespace {

/// Writes `value` to an output stream, or reads it from an input stream.
template <class Stream, class T>
void exchange(Stream& stream, T& value) {
  if constexpr (std::is_enum_v<T>) {
    auto number = static_cast<int>(value);
    exchange(stream, number);
    value = static_cast<T>(number);
  } else if constexpr (std::is_same_v<T, std::string>) {
    std::filesystem::path quoted{value};
    exchange(stream, quoted);
    value = quoted;
  } else if constexpr (requires { value.has_value(); }) {
    bool is_set = value.has_value();
    exchange(stream, is_set);
    if (is_set) exchange(stream, value ? *value : value.emplace());
  } else if constexpr (requires { value.data(); }) {
    auto size = value.size();
    exchange(stream, size);
    if constexpr (requires { value.resize(size); }) value.resize(size);
    for (auto& element : value) exchange(stream, element);
  } else if constexpr (std::is_same_v<Stream, std::ostringstream>) {
    stream << value << ' ';
  } else {
    stream >> value;
  }
}

template <class Stream>
void exchange_task(Stream& stream, Task& task) {
  stream.imbue(std::locale::classic());
  stream.precision(std::numeric_limits<double>::max_digits10);
  auto& reading = task.reading;
  std::apply([&](auto&... member) { (exchange(stream, member), ...); },
             std::tie(task.input, task.size, task.is_double, task.math, task.closure, task.ffts,
                      reading.density_unit, reading.end_planes, reading.grids, reading.cell,
                      reading.axis_order));
}

}  // namespace

std::string text_of(const Task& task) {
  std::ostringstream stream;
  auto copy = task;
  exchange_task(stream, copy);
  return stream.str();
}

Task task_from(const std::string& text) {
  std::istringstream stream{text};
  Task task;
  exchange_task(stream, task);
  return task;
}

std::vector<Variant> builds_for(const DeviceInfo& device, Math math) {
  const Variant from_source{.method = "ours"};
  if (!kernels::has_prebuilt(device.dialect)) return {from_source};
  const auto& backend = *detail::find_backend(device.backend);
  std::vector builds{labelled(from_source, backend.compiler)};
  // The flags of a build ahead were fixed with the program.
  if (math == Math::matched) {
    builds.emplace_back(labelled(from_source, backend.prebuilt_compiler)).configure =
        [](ContextOptions& options) { options.prebuilt = true; };
  }
  return builds;
}

Variant labelled(Variant variant, const std::string& word) {
  if (!variant.label.empty() && !word.empty()) variant.label += ' ';
  variant.label += word;
  return variant;
}

Variant on_one_core(Variant variant) {
  variant.configure = [](ContextOptions& options) { options.cpu_threads = 1; };
  variant.parameters["threads"] = std::size_t{1};
  return labelled(std::move(variant), "1 core");
}

void note_host_use(std::vector<Variant>& variants, const DeviceInfo& device, Scenario scenario) {
  for (auto& variant : variants) {
    auto& parameters = variant.parameters;
    if (scenario != Scenario::resident)
      parameters["memory"] = variant.pinned ? "pinned" : "pageable";
    if (is_cpu_backend(device)) parameters.emplace("threads", device.compute_units);
  }
}

}  // namespace crosskern::bench
