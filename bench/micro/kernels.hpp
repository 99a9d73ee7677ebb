#pragma once
// The microbenchmarks' kernels. All work on 32-bit integers, so that every check is exact.
//
//   fill(words, count, stride, seed)           words[i * stride] = pattern(i, seed)
//   differ(words, count, stride, seed, flag)   sets flag[0] if one of them is not
//   tick1, tick8, tick32(counter, steps...)    one group adds its steps to counter[0]
//   spin(result, turns)                        applies stir() `turns` times to 1
//   copy(to, from), triad(to, a, b)            to = from, to = a + 3 b; four words an item
//   read_all(sums, from)                       an item sums `read_vectors` vectors, a group apart

#include <cstddef>
#include <cstdint>

#include "crosskern/program.hpp"

namespace crosskern::micro {

using Word = std::uint32_t;

inline constexpr std::size_t read_vectors = 16;

/// Two seeds give different words at every index, and no word repeats within 16 GiB.
constexpr Word pattern(std::uint64_t index, Word seed) {
  return (static_cast<Word>(index) + seed) * 2654435761U;
}

constexpr Word stir(Word value) { return (value ^ (value >> 7U)) * 2654435761U + 1; }

/// For launches in groups of `group_size`.
Source kernel_source(std::size_t group_size);

}  // namespace crosskern::micro
