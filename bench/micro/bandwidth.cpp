// How fast kernels move the device's own memory: the ceiling for the workloads.
#include <algorithm>

#include "bench/micro/experiments.hpp"

namespace crosskern::micro {
namespace {

constexpr Word a_seed = 1;
constexpr Word b_seed = 1U << 30U;
constexpr Word poison_seed = 5;

/// What the largest group of `read_all` covers.
constexpr std::size_t granule = 256 * read_vectors * 4 * sizeof(Word);

enum class Loop { copy, triad, read };

/// Whether word `at` of `words` is `expected(at)` everywhere, by the host's arithmetic.
template <class Expected>
bool matches(Queue& queue, const Buffer<Word>& words, Expected expected) {
  std::vector<Word> piece;
  Word difference = 0;
  for (std::size_t first = 0; first < words.size(); first += piece.size()) {
    piece.resize(std::min(words.size() - first, 4 * mib));
    queue.download(words, piece, first);
    for (std::size_t at = 0; at < piece.size(); ++at) {
      difference |= piece[at] ^ expected(first + at);
    }
  }
  return difference == 0;
}

bool is_right(Station& station, Loop loop, const Buffer<Word>& result) {
  auto& queue = station.queue();
  if (loop == Loop::copy) {
    return matches(queue, result, [](auto at) { return pattern(at, a_seed); });
  }
  if (loop == Loop::triad) {
    return matches(queue, result,
                   [](auto at) { return pattern(at, a_seed) + 3 * pattern(at, b_seed); });
  }
  const std::size_t size = group_size(station.context().device());
  return matches(queue, result, [size](std::size_t item) {
    const std::size_t first = item / size * size * read_vectors + item % size;
    Word sum = 0;
    for (std::size_t pass = 0; pass < read_vectors; ++pass) {
      for (std::size_t lane = 0; lane < 4; ++lane) {
        sum += pattern(4 * (first + pass * size) + lane, a_seed);
      }
    }
    return sum;
  });
}

Probe open(Station& station, Loop loop, std::size_t bytes) {
  struct Arrays {
    Buffer<Word> result;
    Buffer<Word> a;
    Buffer<Word> b;
  };
  const std::size_t items = bytes / (4 * sizeof(Word)) / (loop == Loop::read ? read_vectors : 1);
  const auto filled = [&](std::size_t length, Word seed) {
    auto buffer = station.allocate(length);
    station.fill(buffer.view(), seed);
    return buffer;
  };
  const auto arrays = std::make_shared<Arrays>(
      Arrays{filled(loop == Loop::read ? items * sizeof(Word) : bytes, poison_seed),
             filled(bytes, a_seed), loop == Loop::triad ? filled(bytes, b_seed) : Buffer<Word>{}});

  // On a GPU, the wait at the end would be some percent of one launch.
  const std::size_t launches = station.context().device().type == DeviceType::cpu ? 1 : 8;
  constexpr std::array names{"copy", "triad", "read_all"};
  const auto kernel = station.kernel(names.at(static_cast<std::size_t>(loop)));
  const auto work = [&station, arrays, kernel, loop, launches, shape = station.cover(items)] {
    auto& queue = station.queue();
    for (std::size_t at = 0; at < launches; ++at) {
      if (loop == Loop::triad) {
        queue.launch(kernel, shape, arrays->result, arrays->a, arrays->b);
      } else {
        queue.launch(kernel, shape, arrays->result, arrays->a);
      }
    }
    queue.finish();
  };
  return {[work, launches] { return Times{timed(work) / static_cast<double>(launches)}; },
          [&station, arrays, loop] { return require(is_right(station, loop, arrays->result)); },
          {{"launches", launches}}};
}

/// Far more than any cache holds, and few enough for three arrays on each API of one card.
std::size_t usual_size(const Lab& lab) {
  std::size_t bytes = lab.has_gpu() ? gib : 256 * mib;
  for (const auto& device : lab.settings().devices) {
    while (bytes > std::min(device.max_buffer_bytes, device.memory_bytes / 8)) bytes /= 2;
  }
  return bytes;
}

std::vector<Round> plan_bandwidth(Lab& lab) {
  std::vector<Round> rounds;
  const auto add = [&](const char* scenario, Loop loop, std::size_t arrays, std::size_t bytes) {
    Round round{"bandwidth", {scenario}, bytes, arrays * bytes, 3};
    for (const auto& device : lab.settings().devices) {
      round.entries.push_back({device, "kernel", [&lab, device, loop, bytes] {
                                 return open(lab.station(device), loop, bytes);
                               }});
    }
    rounds.push_back(std::move(round));
  };
  for (const auto bytes : lab.sizes({usual_size(lab)}, {usual_size(lab)})) {
    add("copy", Loop::copy, 2, bytes);
    add("triad", Loop::triad, 3, bytes);
    add("read", Loop::read, 1, bytes);
  }
  return rounds;
}

}  // namespace

Experiment bandwidth_experiment() {
  return {"bandwidth",
          "one pass over arrays of this size; bytes read and written both count",
          {"copy", "triad", "read"},
          {"kernel"},
          Sizes::bytes,
          plan_bandwidth,
          granule};
}

}  // namespace crosskern::micro
