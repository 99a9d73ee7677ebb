#include "bench/micro/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/prelude.hpp"

namespace crosskern::micro {
namespace {

/// OpenCL C has this built in.
constexpr const char* cuda_vector_sum = R"(
FUNCTION uint4 operator+(uint4 a, uint4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
)";

constexpr const char* common_text = R"(
#define ITEM (GROUP_ID(0) * GROUP_SIZE + LOCAL_ID(0))
#define PATTERN (((uint)ITEM + seed) * 2654435761u)

KERNEL fill(GLOBAL uint* words, ulong count, ulong stride, uint seed) {
  if (ITEM < count) words[ITEM * stride] = PATTERN;
}
KERNEL differ(GLOBAL const uint* words, ulong count, ulong stride, uint seed, GLOBAL uint* flag) {
  if (ITEM < count && words[ITEM * stride] != PATTERN) flag[0] = 1;
}
KERNEL spin(GLOBAL uint* result, uint turns) {
  uint value = 1;
  for (uint turn = 0; turn < turns; ++turn) value = (value ^ (value >> 7)) * 2654435761u + 1;
  result[0] = value;
}
KERNEL copy(GLOBAL uint4* RESTRICT to, GLOBAL const uint4* RESTRICT from) { to[ITEM] = from[ITEM]; }
KERNEL triad(GLOBAL uint4* RESTRICT to, GLOBAL const uint4* RESTRICT a,
             GLOBAL const uint4* RESTRICT b) {
  const uint4 term = b[ITEM];
  to[ITEM] = a[ITEM] + term + term + term;
}
KERNEL read_all(GLOBAL uint* RESTRICT sums, GLOBAL const uint4* RESTRICT from) {
  const ulong first = GROUP_ID(0) * GROUP_SIZE * READ_VECTORS + LOCAL_ID(0);
  uint4 sum = from[first];
#pragma unroll
  for (int at = 1; at < READ_VECTORS; ++at) sum = sum + from[first + at * GROUP_SIZE];
  sums[ITEM] = sum.x + sum.y + sum.z + sum.w;
}
)";

std::string tick_text(std::size_t steps) {
  std::string parameters;
  std::string sum = "0";
  for (std::size_t at = 0; at < steps; ++at) {
    parameters += fmt::format(", uint step{}", at);
    sum += fmt::format(" + step{}", at);
  }
  return fmt::format(
      "KERNEL tick{}(GLOBAL uint* counter{}) {{ if (LOCAL_ID(0) == 0) ATOMIC_ADD(counter, {}); "
      "}}\n",
      steps, parameters, sum);
}

/// Calls `work` with each of the group's indices below `count`, where an item has `each`.
template <class Work>
void for_indices(const WorkGroup& group, std::size_t each, std::size_t count, Work work) {
  const std::size_t length = group.shape.group_size.x * each;
  const std::size_t end = std::min(count, (group.index.x + 1) * length);
  for (std::size_t at = group.index.x * length; at < end; ++at) work(at);
}

void fill(const WorkGroup& group, Word* words, std::uint64_t count, std::uint64_t stride,
          Word seed) {
  for_indices(group, 1, count, [=](std::size_t at) { words[at * stride] = pattern(at, seed); });
}

void differ(const WorkGroup& group, const Word* words, std::uint64_t count, std::uint64_t stride,
            Word seed, Word* flag) {  // NOLINT(readability-non-const-parameter): written atomically
  for_indices(group, 1, count, [=](std::size_t at) {
    if (words[at * stride] != pattern(at, seed)) std::atomic_ref<Word>{*flag}.store(1);
  });
}

void spin(const WorkGroup& /*group*/, Word* result, Word turns) {
  Word value = 1;
  for (Word turn = 0; turn < turns; ++turn) value = stir(value);
  *result = value;
}

void copy(const WorkGroup& group, Word* __restrict to, const Word* __restrict from) {
  for_indices(group, 4, SIZE_MAX, [=](std::size_t at) { to[at] = from[at]; });
}

void triad(const WorkGroup& group, Word* __restrict to, const Word* a, const Word* b) {
  for_indices(group, 4, SIZE_MAX, [=](std::size_t at) { to[at] = a[at] + 3 * b[at]; });
}

void read_all(const WorkGroup& group, Word* __restrict sums, const Word* __restrict from) {
  const std::size_t size = group.shape.group_size.x;
  Word* const own = sums + group.index.x * size;
  std::fill_n(own, size, 0);
  for (std::size_t pass = 0; pass < read_vectors; ++pass) {
    const Word* const row = from + 4 * size * (group.index.x * read_vectors + pass);
    for (std::size_t at = 0; at < size; ++at) {
      own[at] += row[4 * at] + row[4 * at + 1] + row[4 * at + 2] + row[4 * at + 3];
    }
  }
}

template <std::size_t>
using Step = Word;

template <std::size_t... I>
HostKernel host_tick(std::index_sequence<I...> /*steps*/) {
  return {fmt::format("tick{}", sizeof...(I)),
          +[](const WorkGroup&, Word* counter, Step<I>... steps) { *counter += (steps + ...); }};
}

}  // namespace

Source kernel_source(std::size_t group_size) {
  const auto text = common_text + tick_text(1) + tick_text(8) + tick_text(32);
  return {.name = "microbenchmarks",
          .cuda = std::string{detail::prelude(Dialect::cuda)} + cuda_vector_sum + text,
          .opencl = std::string{detail::prelude(Dialect::opencl)} + text,
          .host = {{"fill", fill},
                   {"differ", differ},
                   {"spin", spin},
                   {"copy", copy},
                   {"triad", triad},
                   {"read_all", read_all},
                   host_tick(std::make_index_sequence<1>{}),
                   host_tick(std::make_index_sequence<8>{}),
                   host_tick(std::make_index_sequence<32>{})},
          .defines = {{"GROUP_SIZE", std::to_string(group_size)},
                      {"READ_VECTORS", std::to_string(read_vectors)}}};
}

}  // namespace crosskern::micro
