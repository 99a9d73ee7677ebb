#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::test {
namespace {

using Programs = DeviceTest;

TEST_P(Programs, ListTheirKernelsWhenAskedForAnother) {
  const Program program{context(), sample_source()};
  EXPECT_TRUE(throws<InputError>([&] { (void)program.kernel("absent"); }, {"absent", "echo"}));
}

TEST_P(Programs, NeedTheDevicesDialect) {
  auto source = sample_source();
  if (device().dialect == Dialect::cuda) source.cuda.clear();
  if (device().dialect == Dialect::opencl) source.opencl.clear();
  if (device().dialect == Dialect::host) source.host.clear();
  EXPECT_TRUE(throws<Unsupported>([&] { Program{context(), source}; }, {"sample", device().id}));
}

TEST_P(Programs, StayLoadedForTheirKernels) {
  const auto kernel = Program{context(), sample_source()}.kernel("accumulate");
  context().trim();
  auto sum = to_device(context(), ramp(100));
  accumulate(queue(), kernel, sum.view(), sum.view(), 1);
  EXPECT_EQ(to_host(queue(), sum), ramp(100, 0, 2));
}

CROSSKERN_TEST_ON(Programs, devices());

template <int Value>
void host_answer(const WorkGroup& /*group*/, int* out) {
  *out = Value;
}

TEST(HostPrograms, OfOneNameKeepTheirOwnFunctions) {
  Context cpu{"cpu"};
  EXPECT_EQ(answer(cpu, Program{cpu, Source{.host = {{"answer", host_answer<1>}}}}), 1);
  EXPECT_EQ(answer(cpu, Program{cpu, Source{.host = {{"answer", host_answer<2>}}}}), 2);
}

TEST(HostPrograms, HaveNoBinaries) {
  Context cpu{"cpu"};
  const std::vector<std::byte> bytes(64);
  EXPECT_TRUE(throws<Unsupported>([&] { (void)Program{cpu, sample_source()}.binary(); }));
  EXPECT_TRUE(throws<Unsupported>([&] { Program{cpu, bytes}; }));
}

using CompiledPrograms = DeviceTest;

TEST_P(CompiledPrograms, TakeDefinesAsText) {
  auto source = constant_source("SUM * (int)sizeof(WORDS)");
  source.defines = {{"SUM", "(3 + 4)"}, {"WORDS", "\"a -D b\""}};
  EXPECT_EQ(answer(context(), Program{context(), source}), 49);
}

TEST_P(CompiledPrograms, RefuseADefineThatWouldSpillIntoTheText) {
  auto source = constant_source("1");
  source.defines = {{"TWO WORDS", "1"}};
  EXPECT_TRUE(throws<InputError>([&] { Program{context(), source}; }, {"TWO WORDS"}));
  source.defines = {{"LINES", "1\n2"}};
  EXPECT_TRUE(throws<InputError>([&] { Program{context(), source}; }, {"LINES"}));
}

TEST_P(CompiledPrograms, LoadFromTheirBinaryInAnotherContext) {
  const auto binary = Program{context(), sample_source()}.binary();
  auto other = open();
  const auto kernel = Program{other, binary}.kernel("accumulate");
  EXPECT_EQ(other.counters().compiles, 0U);
  EXPECT_EQ(other.counters().binary_loads, 1U);

  auto sum = to_device(other, ramp(100));
  accumulate(other.queue(), kernel, sum.view(), sum.view(), 3);
  EXPECT_EQ(to_host(other.queue(), sum), ramp(100, 0, 4));
  EXPECT_TRUE(throws<InputError>([&] { other.queue().launch(kernel, {}, sum); }, {"accumulate"}));
}

TEST_P(CompiledPrograms, RefuseWhatIsNoBinary) {
  const std::string text(4096, 'x');
  EXPECT_TRUE(throws<InputError>([&] { Program{context(), std::as_bytes(std::span{text})}; }));
  EXPECT_TRUE(throws<InputError>([&] { Program{context(), std::span<const std::byte>{}}; }));
}

TEST_P(CompiledPrograms, ReportAnErrorWithTheUsersNameAndLine) {
  auto source = constant_source("\n\nundeclared_name");
  source.name = "my kernels";
  source.defines = {{"FIRST", "1"}, {"SECOND", "2"}};
  const auto* const place = device().dialect == Dialect::cuda ? "my kernels(3)" : "my kernels:3:";
  EXPECT_TRUE(throws<CompileError>(
      [&] {
        Program{context(), source};
      },
      {place, "undeclared_name"}));
  EXPECT_EQ(answer(context(), Program{context(), constant_source("1")}), 1);
}

TEST_P(CompiledPrograms, MayHaveAnyName) {
  auto source = constant_source("17");
  source.name = "a \"quoted\" naïve\\name\n";
  EXPECT_EQ(answer(context(), Program{context(), source}), 17);
}

TEST_P(CompiledPrograms, TakeTextAsAWindowsEditorSavesIt) {
  auto source = constant_source("\r\n18\r\n");
  source.cuda.insert(0, "\xEF\xBB\xBF");
  source.opencl.insert(0, "\xEF\xBB\xBF");
  EXPECT_EQ(answer(context(), Program{context(), source}), 18);
}

CROSSKERN_TEST_ON(CompiledPrograms, compiling_devices());

}  // namespace
}  // namespace crosskern::test
