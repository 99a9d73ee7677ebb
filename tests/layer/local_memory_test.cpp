// Local memory whose size is chosen at the launch, and too much of either kind.
#include "tests/layer/kernels.hpp"
#include "tests/layer/sources.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

class LocalArguments : public DeviceTest {
 protected:
  static constexpr int groups = 5;
  static constexpr LaunchShape shape{{groups}, {group_size}};

  static std::vector<int> mirrored(int n, int mark = 0) {
    std::vector<int> values;
    for (int group = 0; group < groups; ++group) {
      for (int i = 0; i < n; ++i) values.push_back(group + n - 1 - i + mark * (i % 7));
    }
    return values;
  }

  static std::vector<int> mirror(Context& own, const Kernel& kernel, int n) {
    const Buffer<int> out{own, static_cast<std::size_t>(groups * n)};
    own.queue().launch(kernel, shape, out.view(), LocalMemory{n * sizeof(int)}, n);
    return to_host(own.queue(), out);
  }

  Program program{context(), local_source()};
  Kernel one = program.kernel("mirror");
  Kernel two = program.kernel("mirror_two");
};

TEST_P(LocalArguments, ChangeTheirSizeBetweenLaunches) {
  for (const int n : {100, 4000, 1, 2, 4001, 100}) {
    EXPECT_EQ(mirror(context(), one, n), mirrored(n)) << n;
  }
}

TEST_P(LocalArguments, AreSeparateArrays) {
  for (const int n : {3, 1000}) {
    const Buffer<int> out{context(), static_cast<std::size_t>(groups * n)};
    queue().launch(two, shape, out, LocalMemory{n * sizeof(int)}, n,
                   LocalMemory{n * sizeof(std::int16_t)});
    EXPECT_EQ(to_host(queue(), out), mirrored(n, 1000));
  }
}

TEST_P(LocalArguments, GoPast48KibWhereTheDeviceDoes) {
  constexpr int n = (60 << 10) / sizeof(int);  // Every GPU that CUDA 13 knows has 64 KiB.
  if (device().dialect == Dialect::opencl && device().local_memory_bytes < n * sizeof(int)) {
    EXPECT_TRUE(throws<Unsupported>([&] { mirror(context(), one, n); }, {"local memory"}));
  } else {
    EXPECT_EQ(mirror(context(), one, n), mirrored(n));
  }
  EXPECT_EQ(mirror(context(), one, 10), mirrored(10));
}

TEST_P(LocalArguments, ThatDoNotFitAreUnsupportedAndHarmless) {
  for (const auto timing : {Timing::off, Timing::device}) {
    auto own = open({.timing = timing});
    const auto kernel = Program{own, local_source()}.kernel("mirror");
    Buffer<int> out{own, groups};
    // The second would pass for 4 bytes in CUDA's 32 bits.
    for (const auto bytes : {std::size_t{1} << 30U, (std::size_t{1} << 32U) + 4}) {
      EXPECT_TRUE(throws<Unsupported>(
          [&] { own.queue().launch(kernel, shape, out, LocalMemory{bytes}, 1); },
          {"local memory"}));
    }
    EXPECT_EQ(mirror(own, kernel, 70), mirrored(70));
  }
}

TEST_P(LocalArguments, AreChecked) {
  const Buffer<int> out{context(), groups};
  const LocalMemory word{4};
  const auto refused = [&](const char* words, const auto&... arguments) {
    return throws<InputError>([&] { queue().launch(one, shape, arguments...); }, {words});
  };
  EXPECT_TRUE(refused("0 bytes of local memory", out, LocalMemory{}, 1));
  EXPECT_TRUE(refused("bytes of local memory", out, LocalMemory{SIZE_MAX}, 1));
  EXPECT_TRUE(refused("argument 3", out, word, 1.0F));
  EXPECT_TRUE(refused("arguments", out, word));
  if (device().dialect == Dialect::opencl) {
    EXPECT_TRUE(refused("must be local memory, not a buffer", out, out, 1));
    EXPECT_TRUE(refused("must be a buffer, not local memory", word, word, 1));
  }
}

CROSSKERN_TEST_ON(LocalArguments, devices());

// Other drivers keep some of the local memory that they declare for themselves.
using LocalArgumentsOnPocl = LocalArguments;

TEST_P(LocalArgumentsOnPocl, MayFillWhatItDeclares) {
  const int n = static_cast<int>(device().local_memory_bytes / sizeof(int));
  EXPECT_TRUE(mirror(context(), one, n) == mirrored(n));
  EXPECT_TRUE(throws<Unsupported>([&] { mirror(context(), one, n + 1); }, {"local memory"}));
}

CROSSKERN_TEST_ON(LocalArgumentsOnPocl, devices_where(is_pocl));

class CompiledLocalMemory : public LocalArguments {
 protected:
  TemporaryCache cache;
};

TEST_P(CompiledLocalMemory, ServesAProgramFromTheDisk) {
  for (const std::size_t compiles : {1, 0}) {
    auto own = open();
    EXPECT_EQ(mirror(own, Program{own, local_source()}.kernel("mirror"), 90), mirrored(90));
    EXPECT_EQ(own.counters().compiles, compiles);
  }
}

TEST_P(CompiledLocalMemory, RefusesTooLargeAStaticArray) {
  const std::size_t count = device().local_memory_bytes * 4;  // Sixteen times too many
  for (int round = 0; round < 2; ++round) {                   // The second may come from the disk.
    auto own = open();
    Buffer<int> out{own, count};
    const auto run = [&] {
      own.queue().launch(Program{own, static_local_source(count)}.kernel("mirror"), {}, out);
    };
    // NVIDIA's compilers refuse it. PoCL would abort at the launch.
    if (test::is_pocl(device())) {
      EXPECT_TRUE(throws<Unsupported>(run, {"mirror", "local memory"}));
    } else {
      EXPECT_TRUE(throws<InputError>(run));
    }
    EXPECT_EQ(answer(own, Program{own, constant_source("1")}), 1);
  }
}

CROSSKERN_TEST_ON(CompiledLocalMemory, compiling_devices());

}  // namespace
}  // namespace crosskern::test
