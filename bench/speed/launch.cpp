// What the layer adds to a launch, with timing off.
#include "bench/speed/contest.hpp"

namespace crosskern::speed {
namespace {

void launches(benchmark::State& state, OpenDevice& open, std::size_t count) {
  auto& context = open.context();
  const Source source{.cuda = R"(extern "C" __global__ void empty(float*, int, float) {})",
                      .opencl = "kernel void empty(global float* data, int count, float value) {}"};
  const auto kernel = Program{context, source}.kernel("empty");
  Buffer<float> data{context, 1};
  const auto ours = [&] {
    for (std::size_t at = 0; at < count; ++at) {
      context.queue().launch(kernel, LaunchShape::cover(1, 256), data, 1, 1.0F);
    }
    context.queue().finish();
  };
  const auto ms = median_times(state, context,
                               {{ours}, {open.baselines().launches(open.native_queue(), count)}});
  const double to_us = 1000 / static_cast<double>(count);
  state.counters["ours_us"] = ms[0] * to_us;
  state.counters["native_us"] = ms[1] * to_us;
  state.counters["added_us"] = (ms[0] - ms[1]) * to_us;
}

}  // namespace

void add_launch_cases(const DeviceInfo& device) {
  add_contest("launch/round_trip", device,
              [](benchmark::State& state, OpenDevice& open) { launches(state, open, 1); });
  add_contest("launch/back_to_back", device,
              [](benchmark::State& state, OpenDevice& open) { launches(state, open, 500); });
}

}  // namespace crosskern::speed
