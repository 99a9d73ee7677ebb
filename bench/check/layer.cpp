#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "bench/check/items.hpp"
#include "crosskern/compare.hpp"
#include "runtime/fitting.hpp"
#include "runtime/prelude.hpp"

namespace crosskern::check {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;

struct Pair {
  std::int32_t low;
  float high;
};

constexpr const char* layer_text = R"(
typedef struct { int low; float high; } Pair;

KERNEL take(GLOBAL uint* out, uchar tiny, ulong wide, Pair pair, float real) {
  out[0] = tiny;
  out[1] = (uint)(wide >> 32);
  out[2] = (uint)pair.low;
  out[3] = (uint)(pair.high * real);
}
KERNEL place(GLOBAL uint* out) {
  const uint at = (uint)((GLOBAL_ID(2) * GLOBAL_SIZE(1) + GLOBAL_ID(1)) * GLOBAL_SIZE(0) + GLOBAL_ID(0));
  out[at] = at;
}
KERNEL mirror(GLOBAL uint* words) {
  LOCAL uint held[GROUP_SIZE];
  held[LOCAL_ID(0)] = words[GLOBAL_ID(0)];
  BARRIER();
  words[GLOBAL_ID(0)] = held[GROUP_SIZE - 1 - LOCAL_ID(0)];
}
KERNEL count(GLOBAL uint* total) { ATOMIC_ADD(total, 1u); }
)";

detail::FittedProgram layer_program(Context& context) {
  return detail::fit_program(context, 256, [](std::size_t group_size) {
    return Source{.name = "check",
                  .cuda = std::string{detail::prelude(Dialect::cuda)} + layer_text,
                  .opencl = std::string{detail::prelude(Dialect::opencl)} + layer_text,
                  .defines = {{"GROUP_SIZE", std::to_string(group_size)}}};
  });
}

Words counted(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0U);
  return words;
}

Buffer<Word> sent(Context& context, const Words& words) {
  Buffer<Word> buffer{context, words.size()};
  context.queue().upload(words, buffer);
  return buffer;
}

void require_equal(std::span<const Word> found, const Words& expected) {
  const auto [ours, theirs] = std::ranges::mismatch(found, expected);
  if (theirs == expected.end()) return;
  throw WrongResult{fmt::format("word {} of {} is {}, not {}", theirs - expected.begin(),
                                expected.size(), *ours, *theirs)};
}

void require_content(Queue& queue, const Buffer<Word>& buffer, const Words& expected) {
  Words found(expected.size(), ~Word{0});
  queue.download(buffer, found);
  require_equal(found, expected);
}

/// The sizes take each way of the transfer engine.
void copy_pageable(Context& context) {
  for (const std::size_t count : {1, 5003, 5'000'011}) {
    auto words = counted(count);
    auto first = sent(context, words);
    context.queue().upload(std::array{words.back() = 7}, first, count - 1);
    Buffer<Word> second{context, count};
    context.queue().copy(first, second);
    require_content(context.queue(), second, words);
  }
}

void copy_on_two_queues(Context& context) {
  const auto words = counted(std::size_t{1} << 20U);
  PinnedBuffer<Word> from{context, words.size()};
  PinnedBuffer<Word> to{context, words.size()};
  std::ranges::copy(words, from.data());
  std::fill_n(to.data(), to.size(), ~Word{0});
  auto buffer = sent(context, Words(words.size()));
  Queue other{context};
  context.queue().upload_async(from, buffer);
  other.wait_for(context.queue().record());
  other.download_async(buffer, to);
  other.finish();
  require_equal({to.data(), to.size()}, words);
}

void pass_arguments(Context& context, const Program& program) {
  const auto out = sent(context, Words(4));
  context.queue().launch(program.kernel("take"), {}, out, std::uint8_t{200},
                         std::uint64_t{77} << 32U, Pair{5, 1.5F}, 4.0F);
  require_content(context.queue(), out, {200, 77, 5, 6});
}

void launch_in_three_dimensions(Context& context) {
  const auto words = counted(std::size_t{12} * 10 * 4);
  const auto out = sent(context, Words(words.size()));
  context.queue().launch(layer_program(context).kernel("place"), {{3, 5, 2}, {4, 2, 2}}, out);
  require_content(context.queue(), out, words);
}

void share_local_memory(Context& context) {
  const auto program = layer_program(context);
  auto words = counted(64 * program.group_size);
  const auto buffer = sent(context, words);
  context.queue().launch(program.kernel("mirror"), {{64}, {program.group_size}}, buffer);
  for (auto& word : words) word ^= static_cast<Word>(program.group_size - 1);
  require_content(context.queue(), buffer, words);
}

void add_atomically(Context& context) {
  const auto program = layer_program(context);
  const auto total = sent(context, {0});
  context.queue().launch(program.kernel("count"), {{1000}, {program.group_size}}, total);
  require_content(context.queue(), total, {static_cast<Word>(1000 * program.group_size)});
}

void pass_constant_and_local_memory(Context& context) {
  const Program program{context,
                        {.name = "check",
                         .cuda = R"(
      __constant__ unsigned table[4];
      __global__ void turn(unsigned* out) {
        extern __shared__ unsigned room[];
        room[threadIdx.x] = table[threadIdx.x];
        __syncthreads();
        out[threadIdx.x] = room[3 - threadIdx.x];
      })",
                         .opencl = R"(
      kernel void turn(global uint* out, local uint* room, constant uint* table) {
        room[get_local_id(0)] = table[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_id(0)] = room[3 - get_local_id(0)];
      })"}};
  const auto out = sent(context, Words(4));
  const Constant table{context, "table", Words{2, 3, 5, 7}};
  context.queue().launch(program.kernel("turn"), {{1}, {4}}, out, LocalMemory{4 * sizeof(Word)},
                         table);
  require_content(context.queue(), out, {7, 5, 3, 2});
}

void refuse_bad_text(Context& context) try {
  const Program program{context,
                        {.name = "check", .cuda = "no_such_word", .opencl = "no_such_word"}};
  throw WrongResult{"the compiler accepts a source that is not a valid program"};
} catch (const CompileError&) {
  return;
}

void read_device_clock(Context& context) {
  context.reset_phases();
  context.set_timing(Timing::device);
  add_atomically(context);
  context.set_timing(Timing::off);
  if (context.phases().device[Phase::execute].count() > 0) return;
  throw Unsupported{"the driver's clock reads 0, so there are no device times"};
}

}  // namespace

Items layer_items(const DeviceInfo& device) {
  Items items{{"layer: copies of ordinary memory", copy_pageable},
              {"layer: pinned copies on two queues", copy_on_two_queues}};
  if (device.dialect == Dialect::host) return items;
  items.insert(items.end(),
               {{"layer: numbers and a struct as arguments",
                 [](Context& context) { pass_arguments(context, layer_program(context).program); }},
                {"layer: a program from its binary",
                 [](Context& context) {
                   pass_arguments(context, {context, layer_program(context).program.binary()});
                 }},
                {"layer: a launch in three dimensions", launch_in_three_dimensions},
                {"layer: local memory and barriers", share_local_memory},
                {"layer: atomic sums", add_atomically},
                {"layer: a constant and dynamic local memory", pass_constant_and_local_memory},
                {"layer: a compile error", refuse_bad_text},
                {"layer: the device's clock", read_device_clock}});
  return items;
}

}  // namespace crosskern::check
