// `context` and `compile`. Drivers start once and remember what they compiled, so each sample is a
// new process.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "compare/engine/failure.hpp"
#include "bench/micro/experiments.hpp"
#include "compare/engine/process.hpp"
#include "crosskern/error.hpp"

namespace crosskern::micro {
namespace {

constexpr std::size_t words = 4096;

struct Request {
  std::string experiment;
  std::string device;
  std::string variant;
  bool expects_binary = false;  ///< An earlier process has left the program in our cache

  [[nodiscard]] bool uses_driver_cache() const { return variant != "no-cache"; }
};

Times open_context(const Request& request) {
  std::optional<Context> context;
  Times times{timed([&] { find_device(request.device); }),
              timed([&] { context.emplace(request.device); })};
  std::vector<Word> host(words);
  Buffer<Word> buffer{*context, words};
  fill_host(host, 1);
  context->queue().upload(host, buffer);
  fill_host(host, 2);
  context->queue().download(buffer, host);
  require(host_holds(host, 1));
  return times;
}

Times build_and_launch(const Request& request) {
  auto caching = request.uses_driver_cache() ? Caching::driver : Caching::none;
  if (request.variant == "our-cache") caching = Caching::disk;
  Context context{request.device, {.caching = caching}};
  if (context.device().dialect == Dialect::host) {
    throw Unsupported{"its kernels were compiled with the program"};
  }
  const auto size = group_size(context.device());
  const auto source = kernel_source(size);
  std::vector<Word> host(words);
  Buffer<Word> buffer{context, words};
  fill_host(host, 2);
  context.queue().upload(host, buffer);
  context.queue().finish();

  Kernel fill;
  Times times{timed([&] {
                fill = Program{context, source}.kernel("fill");
              }),
              timed([&] {
                context.queue().launch(fill, LaunchShape::cover(words, size), buffer,
                                       std::uint64_t{words}, std::uint64_t{1}, Word{1});
                context.queue().finish();
              })};
  context.queue().download(buffer, host);
  require(host_holds(host, 1));
  if (request.expects_binary && context.counters().compiles != 0) {
    throw Unsupported{"the driver's binary did not come back from our cache"};
  }
  return times;
}

void write(const std::filesystem::path& file, const std::string& text) {
  if (std::ofstream stream{file}; !(stream << text).flush()) {
    throw DeviceError{
        fmt::format("cannot write {}; set TMPDIR to a folder with free space", file.string())};
  }
}

/// The reply is an outcome's number, then the two times or the reason.
Times ask_child(const Settings& settings, const Request& request) {
  const auto folder = settings.folder / "child";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  write(folder / "request", fmt::format("{} {} {} {:d}", request.experiment, request.device,
                                        request.variant, request.expects_binary));
  auto command = settings.child_command;
  command.push_back(folder);
  if (const auto ending = bench::Process{command, folder / "log"}.wait()) {
    throw DeviceError{"its process ended with " + *ending};
  }
  std::ifstream reply{folder / "reply"};
  int outcome = 0;
  if (std::string reason; reply >> outcome && outcome != 0) {
    std::getline(reply >> std::ws, reason, '\0');
    throw bench::ChildFailure{{static_cast<bench::Outcome>(outcome), reason}};
  }
  std::array<double, 2> ms{};
  if (!(reply >> ms[0] >> ms[1])) throw DeviceError{"its process gave no reply"};
  return {Milliseconds{ms[0]}, Milliseconds{ms[1]}};
}

std::vector<Round> plan_children(Lab& lab, const Experiment& experiment) {
  // A process takes a second or so, and a verdict needs six.
  Round round{.experiment = experiment.name,
              .scenarios = experiment.scenarios,
              .effort = lab.settings().thorough ? 8 : 1.5};
  for (const auto& device : lab.settings().devices) {
    for (const auto& variant : experiment.variants) {
      const Request request{experiment.name, device.id, variant};
      const auto open = [&lab, request] {
        const auto sample = [&lab, next = request]() mutable {
          auto times = ask_child(lab.settings(), next);
          next.expects_binary = next.variant == "our-cache";
          return times;
        };
        return Probe{.sample = sample,
                     .check = [] { return 0.0; },  // Each child has checked its own data.
                     .warms_up = request.uses_driver_cache()};
      };
      round.entries.push_back({device, variant, open, experiment.variants.front()});
    }
  }
  return {round};
}

}  // namespace

Experiment context_experiment() {
  return {.name = "context",
          .summary = "load and start the driver, then create a context, in a new process",
          .scenarios = {"driver-start", "create"},
          .variants = {"driver-cache", "no-cache"},
          .plan = [](Lab& lab) { return plan_children(lab, context_experiment()); },
          .starts_processes = true};
}

Experiment compile_experiment() {
  return {.name = "compile",
          .summary = "from the text of nine small kernels to the first result, in a new process",
          .scenarios = {"build", "first-launch"},
          .variants = {"no-cache", "driver-cache", "our-cache"},
          .plan = [](Lab& lab) { return plan_children(lab, compile_experiment()); },
          .starts_processes = true};
}

void serve_child(const std::filesystem::path& folder) {
  Request request;
  if (std::ifstream stream{folder / "request"}; !(stream >> request.experiment >> request.device >>
                                                  request.variant >> request.expects_binary)) {
    throw InputError{fmt::format("{} holds no request", folder.string())};
  }
  if (!request.uses_driver_cache()) bench::switch_driver_caches_off(folder / "pocl");
  std::string reply;
  try {
    const auto times =
        request.experiment == "context" ? open_context(request) : build_and_launch(request);
    reply = fmt::format("0 {} {}", times[0].count(), times[1].count());
  } catch (...) {
    const auto failure = bench::classify(std::current_exception());
    reply = fmt::format("{} {}", static_cast<int>(failure.outcome), failure.reason);
  }
  write(folder / "reply", reply);
}

}  // namespace crosskern::micro
