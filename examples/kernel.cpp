// Runs a kernel of your own on any backend, and shows where the time went.
// Usage: example-kernel [DEVICE]

#include <algorithm>
#include <crosskern/crosskern.hpp>
#include <cstdint>
#include <iostream>
#include <vector>

namespace {

constexpr const char* cuda_text = R"(
extern "C" __global__ void scale(float* values, float factor, unsigned long long count) {
  const size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (i < count) values[i] *= factor;
})";

constexpr const char* opencl_text = R"(
kernel void scale(global float* values, float factor, ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) values[i] *= factor;
})";

// One call does a whole work-group.
void scale(const crosskern::WorkGroup& group, float* values, float factor, std::uint64_t count) {
  const std::size_t first = group.index.x * group.shape.group_size.x;
  const auto end = std::min<std::size_t>(first + group.shape.group_size.x, count);
  for (std::size_t i = first; i < end; ++i) values[i] *= factor;
}

}  // namespace

int main(int argc, char** argv) try {
  crosskern::Context context{argc > 1 ? argv[1] : "", {.timing = crosskern::Timing::device}};
  std::vector<float> values(1'000'000, 14);
  {
    const crosskern::Program program{
        context,
        {.name = "scale", .cuda = cuda_text, .opencl = opencl_text, .host = {{"scale", scale}}}};
    crosskern::Buffer<float> buffer{context, values.size()};
    auto& queue = context.queue();
    queue.upload(values, buffer);
    queue.launch(program.kernel("scale"), crosskern::LaunchShape::cover(values.size(), 256), buffer,
                 3.F, std::uint64_t{values.size()});
    queue.download(buffer, values);
  }
  context.trim();  // Otherwise the buffer and the program are kept for the next use.

  std::cout << context.device().name << '\n' << to_string(context.phases());
  return std::all_of(values.begin(), values.end(), [](float value) { return value == 42; }) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
