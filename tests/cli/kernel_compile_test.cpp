// What `crosskern kernel` finds out about CUDA's sources with no GPU.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/cli/kernel_command.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class CudaWithNoGpu : public testing::Test {
 protected:
  void SetUp() override {
    const auto modules = executable_folder() / "../lib/crosskern";
    if (!exists(modules / "crosskern-cuda13-compiler.so") &&
        !exists(modules / "crosskern-cuda12-compiler.so")) {
      GTEST_SKIP() << "this build has no CUDA toolkit";
    }
  }

  static Outcome compile(Words more) {
    more.insert(more.begin(), {"kernel", "--compile-only", "--json", "--device", "cuda"});
    return run_crosskern(more);
  }

  /// For a kernel that takes one buffer.
  std::string spec_of(const std::string& source, const std::string& more = "kernel = 'k'") {
    write_file(folder / "my file.cu", source);
    write_file(folder / "k.toml", more + R"(
        cuda.source = "my file.cu"
        launch = {items = 1, group = 1}
        argument = [{name = "y", type = "float", role = "out", length = 1, expect = 1}])");
    return folder / "k.toml";
  }

  TemporaryFolder folder;
};

TEST_F(CudaWithNoGpu, CompilesTheExamplesAndTheToolkitsHeaders) {
  Words specs;
  for (const auto* const name :
       {"saxpy/saxpy", "reduction/reduction", "float_in_int/mixing", "stencil/heat", "scan/scan"}) {
    specs.push_back(example(fmt::format("{}.toml", name)));
  }
  for (const auto* const name :
       {"fp16-header", "standard-headers", "template", "toolkit-headers"}) {
    specs.push_back(fmt::format("{}/right/cuda-{}/k.toml", CROSSKERN_SPECS, name));
  }
  const auto outcome = compile(specs);
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_EQ(column(outcome, "compiler", "compiled"), Words(specs.size(), "NVRTC"));
  EXPECT_THAT(column(compile({example("host_code/filter.toml")}), "compiler", "compiled"),
              ElementsAre("nvcc"));
}

TEST_F(CudaWithNoGpu, CompilesEachSettingForTheArchitectureAndDumpsIt) {
  const auto outcome =
      compile({example("matmul/matmul.toml"), "--arch", "sm_80", "--dump", folder / "dump"});
  EXPECT_THAT(column(outcome, "setting", "compiled"), ElementsAre("TILE=8", "TILE=16", "TILE=32"));
  const auto resources = outcome.json().at("compiled").at(1).at("kernels").at(0).at("resources");
  EXPECT_EQ(resources.at("local_bytes"), sizeof(float) * 2 * 16 * 16);
  EXPECT_EQ(resources.at("spill_bytes"), 0);
  const auto start = (folder / "dump/matmul.toml/cuda_sm_80/matmul_TILE=16").string();
  EXPECT_THAT(read_file(start + ".ptx"), HasSubstr(".target sm_80"));
  EXPECT_THAT(read_file(start + ".log"),
              HasSubstr(fmt::format("Used {} registers", resources.at("registers").get<int>())));
  EXPECT_THAT(read_file(start + ".cubin"), testing::StartsWith("\177ELF"));
  EXPECT_THAT(read_file(start + ".sass"), testing::AnyOf(HasSubstr("FFMA"), HasSubstr("nvdisasm")));
}

TEST_F(CudaWithNoGpu, RefusesAnArchitectureThatTheToolkitDoesNotKnow) {
  for (const auto& [architecture, cause] : {std::pair{"hopper", "sm_90"},
                                            {"sm_99", "know sm_99"},
                                            {"sm_900", "know sm_900"},
                                            {"sm_20", "2.0"}}) {
    expect_failure(run_crosskern({"kernel", example("matmul/matmul.toml"), "--compile-only",
                                  "--arch", architecture}),
                   2, {"--arch", cause});
  }
}

TEST_F(CudaWithNoGpu, FailsForEachKindOfFault) {
  const auto outcome = compile({spec_of(R"(
      #if CASE == 0
      nonsense here;
      #elif CASE == 1
      __global__ void other(float* y) {}
      #elif CASE == 2
      __global__ void k(float* y, int n) {}
      #else
      __global__ void k(float* y) { __shared__ volatile float t[CASE]; t[int(*y)] = 1; *y = t[0]; }
      #endif)",
                                        "kernel = 'k'\ndefines.CASE = [0, 1, 2, 3, 1000000]")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(column(outcome, "status", "compiled"),
              ElementsAre("error", "error", "error", "ok", "unsupported"));
  EXPECT_THAT(column(outcome, "reason", "compiled"),
              ElementsAre(HasSubstr((folder / "my file.cu(3)").string()), HasSubstr("it has other"),
                          HasSubstr("takes 2 arguments"), "", HasSubstr("local memory")));
}

TEST_F(CudaWithNoGpu, TakesAnOldProgramAndFindsAnInstanceByAnySpelling) {
  const auto* const source = R"(
      #include <iostream>
      typedef float real;
      namespace solver { template <class T, unsigned N = 2> static __global__ void k(T* y) { *y = N; } }
      int main() { cudaDeviceProp card; std::cout << card.clockRate << TEXT; cudaThreadSynchronize(); })";
  const auto spec = spec_of(source, "kernel = 'solver::k<real>'\ndefines.TEXT = '\"a, $(b) `c`\"'");
  const auto outcome = compile({spec});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_GT(outcome.json().at("compiled").at(0).at("kernels").at(0).at("resources").at("registers"),
            0);
  EXPECT_THAT(column(compile({spec_of(source, "kernel = 'k'\ncuda.flags = '-G;true'")}), "reason",
                     "compiled"),
              Each(HasSubstr("to a shell")));
  EXPECT_THAT(column(compile({spec_of(source, "kernel = 'k'\ncuda.compiler = 'nvrtc'")}), "reason",
                     "compiled"),
              Each(HasSubstr("iostream")));
}

TEST_F(CudaWithNoGpu, WantsAConstantsWholeNameAndRoomForEachOfItsLengths) {
  write_file(folder / "c.cu",
             "namespace filter { static __constant__ float taps[16]; }\n"
             "__global__ void k(float* y) { *y = filter::taps[int(*y)]; }");
  const auto reasons = [&](const std::string& symbol, const std::string& sizes) {
    write_file(folder / "c.toml", R"(cuda = "c.cu"
        kernel = "k"
        arguments = "y"
        launch = {items = 1, group = 1}
        argument = [{name = "y", type = "float", role = "inout", values = [0]},
                    {name = "t", type = "float", role = "constant", length = "n", values = 1, symbol = ")" +
                                      symbol + "\"}]\nsizes.n = " + sizes);
    return column(compile({folder / "c.toml"}), "reason", "compiled");
  };
  EXPECT_THAT(reasons("filter::taps", "[8, 16]"), ElementsAre(""));
  EXPECT_THAT(reasons("filter::taps", "[8, 64]"), ElementsAre(HasSubstr("variable holds 64")));
  EXPECT_THAT(reasons("taps", "8"), ElementsAre(HasSubstr("the symbol 'filter::taps'")));
}

TEST_F(CudaWithNoGpu, SaysWhatAKernelNeedsAndDoesNotGet) {
  const auto outcome = compile({spec_of(R"(
      __constant__ float table[2], unused[2], filled[2] = {1, 2};
      extern __shared__ float room[];
      #if CASE == 0
      __global__ void k(float* y) { *y = filled[int(*y)]; }
      #elif CASE == 1
      __global__ void k(float* y) { *y = table[1]; }
      #elif CASE == 2
      __global__ void k(float* y) { *y = room[1]; }
      #elif CASE == 3
      __global__ void k(const unsigned long long* __restrict__ y) {}
      #elif CASE == 4
      __global__ void k(float** y) {}
      #else
      texture<float, 2> picture;
      __global__ void k(float* y) { *y = tex2D(picture, 0, 0); }
      #endif)",
                                        "kernel = 'k'\ndefines.CASE = [0, 1, 2, 3, 4, 5]")});
  EXPECT_THAT(
      column(outcome, "reason", "compiled"),
      ElementsAre("", HasSubstr("reads 'table'"), HasSubstr("extern __shared__"),
                  HasSubstr("is ulong*; if that is meant"),
                  HasSubstr("float**, which a spec cannot give"), HasSubstr("several dimensions")));
}

TEST_F(CudaWithNoGpu, IsCompiledInAnOrdinaryRunWhichSaysSo) {
  const auto devices = compiling_devices();
  if (std::ranges::count(devices, Dialect::opencl, &DeviceInfo::dialect) == 0)
    GTEST_SKIP() << "there is no OpenCL device";
  write_file(folder / "k.cl", "kernel void k(global float* y) { *y = 1; }");
  const auto run = [&](const std::string& source) {
    return run_crosskern_after("export CUDA_VISIBLE_DEVICES=",
                               {"kernel", spec_of(source, "kernel = 'k'\nopencl = 'k.cl'"),
                                "--scenario", "resident", "--seconds", "0", "--json"});
  };
  const auto right = run("__global__ void k(float* y) { *y = 1; }");
  if (right.err.find("no device for it") != std::string::npos)
    GTEST_SKIP() << "OpenCL has only the hidden GPU";
  EXPECT_EQ(right.status, 0);
  EXPECT_THAT(right.json().at("findings").at(0).get<std::string>(),
              AllOf(testing::StartsWith("Not run: "), HasSubstr("compiles")));
  const auto wrong = run("nonsense here;");
  EXPECT_EQ(wrong.status, 2);
  EXPECT_THAT(column(wrong, "status"), Each("ok"));
  EXPECT_THAT(wrong.json().at("findings").at(0).get<std::string>(),
              AllOf(testing::StartsWith("Failed: "), HasSubstr("my file.cu")));
  EXPECT_THAT(wrong.err, HasSubstr("my file.cu(1)"));
}

}  // namespace
}  // namespace crosskern::test
