// The OpenCL backend and clFFT against what other drivers answer.

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <locale>
#include <map>
#include <optional>
#include <utility>

#include "backends/opencl/pci_address.hpp"
#include "crosskern/crosskern.hpp"
#include "runtime/libraries.hpp"
#include "tests/energy/fake_system_nvml.hpp"
#include "tests/layer/feigned_opencl.hpp"
#include "tests/layer/kernels.hpp"
#include "tests/support/buffers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

std::string text(const std::string& words) { return words + '\0'; }

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// What PoCL answers for an NVIDIA card.
std::map<cl_uint, std::string> nvidias_place(cl_uint domain, cl_uint bus, cl_uint slot) {
  return {{CL_DEVICE_EXTENSIONS, text("cl_nv_device_attribute_query")},
          {0x4008, bytes_of(bus)},
          {0x4009, bytes_of(slot)},
          {0x400A, bytes_of(domain)}};
}

Source pairs_source() {
  return {.name = "pairs",
          .opencl =
              "kernel __attribute__((reqd_work_group_size(2, 1, 1)))"
              "void pairs(global int* out) { out[get_global_id(0)] = 7; }"};
}

class OpenclDriver : public DeviceTest {
 protected:
  void SetUp() override { pretence() = {}; }
  void TearDown() override { pretence() = {}; }

  static std::vector<int> run_pairs(Context& own, const Program& program, std::size_t items = 2) {
    const Buffer<int> out{own, 2};
    own.queue().launch(program.kernel("pairs"), {{1}, {items}}, out);
    std::vector<int> values(2);
    own.queue().download(out, values);
    return values;
  }
};

TEST_P(OpenclDriver, IsLeftOutWhereItCannotBuildOurKernels) {
  const std::string no(sizeof(cl_bool), '\0');
  const auto expect_refusal = [](cl_uint query, const std::string& answer, const std::string& why) {
    pretence().answers = {{query, answer}};
    EXPECT_TRUE(throws<DeviceError>([] { find_device("opencl"); }, {"1.2", why}));
  };
  expect_refusal(CL_PLATFORM_VERSION, text("OpenCL 1.0 old"), "is too old (OpenCL 1.0 old)");
  expect_refusal(CL_DEVICE_VERSION, text("OpenCL 1.1 old"), "is too old (OpenCL 1.1 old)");
  expect_refusal(CL_DEVICE_AVAILABLE, no, "is not available");
  expect_refusal(CL_DEVICE_COMPILER_AVAILABLE, no, "has no compiler");
  expect_refusal(CL_DEVICE_COMPILER_AVAILABLE, no, device().name);
  pretence().answers = {{CL_DEVICE_VERSION, text("OpenCL 1.2 enough")}};
  EXPECT_EQ(find_device(device().id).name, device().name);
}

TEST_P(OpenclDriver, GetsPtxOnlyIfItIsNvidiasOwnAndRecent) {
  const auto architecture = [&](const std::string& platform, const std::string& version) {
    pretence().answers = {{CL_PLATFORM_NAME, text(platform)},
                          {CL_DRIVER_VERSION, text(version)},
                          {CL_DEVICE_EXTENSIONS, text("cl_nv_device_attribute_query")},
                          {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, bytes_of(8U)},
                          {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, bytes_of(6U)}};
    return find_device(device().id).ptx_architecture;
  };
  EXPECT_EQ(architecture("NVIDIA CUDA", "470.42.01"), 86U);
  EXPECT_EQ(architecture("NVIDIA CUDA", "460.91.03"), 0U);
  EXPECT_EQ(architecture("Portable Computing Language", "600.0"), 0U);
}

TEST_P(OpenclDriver, SaysWhetherItRoundsCorrectlyAndIsTheMakers) {
  const auto described = [](const std::string& platform, cl_device_fp_config rounding) {
    pretence().answers = {{CL_PLATFORM_NAME, text(platform)},
                          {CL_DEVICE_SINGLE_FP_CONFIG, bytes_of(rounding)}};
    const auto info = find_device(device().id);
    return std::pair{info.rounds_correctly, info.has_makers_driver};
  };
  EXPECT_EQ(described("NVIDIA CUDA", CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT), std::pair(true, true));
  EXPECT_EQ(described("Intel(R) OpenCL", CL_FP_ROUND_TO_NEAREST), std::pair(false, true));
  EXPECT_EQ(described("Portable Computing Language", CL_FP_FMA), std::pair(false, false));
  EXPECT_EQ(described("Another vendor", CL_FP_FMA), std::pair(false, false));
}

TEST_P(OpenclDriver, IsFoundOnTheBusByNvidiasQueries) {
  pretence().answers = nvidias_place(0x10, 0xcb, 0x1e);
  EXPECT_EQ(find_device(device().id).pci_address, "0010:cb:1e.0");

  const cl_device_pci_bus_info_khr khronos{1, 2, 3, 4};
  pretence().answers[CL_DEVICE_PCI_BUS_INFO_KHR] = bytes_of(khronos);
  pretence().answers[CL_DEVICE_EXTENSIONS] =
      text("cl_nv_device_attribute_query cl_khr_pci_bus_info");
  EXPECT_EQ(find_device(device().id).pci_address, "0001:02:03.4");
}

TEST_P(OpenclDriver, NamesTheComputeModeOnlyWhereThatKeepsItFromAContext) {
  if (!load_fake_system_nvml()) GTEST_SKIP() << "the real NVML is loaded";
  const auto failure = [](const char* mode, cl_uint bus) -> std::string {
    const EnvironmentGuard guard{"FAKE_NVML", mode};
    pretence() = {.answers = nvidias_place(0, bus, 0), .context = CL_INVALID_DEVICE};
    try {
      const Context opened{device().id};
    } catch (const DeviceError& error) {
      return error.what();
    }
    return "no failure";
  };
  const std::string plain = "OpenCL failed to create a context: CL_INVALID_DEVICE";
  EXPECT_THAT(failure("exclusive", 0x3b),
              testing::StartsWith(plain + "; " + device().id + " is in exclusive-process mode"));
  EXPECT_THAT(failure("prohibited", 0x3b), testing::HasSubstr("prohibits every context"));
  EXPECT_EQ(failure("default", 0x3b), plain);
  EXPECT_EQ(failure("exclusive", 0x3c), plain);  // No board of NVIDIA's is there.
  EXPECT_EQ(failure("no-driver", 0x3b), plain);
}

TEST_P(OpenclDriver, ThatIsUnknownNeverSeesOneTextTwiceWithCachingOff) {
  const auto repeats_text = [&](const std::string& platform, Caching caching) {
    pretence() = {.answers = {{CL_PLATFORM_NAME, text(platform)}}};
    for (int turn = 0; turn < 2; ++turn) {
      auto own = open({.caching = caching});
      EXPECT_THAT(run_pairs(own, {own, pairs_source()}), testing::Each(7));
    }
    return pretence().texts.at(0) == pretence().texts.back();
  };
  EXPECT_FALSE(repeats_text("Another vendor", Caching::none));
  EXPECT_TRUE(repeats_text("Another vendor", Caching::driver));
  EXPECT_TRUE(repeats_text("rusticl", Caching::none));
}

TEST_P(OpenclDriver, GetsVkfftsTablesInPlaceOfNativeCosinesUnlessItIsNvidias) {
  for (const auto& library : detail::fft_libraries("opencl")) {
    if (library.name == "vkfft" && library.version.empty()) GTEST_SKIP() << library.reason;
  }
  const auto has_native_cosines = [&](const std::string& platform) {
    // VkFFT itself goes by the vendor's number, which PoCL gives for NVIDIA's cards too.
    pretence() = {
        .answers = {{CL_PLATFORM_NAME, text(platform)}, {CL_DEVICE_VENDOR_ID, bytes_of(0x10DEU)}}};
    auto own = open({.caching = Caching::driver});
    const HartreeSolver<float> solver{
        own, {.cell = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, .mesh = {32, 1, 1}, .fft = "vkfft"}};
    return std::ranges::any_of(pretence().texts, [](const std::string& each) {
      return each.find("native_cos(") != std::string::npos;
    });
  };
  EXPECT_FALSE(has_native_cosines("Portable Computing Language"));
  EXPECT_TRUE(has_native_cosines("NVIDIA CUDA"));
}

TEST_P(OpenclDriver, BuildsABinaryWithItsFirstOptionsOrWithNone) {
  pretence().answers = {{CL_DEVICE_EXTENSIONS, text("cl_nv_compiler_options")}};
  auto own = open({.caching = Caching::memory});
  const auto& options = pretence().build_options;
  auto source = pairs_source();
  EXPECT_THAT(run_pairs(own, {own, Program{own, source}.binary()}), testing::Each(7));
  EXPECT_EQ(options.at(1), std::nullopt);

  source.defines = {{"CROSSKERN_MOST_REGISTERS", "80"}};
  const Program loaded{own, Program{own, source}.binary()};
  EXPECT_THAT(run_pairs(own, {own, loaded.binary()}), testing::Each(7));
  EXPECT_THAT(options.at(2), testing::Optional(testing::EndsWith(" -cl-nv-maxrregcount=80")));
  EXPECT_EQ(options.at(3), options.at(2));
  EXPECT_EQ(options.at(4), options.at(2));
}

TEST_P(OpenclDriver, OfAnIntelGpuGivesItsNarrowestSubGroupToKernelsThatAsk) {
  const auto bytes = [](const auto& value) {
    return std::string{reinterpret_cast<const char*>(&value), sizeof value};
  };
  const auto options = [&](cl_device_type type, const std::string& extension, bool asks) {
    auto own = open({.caching = Caching::memory});
    pretence().answers = {{CL_DEVICE_TYPE, bytes(type)},
                          {CL_DEVICE_EXTENSIONS, text(extension)},
                          {CL_DEVICE_SUB_GROUP_SIZES_INTEL, bytes(std::array{32UL, 16UL})}};
    auto source = pairs_source();
    if (asks) source.opencl += "\n#ifdef CROSSKERN_SUB_GROUP_SIZE\n#endif\n";
    const Program program{own, source};
    pretence().answers = {};
    return pretence().build_options.back().value_or("");
  };
  const std::string intels = "cl_intel_driver_diagnostics";
  const auto no_size = testing::Not(testing::HasSubstr("SUB_GROUP"));
  EXPECT_THAT(options(CL_DEVICE_TYPE_GPU, intels, true),
              testing::EndsWith(" -DCROSSKERN_SUB_GROUP_SIZE=16"));
  EXPECT_THAT(options(CL_DEVICE_TYPE_GPU, intels, false), no_size);
  EXPECT_THAT(options(CL_DEVICE_TYPE_CPU, intels, true), no_size);
  EXPECT_THAT(options(CL_DEVICE_TYPE_GPU, "cl_intel_required_subgroup_size", true), no_size);
}

TEST_P(OpenclDriver, WhoseAssemblerFailsGivesACompileError) {
  auto own = open({.caching = Caching::memory});
  pretence().build = CL_INVALID_BINARY;
  EXPECT_TRUE(throws<CompileError>([&] { Program{own, pairs_source()}; }, {"pairs"}));
}

TEST_P(OpenclDriver, IsShortOfMemoryUnderEachOfItsCodes) {
  auto own = open();
  pretence() = {.create = CL_OUT_OF_RESOURCES};
  EXPECT_TRUE(throws<OutOfMemory>([&] { Buffer<int>(own, 8); }, {"CL_OUT_OF_RESOURCES"}));
  for (const cl_int status : {CL_OUT_OF_RESOURCES, CL_MAP_FAILURE}) {
    pretence() = {.map = status};
    EXPECT_TRUE(throws<OutOfMemory>([&] { PinnedBuffer<int>(own, 8); })) << status;
  }
}

TEST_P(OpenclDriver, KeepsItsReasonForRefusingALaunchUnderEachClock) {
  for (const auto timing : {Timing::off, Timing::host, Timing::device}) {
    auto own = open({.timing = timing});
    const Program program{own, pairs_source()};
    EXPECT_TRUE(throws<Unsupported>([&] { run_pairs(own, program, 1); }, {"shape"}));
    EXPECT_THAT(run_pairs(own, program), testing::Each(7));
  }
}

TEST_P(OpenclDriver, RunsLargerGroupsThanItPromisesOnlyIfItIsNvidias) {
  const std::size_t promised = 16;
  const auto load = [&](Context& own, const std::string& platform) {
    pretence().answers = {
        {CL_PLATFORM_NAME, text(platform)},
        {CL_KERNEL_WORK_GROUP_SIZE, {reinterpret_cast<const char*>(&promised), sizeof promised}}};
    return Program{own, sample_source()}.kernel("accumulate");
  };
  auto other = open();
  auto own = open();
  EXPECT_EQ(load(other, "Another vendor").max_group_size(), promised);
  const auto kernel = load(own, "NVIDIA CUDA");
  EXPECT_EQ(kernel.max_group_size(), device().max_group_size);

  auto sum = to_device(own, ramp(100));
  const auto launch = [&] { accumulate(own.queue(), kernel, sum.view(), sum.view(), 1); };
  for (const cl_int status : {CL_OUT_OF_RESOURCES, CL_INVALID_WORK_GROUP_SIZE}) {
    pretence().launch = status;
    EXPECT_TRUE(throws<InputError>(launch, {"accumulate", "32 x 1 x 1", "16 items"})) << status;
  }
  pretence().launch = CL_SUCCESS;
  launch();
  EXPECT_EQ(to_host(own.queue(), sum), ramp(100, 0, 2));
}

CROSSKERN_TEST_ON(OpenclDriver, opencl_devices());

/// AMD's query has no domain.
class AmdAddress : public testing::Test {
 protected:
  static constexpr cl_uint amd = 0x1002;

  void SetUp() override {
    std::string topology(24, '\0');
    topology[0] = 1;        // It is on PCIe,
    topology[21] = '\xc3';  // on a bus that is negative as a signed byte.
    pretence() = {.answers = {{CL_DEVICE_EXTENSIONS, text("cl_amd_device_attribute_query")},
                              {CL_DEVICE_VENDOR_ID, bytes_of(amd)},
                              {0x4037, topology}}};
  }
  void TearDown() override { pretence() = {}; }

  void add_card(const std::string& address, const std::string& vendor) const {
    const auto folder = sysfs / "bus/pci/devices" / address;
    std::filesystem::create_directories(folder);
    write_file(folder / "vendor", vendor + '\n');
  }

  /// Every query is feigned, so it needs no device.
  [[nodiscard]] std::string address() const {
    return opencl::pci_address_of(cl::Device{}, sysfs.path());
  }

  TemporaryFolder sysfs;
};

TEST_F(AmdAddress, TakesTheDomainOfTheOnlyCardThatFits) {
  add_card("0000:c3:00.0", "0x10de");
  add_card("0000:c4:00.0", "0x1002");
  add_card("0002:c3:00.1", "0x1002");
  EXPECT_EQ(address(), "");
  add_card("0002:c3:00.0", "0x1002");
  EXPECT_EQ(address(), "0002:c3:00.0");
}

TEST_F(AmdAddress, IsUnknownWhereSeveralFitOrSysfsIsMissing) {
  EXPECT_EQ(address(), "");
  add_card("0000:c3:00.0", "0x1002");
  add_card("0001:c3:00.0", "0x1002");
  EXPECT_EQ(address(), "");
}

class OpenclArguments : public OpenclDriver {
 protected:
  using Indices = std::vector<cl_uint>;

  /// Adds `factor` to each value of `to`, and gives the arguments that were set for that.
  Indices add(Queue& on, BufferView<float> to, float factor) {
    pretence().arguments_set.clear();
    accumulate(on, kernel, to, ones.view(), factor);
    on.finish();
    return pretence().arguments_set;
  }
  Indices add(float factor) { return add(own.queue(), sum.view(), factor); }

  Context own = open({.pooling = false});
  Kernel kernel = Program{own, sample_source()}.kernel("accumulate");
  Buffer<float> ones = to_device(own, ramp(8, 1, 0));
  Buffer<float> sum = to_device(own, ramp(8));
};

TEST_P(OpenclArguments, AreSetOnlyWhenTheyChangeOnAnyQueue) {
  Queue second{own};
  auto other = to_device(own, ramp(8));
  EXPECT_EQ(add(1), (Indices{0, 1, 2, 3}));
  EXPECT_EQ(add(1), Indices{});
  EXPECT_EQ(add(10), Indices{2});
  EXPECT_EQ(add(second, other.view(), 100), (Indices{0, 2}));
  EXPECT_EQ(add(10), (Indices{0, 2}));
  EXPECT_EQ(to_host(own.queue(), sum), ramp(8, 22));
  EXPECT_EQ(to_host(own.queue(), other), ramp(8, 100));
}

TEST_P(OpenclArguments, AreSetAgainAfterARefusal) {
  add(1);
  pretence().refused_argument = 2;
  EXPECT_TRUE(throws<InputError>([&] { add(100); }, {"argument 3"}));
  pretence().refused_argument.reset();
  EXPECT_EQ(add(1), Indices{2});
  EXPECT_EQ(to_host(own.queue(), sum), ramp(8, 2));
}

TEST_P(OpenclArguments, AreSetAgainWhereAHandleMayNameANewBuffer) {
  add(1);
  const Buffer<float> unrelated{own, 8};
  EXPECT_THAT(add(1),
              testing::AllOf(testing::IsSupersetOf({0U, 1U}), testing::Not(testing::Contains(2U))));
  const auto borrowed = BufferView<float>::borrow(own, sum.native(), 8);
  EXPECT_THAT(add(own.queue(), borrowed, 1), testing::Contains(0U));
  // A driver's allocator is likely to give each of these the handle of the one before.
  for (int turn = 0; turn < 4; ++turn) {
    auto fresh = to_device(own, ramp(8));
    EXPECT_THAT(add(own.queue(), fresh.view(), 1), testing::Contains(0U));
    EXPECT_EQ(to_host(own.queue(), fresh), ramp(8, 1));
  }
}

CROSSKERN_TEST_ON(OpenclArguments, opencl_devices());

class Clfft : public DeviceTest {
 protected:
  void SetUp() override {
    for (const auto& library : detail::fft_libraries("opencl")) {
      if (library.name == "clfft" && library.version.empty()) GTEST_SKIP() << library.reason;
    }
  }
  void TearDown() override {
    std::locale::global(std::locale::classic());
    pretence() = {};
  }

  template <class Real>
  static void plan(const Mesh& mesh, Context& on = context()) {
    const HartreeSolver<Real> solver{
        on, {.cell = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, .mesh = mesh, .fft = "clfft"}};
  }
};

TEST_P(Clfft, RefusesALocaleThatGroupsDigits) {
  class Thousands final : public std::numpunct<char> {
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  std::locale::global({std::locale::classic(), new Thousands});
  EXPECT_TRUE(throws<Unsupported>([] { plan<float>({32, 32, 32}); }, {"clfft", "locale"}));
}

TEST_P(Clfft, RefusesARowPastItsLimitInDoublePrecision) {
  const Mesh mesh{std::size_t{5} << 20U, 1, 1};
  if (!device().has_double) GTEST_SKIP() << "the device has no doubles";
  EXPECT_TRUE(throws<Unsupported>([&] { plan<double>(mesh); }, {"clfft", "2^22"}));
}

TEST_P(Clfft, RefusesADeviceWithSmallGroups) {
  const std::size_t most = 128;
  pretence().answers[CL_DEVICE_MAX_WORK_GROUP_SIZE] = {reinterpret_cast<const char*>(&most),
                                                       sizeof most};
  Context small{device().id};
  EXPECT_TRUE(throws<Unsupported>([&] { plan<float>({1, 9, 4}, small); }, {"clfft", "256", "128"}));
}

TEST_P(Clfft, SaysThatTheDriverRejectsItsKernels) {
  if (device().max_group_size < 256) GTEST_SKIP() << "clFFT refuses the device before it compiles";
  auto own = open({.caching = Caching::driver});
  pretence() = {.build = CL_BUILD_PROGRAM_FAILURE, .built_word = "fft_fwd"};
  EXPECT_TRUE(throws<Unsupported>([&] { plan<float>({6, 1, 1}, own); }, {"clfft", "rejects"}));
}

CROSSKERN_TEST_ON(Clfft, opencl_devices());

}  // namespace
}  // namespace crosskern::test
