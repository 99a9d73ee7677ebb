// Compares a pipeline of two kernels on every device, in all five scenarios.
// Usage: example-compare [FILE [SECONDS]], where FILE gets the results for `crosskern show`.

#include <algorithm>
#include <cmath>
#include <crosskern/compare.hpp>
#include <iostream>
#include <memory>
#include <vector>

namespace {

using namespace crosskern;
using Signal = std::vector<float>;

constexpr int size = 1 << 20;
constexpr int group_size = 256;

// The first kernel smooths a periodic signal, and the second squares the slope of the result.
constexpr const char* cuda_text = R"(
extern "C" __global__ void smooth(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = (x[(i + n - 1) % n] + 2 * x[i] + x[(i + 1) % n]) / 4;
}
extern "C" __global__ void edges(const float* y, float* z, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = (y[(i + 1) % n] - y[i]) * (y[(i + 1) % n] - y[i]);
})";

constexpr const char* opencl_text = R"(
kernel void smooth(global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = (x[(i + n - 1) % n] + 2 * x[i] + x[(i + 1) % n]) / 4;
}
kernel void edges(global const float* y, global float* z, int n) {
  const int i = get_global_id(0);
  if (i < n) z[i] = (y[(i + 1) % n] - y[i]) * (y[(i + 1) % n] - y[i]);
})";

// On the host, one call does a whole work-group.
void smooth(const WorkGroup& group, const float* x, float* y, int n) {
  const int first = static_cast<int>(group.index.x) * group_size;
  for (int i = first; i < std::min(first + group_size, n); ++i) {
    y[i] = (x[(i + n - 1) % n] + 2 * x[i] + x[(i + 1) % n]) / 4;
  }
}
void edges(const WorkGroup& group, const float* y, float* z, int n) {
  const int first = static_cast<int>(group.index.x) * group_size;
  for (int i = first; i < std::min(first + group_size, n); ++i) {
    z[i] = (y[(i + 1) % n] - y[i]) * (y[(i + 1) % n] - y[i]);
  }
}

// Both steps in one plain loop. The inputs are small whole numbers, so nothing is rounded.
bool is_right(const Signal& x, const Signal& z) {
  for (int i = 0; i < size; ++i) {
    const float slope = x[(i + 2) % size] + x[(i + 1) % size] - x[i] - x[(i + size - 1) % size];
    if (z[i] != slope * slope / 16) return false;
  }
  return true;
}

Job set_up(Context& gpu, Scenario scenario, const Signal& input, Signal& output) {
  const Program program{
      gpu,
      {.cuda = cuda_text, .opencl = opencl_text, .host = {{"smooth", smooth}, {"edges", edges}}}};
  const auto buffer = [&] { return std::make_shared<Buffer<float>>(gpu, size); };
  const auto x = buffer();
  const auto y = buffer();
  const auto z = buffer();

  // In `resident` the data stay on the device. Everywhere else, a call copies them there and back.
  const bool resident = scenario == Scenario::resident;
  auto& queue = gpu.queue();
  if (resident) queue.upload(input, *x);

  const auto run = [=, &queue, &input, &output, first = program.kernel("smooth"),
                    second = program.kernel("edges")] {
    if (!resident) queue.upload(input, *x);
    queue.launch(first, LaunchShape::cover(size, group_size), *x, *y, size);
    queue.launch(second, LaunchShape::cover(size, group_size), *y, *z, size);
    if (!resident) queue.download(*z, output);
  };
  const auto check = [=, &queue, &input, &output] {
    if (resident) queue.download(*z, output);
    return is_right(input, output);
  };
  const auto poison = [=, &queue, &output] {
    std::ranges::fill(output, NAN);
    if (resident) queue.upload(output, *z);
  };
  return {.run = run, .check = check, .poison = poison};
}

}  // namespace

int main(int argc, char** argv) try {
  Signal input(size);
  Signal output(size);
  for (int i = 0; i < size; ++i) input[i] = static_cast<float>(i % 1009 * (i % 13) % 251);

  const Benchmark pipeline{
      .name = "edges",
      .setup = [&](Context& gpu,
                   Scenario scenario) { return set_up(gpu, scenario, input, output); },
      .bytes = 2 * sizeof(float) * size};
  serve_workers({pipeline});  // The processes that compare() starts go no further than this.

  CompareOptions options;
  if (argc > 2) options.seconds = std::stod(argv[2]);
  const auto results = compare(pipeline, options);
  std::cout << to_string(results);
  if (argc > 1) results.save(argv[1]);
  const auto failed = [](const Record& row) {
    return row.outcome == Outcome::wrong || row.outcome == Outcome::error;
  };
  return std::ranges::any_of(results.records, failed) ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
