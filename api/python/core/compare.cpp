// crosskern._core: comparisons and their results.
#include "api/python/core/benchmark.hpp"
#include "api/python/core/options.hpp"
#include "api/python/core/session.hpp"
#include "compare/results/result_file.hpp"
#include "formats/output_file.hpp"
#include "formats/output_sort.hpp"

namespace crosskern::python {
namespace {

std::string bytes_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::filesystem::path path_of(const nb::bytes& bytes) {
  auto name = bytes_of(bytes);
  if (name.find('\0') != std::string::npos) throw InputError{"a file's name holds a zero byte"};
  return name;
}

/// Python runs its signal handlers here, so that Ctrl-C stops the comparison between two steps.
bool goes_on(const std::string& step, nb::handle progress, const Caller& caller) {
  const nb::gil_scoped_acquire gil;
  if (!caller.stopped_by().is_none()) return false;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error{};
    if (progress.is_none()) return true;
    const auto answer = progress(to_python(step));
    const int is_true = answer.is_none() ? 1 : PyObject_IsTrue(answer.ptr());
    if (is_true < 0) throw nb::python_error{};
    return is_true != 0;
  } catch (const nb::python_error& error) {
    caller.stop(error);
    return false;
  }
}

/// Returns the results, and the exception that cut them short or None.
nb::tuple compare_benchmarks(const nb::list& described, const nb::kwargs& keywords) {
  const Caller caller;
  std::vector<Benchmark> benchmarks;
  for (const auto each : described) benchmarks.push_back(benchmark_of(each, caller));

  const Options given{keywords};
  const auto number = [&](const char* name) {
    return given.has(name) ? std::optional{given.real<double>(name)} : std::nullopt;
  };
  const auto progress = given["progress"];
  CompareOptions options{
      .scenarios = scenarios_of(given["scenarios"]),
      .seconds = number("seconds"),
      .time_limit_s = number("time_limit"),
      .energy = given.flag("energy"),
      .host_watts = number("host_watts"),
      .progress = [&](const std::string& step) { return goes_on(step, progress, caller); }};
  for (const auto device : given["devices"]) options.devices.push_back(text(device, "a device"));
  if (given.has("math")) options.math = math_of(given["math"]);

  auto results = [&] {
    const WithoutGil released;
    return compare(benchmarks, options);
  }();
  // The exception may have come from the very last call of a job.
  if (!caller.stopped_by().is_none()) results.interrupted = true;
  return nb::make_tuple(std::move(results), caller.stopped_by());
}

void serve(nb::object make) {
  const auto remake = [held = share(std::move(make)),
                       caller = Caller{}](const std::string& recipe) {
    return caller([&] { return benchmark_of((*held)(recipe), caller); });
  };
  const WithoutGil released;
  serve_workers(remake);
}

/// A comparison must not find out only at its end that it cannot be saved.
void check_results_file(const nb::bytes& file) {
  formats::check_output(path_of(file), {});
  formats::check_output_sort(path_of(file), formats::OutputSort::results);
}

nb::object object_of(const report::Cell& cell) {
  const auto* const words = std::get_if<std::string>(&cell);
  if (words != nullptr && !words->empty()) return to_python(*words);
  if (const auto* const count = std::get_if<std::size_t>(&cell)) return nb::int_{*count};
  if (const auto* const number = std::get_if<double>(&cell)) return nb::float_{*number};
  return nb::none();
}

nb::list rows_of_document(const nb::bytes& document) {
  const auto table = report::rows_of_document(bytes_of(document));
  nb::list rows;
  for (const auto& cells : table.rows) {
    nb::dict row;
    for (std::size_t at = 0; at < table.heading.size(); ++at) {
      row[to_python(table.heading[at])] = object_of(cells.at(at));
    }
    rows.append(row);
  }
  return rows;
}

void bind_results(nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def_ro("interrupted", &Results::interrupted)
      .def("findings",
           [](const Results& results) {
             nb::list sentences;
             for (const auto& each : results.findings) sentences.append(to_python(each));
             return sentences;
           })
      .def("text", [](const Results& results,
                      bool details) { return to_python(to_string(results, details)); })
      .def("json", [](const Results& results) { return to_python(to_json(results)); })
      .def("csv", [](const Results& results) { return to_python(to_csv(results)); })
      .def("markdown", [](const Results& results) { return to_python(to_markdown(results)); })
      .def("save", [](const Results& results, const nb::bytes& file) {
        const auto path = path_of(file);
        const auto written = [&] {
          const WithoutGil released;
          return results.save(path).string();
        }();
        return nb::bytes{written.data(), written.size()};
      });
}

}  // namespace

void bind_compare(nb::module_& module) {
  bind_results(module);
  module.def("compare", &compare_benchmarks);
  module.def("serve_workers", &serve);
  module.def("check_results_file", &check_results_file);
  module.def("rows_of_document", &rows_of_document);
}

}  // namespace crosskern::python
