#include "tests/layer/kernels.hpp"

#include <algorithm>
#include <array>

#include "tests/support/buffers.hpp"

namespace crosskern::test {
namespace {

constexpr const char* cuda_text = R"(
struct Record { int first; float second; long long third; };

extern "C" __global__ void accumulate(float* sum, const float* term, float factor,
                                      unsigned long long count) {
  const size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (i < count) sum[i] += factor * term[i];
}

extern "C" __global__ void echo(long long* out, signed char a, short b, unsigned c, long long d,
                                float e, Record r) {
  out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = (long long)e;
  out[5] = r.first; out[6] = (long long)r.second; out[7] = r.third;
}

extern "C" __global__ void locate(unsigned* out) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  out += 3 * (x + gridDim.x * blockDim.x * (y + gridDim.y * blockDim.y * z));
  out[0] = x; out[1] = y; out[2] = z;
}
)";

constexpr const char* opencl_text = R"(
typedef struct { int first; float second; long third; } Record;

kernel void accumulate(global float* sum, global const float* term, float factor, ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) sum[i] += factor * term[i];
}

kernel void echo(global long* out, char a, short b, uint c, long d, float e, Record r) {
  out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = (long)e;
  out[5] = r.first; out[6] = (long)r.second; out[7] = r.third;
}

kernel void locate(global uint* out) {
  const uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  out += 3 * (x + get_global_size(0) * (y + get_global_size(1) * z));
  out[0] = x; out[1] = y; out[2] = z;
}
)";

void host_accumulate(const WorkGroup& group, float* sum, const float* term, float factor,
                     std::uint64_t count) {
  const std::size_t first = group.index.x * group.shape.group_size.x;
  const auto end = std::min<std::size_t>(first + group.shape.group_size.x, count);
  for (std::size_t i = first; i < end; ++i) sum[i] += factor * term[i];
}

void host_echo(const WorkGroup& /*group*/, std::int64_t* out, std::int8_t a, std::int16_t b,
               std::uint32_t c, std::int64_t d, float e, Record r) {
  const std::array<std::int64_t, 8> values{
      a,      b, c, d, static_cast<std::int64_t>(e), r.first, static_cast<std::int64_t>(r.second),
      r.third};
  std::copy(values.begin(), values.end(), out);
}

void host_locate(const WorkGroup& group, std::uint32_t* out) {
  const Extent groups = group.shape.groups;
  const Extent size = group.shape.group_size;
  for (std::size_t item = 0; item < size.x * size.y * size.z; ++item) {
    const std::size_t x = group.index.x * size.x + item % size.x;
    const std::size_t y = group.index.y * size.y + item / size.x % size.y;
    const std::size_t z = group.index.z * size.z + item / size.x / size.y;
    auto* at = out + 3 * (x + groups.x * size.x * (y + groups.y * size.y * z));
    for (const auto coordinate : {x, y, z}) *at++ = static_cast<std::uint32_t>(coordinate);
  }
}

}  // namespace

Source sample_source() {
  return {.name = "sample",
          .cuda = cuda_text,
          .opencl = opencl_text,
          .host = {{"accumulate", host_accumulate}, {"echo", host_echo}, {"locate", host_locate}}};
}

void accumulate(Queue& queue, const Kernel& kernel, BufferView<float> sum,
                BufferView<const float> term, float factor) {
  queue.launch(kernel, LaunchShape::cover(sum.size(), group_size), sum, term, factor,
               std::uint64_t{sum.size()});
}

std::vector<float> ramp(std::size_t count, float first, float step) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = first + step * static_cast<float>(i);
  return values;
}

Source constant_source(const std::string& expression) {
  return {.name = "constant",
          .cuda = "extern \"C\" __global__ void answer(int* out) { *out = " + expression + "; }\n",
          .opencl = "kernel void answer(global int* out) { *out = " + expression + "; }\n"};
}

int answer(Context& context, const Program& program) {
  const auto out = to_device<int>(context, {-1});
  context.queue().launch(program.kernel("answer"), {}, out);
  return to_host(context.queue(), out).front();
}

}  // namespace crosskern::test
