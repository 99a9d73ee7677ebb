// `context` and `compile`. Drivers start once and remember what they compiled, so each sample is a
// new process.
#include "bench/micro/experiments.hpp"
#include "bench/micro/tools.hpp"

namespace crosskern::micro {
namespace {

constexpr std::size_t words = 4096;

/// A process takes about 0.5 s on an H100, but 2.2 s with the cache of NVIDIA's OpenCL off. The
/// lesser effort gives such a row and its partner three processes, and the others all eight.
double effort_of(const Part& part) { return part.thorough ? 4 : 1.3; }

Variant with_caching(const std::string& label, const std::string& baseline, Caching caching,
                     const Setup& setup) {
  auto variant = make_variant(label, baseline, setup);
  set_caching(variant, caching);
  return variant;
}

bool returns_data(Context& context) {
  std::vector<Word> host(words);
  Buffer<Word> buffer{context, words};
  fill_host(host, 1);
  context.queue().upload(host, buffer);
  fill_host(host, 2);
  context.queue().download(buffer, host);
  return host_holds(host, 1);
}

Benchmark make_context_benchmark(const Part& part) {
  const auto driver_start = std::make_shared<Milliseconds>();
  const auto prepare = [driver_start](const DeviceInfo& device) {
    *driver_start = time_of([&] { find_device(device.backend); });
  };
  const Setup setup = [driver_start](Context& context, Scenario) {
    return Job{.check = [context]() mutable { return exactly(returns_data(context)); },
               .time_steps =
                   [calls = Calls{{*driver_start}, {context.phases().context}}] { return calls; }};
  };
  const auto variants = [setup](const DeviceInfo& device, Scenario) {
    std::vector list{with_caching("driver-cache", {}, Caching::driver, setup),
                     with_caching("no-cache", "driver-cache", Caching::none, setup)};
    // OpenCL's loader starts every driver that is installed. Other APIs have only one.
    if (device.dialect == Dialect::opencl) {
      list.push_back(with_caching("all-drivers", "driver-cache", Caching::driver, setup));
      list.back().loads_every_driver = true;
    }
    return list;
  };
  return {.scenarios = {Scenario::cached},
          .prepare = prepare,
          .variants = variants,
          .effort = effort_of(part)};
}

/// The first program of a process, from its text to its first result.
class FirstProgram {
 public:
  /// Small enough for every driver, so that one build serves.
  static constexpr std::size_t group_size = 32;

  explicit FirstProgram(Context& context)
      : context_{context}, source_{kernel_source(group_size)}, buffer_{context, words} {
    std::vector<Word> host(words);
    fill_host(host, 2);
    context_.queue().upload(host, buffer_);
    context_.queue().finish();
  }

  Calls run() {
    Kernel fill;
    const auto build = time_of([&] { fill = Program{context_, source_}.kernel("fill"); });
    const auto first_launch = time_of([&] {
      context_.queue().launch(fill, LaunchShape::cover(words, group_size), buffer_,
                              std::uint64_t{words}, std::uint64_t{1}, Word{1});
      context_.queue().finish();
    });
    if (context_.options().caching == Caching::disk && context_.counters().compiles != 0) {
      fill = {};
      require_cached_binary();
    }
    return {{build}, {first_launch}};
  }

  Check check() {
    std::vector<Word> host(words);
    context_.queue().download(buffer_, host);
    return exactly(host_holds(host, 1));
  }

 private:
  /// Only the process that fills our cache may compile. Unless the cache then serves the binary,
  /// later processes would compile too, and be taken for hits.
  void require_cached_binary() {
    const auto compiles = context_.counters().compiles;
    context_.trim();
    const Program again{context_, source_};
    if (context_.counters().compiles != compiles) {
      throw Unsupported{"the driver's binary did not come back from our cache"};
    }
  }

  Context context_;
  Source source_;
  Buffer<Word> buffer_;
};

Job make_compile_job(Context& context, Scenario /*scenario*/) {
  if (context.device().dialect == Dialect::host) {
    throw Unsupported{"its kernels are built into crosskern, so there is nothing to compile"};
  }
  const auto program = std::make_shared<FirstProgram>(context);
  return {.check = [program] { return program->check(); },
          .time_steps = [program] { return program->run(); }};
}

Benchmark make_compile_benchmark(const Part& part) {
  const auto variants = [](const DeviceInfo&, Scenario) {
    return std::vector{with_caching("no-cache", {}, Caching::none, make_compile_job),
                       with_caching("driver-cache", "no-cache", Caching::driver, make_compile_job),
                       with_caching("our-cache", "no-cache", Caching::disk, make_compile_job)};
  };
  return {.scenarios = {Scenario::cached}, .variants = variants, .effort = effort_of(part)};
}

bool always(const std::string& /*scenario*/, std::size_t /*size*/) { return true; }

}  // namespace

Experiment context_experiment() {
  return {.name = "context",
          .summary = "load and start the driver, then create a context, in a new process",
          .scenarios = {"driver-start", "create"},
          .variants = {"driver-cache", "no-cache", "all-drivers"},
          .make = make_context_benchmark,
          .shares_call = always};
}

Experiment compile_experiment() {
  return {.name = "compile",
          .summary = "from the text of nine small kernels to the first result, in a new process",
          .scenarios = {"build", "first-launch"},
          .variants = {"no-cache", "driver-cache", "our-cache"},
          .make = make_compile_benchmark,
          .shares_call = always};
}

}  // namespace crosskern::micro
