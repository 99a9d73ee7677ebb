#include "bench/compare/child.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "compare/engine/failure.hpp"
#include "crosskern/error.hpp"

namespace crosskern::bench {
namespace {

using Json = nlohmann::json;

// Messages are CBOR, which unlike JSON text carries infinities, and paths that are not UTF-8.
void send(const std::filesystem::path& file, const Json& message) {
  std::ofstream stream{file, std::ios::binary};
  Json::to_cbor(message, stream);
  if (!stream.flush()) {
    throw InputError{
        fmt::format("cannot write {}; set TMPDIR to a folder with free space", file.string())};
  }
}

Json receive(const std::filesystem::path& file) {
  auto message = Json::from_cbor(std::ifstream{file, std::ios::binary}, true, false);
  if (message.is_discarded()) throw DeviceError{fmt::format("cannot read {}", file.string())};
  return message;
}

template <class T>
Json nullable(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
void from_nullable(const Json& given, std::optional<T>& value) {
  if (!given.is_null()) value = given.get<T>();
}

/// A file name that is safe among compiler options, where PoCL may put it.
std::string plain(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == ' ' || c == ':'; }, '-');
  return text;
}

Json measure(const Json& request, const std::filesystem::path& folder) {
  Task task{request.at("workload"), request.at("input").get<std::string>(),
            request.at("size"),     request.at("is_double"),
            request.at("math"),     request.at("closure")};
  from_nullable(request.at("density_unit"), task.reading.density_unit);
  from_nullable(request.at("end_planes"), task.reading.end_planes);
  from_nullable(request.at("cell"), task.reading.cell);
  request.at("grids").get_to(task.reading.grids);
  Contender contender;
  contender.build = request.at("build");
  contender.fft = request.at("fft");
  contender.one_core = request.at("one_core");
  contender.device.id = request.at("device");
  const Scenario scenario = request.at("scenario");
  auto options = options_for(task, contender, scenario);
  options.timing = request.at("timing");
  if (scenario == Scenario::cold) switch_driver_caches_off(folder / "pocl");

  const auto problem = make_problem(task);
  std::string flags;
  auto samples = Json::array();
  for (const auto& sample : first_calls(*problem, contender, options, request.at("calls"), flags)) {
    samples.push_back(encode(sample));
  }
  // The reference comes last, since it starts the CPU backend and FFTW.
  const auto check = problem->check();
  return {{"samples", samples}, {"flags", flags}, {"error", check.error}, {"right", check.right}};
}

}  // namespace

Json encode(const Sample& sample) {
  Json json{{"wall", sample.wall.count()},
            {"context", sample.phases.context.count()},
            {"kernels", Json::object()}};
  for (const auto phase : all_phases) {
    json[name(phase)] = {sample.phases.host[phase].count(), sample.phases.device[phase].count()};
  }
  for (const auto& [kernel, time] : sample.phases.kernels) json["kernels"][kernel] = time.count();
  return json;
}

Sample decode(const Json& json) {
  const auto time = [](const Json& value) { return Milliseconds{value.get<double>()}; };
  Sample sample{time(json.at("wall"))};
  sample.phases.context = time(json.at("context"));
  for (const auto phase : all_phases) {
    sample.phases.host[phase] = time(json.at(name(phase)).at(0));
    sample.phases.device[phase] = time(json.at(name(phase)).at(1));
  }
  for (const auto& kernel : json.at("kernels").items()) {
    sample.phases.kernels[kernel.key()] = time(kernel.value());
  }
  return sample;
}

ChildTrial::ChildTrial(Launcher launcher, Task task, Contender contender, Scenario scenario)
    : launcher_{std::move(launcher)},
      task_{std::move(task)},
      contender_{std::move(contender)},
      scenario_{scenario},
      folder_{launcher_.folder / plain(contender_.label())} {}

Sample ChildTrial::sample(Timing timing) {
  start(timing);
  return finish().at(0);
}

std::vector<Sample> ChildTrial::steps(std::size_t count) {
  start(Timing::host, count);
  return finish();
}

void ChildTrial::start(Timing timing, std::size_t calls) {
  std::filesystem::remove_all(folder_);
  std::filesystem::create_directory(folder_);
  send(folder_ / "request", {{"workload", task_.workload},
                             {"input", task_.input.string()},
                             {"size", task_.size},
                             {"is_double", task_.is_double},
                             {"math", task_.math},
                             {"closure", task_.closure},
                             {"density_unit", nullable(task_.reading.density_unit)},
                             {"end_planes", nullable(task_.reading.end_planes)},
                             {"cell", nullable(task_.reading.cell)},
                             {"grids", task_.reading.grids},
                             {"device", contender_.device.id},
                             {"build", contender_.build},
                             {"fft", contender_.fft},
                             {"one_core", contender_.one_core},
                             {"scenario", scenario_},
                             {"calls", calls},
                             {"timing", timing}});
  auto command = launcher_.command;
  command.push_back(folder_);
  process_ = std::make_unique<Process>(command, folder_ / "log");
}

std::vector<Sample> ChildTrial::finish() {
  if (const auto ending = std::exchange(process_, nullptr)->wait()) {
    throw ChildFailure{{.reason = "its process ended with " + *ending, .crashed = true}};
  }
  const auto reply = receive(folder_ / "reply");
  if (reply.contains("bad_input")) throw InputError{reply.at("bad_input").get<std::string>()};
  if (reply.contains("outcome")) throw ChildFailure{{reply.at("outcome"), reply.at("reason")}};
  accept({reply.at("error"), reply.at("right")});
  compiler_flags_ = reply.at("flags");
  std::vector<Sample> samples;
  for (const auto& sample : reply.at("samples")) samples.push_back(decode(sample));
  return samples;
}

void serve_child(const std::filesystem::path& folder) {
  const auto request = receive(folder / "request");
  const auto answer = [&]() -> Json {
    try {
      return measure(request, folder);
    } catch (...) {
      const auto failure = classify(std::current_exception());
      return {{"outcome", failure.outcome}, {"reason", failure.reason}};
    }
  };
  Json reply;
  try {
    reply = answer();
  } catch (const InputError& error) {
    reply = {{"bad_input", error.what()}};
  }
  send(folder / "reply", reply);
}

}  // namespace crosskern::bench
