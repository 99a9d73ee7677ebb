// A spec's sources, on their way to the compilers.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "bench/kernel/sources.hpp"
#include "runtime/kernel_text.hpp"
#include "tests/kernel_spec/spec_file.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

#ifdef CROSSKERN_HAS_NVRTC
#include "backends/cuda/compiler.hpp"
#endif

namespace crosskern::user {
namespace {

using test::throws;

TEST_F(SpecFile, WithSourcesPastALimitIsRefused) {
  const auto refuses = [&](const std::string& main, const std::string& words) {
    test::write_file(folder / "k.cl", main);
    return throws<InputError>([&] { read_sources(read()); }, {words});
  };
  for (int level = 0; level < 201; ++level) {
    test::write_file(folder / fmt::format("{}.h", level),
                     fmt::format("#include \"{0}.h\"\n#include \"{0}.h\"\n", level + 1));
  }
  EXPECT_TRUE(refuses("#include \"0.h\"", "200 levels"));
  EXPECT_TRUE(refuses("#include \"170.h\"", "20000 includes"));
  EXPECT_TRUE(refuses(std::string((16U << 20U) + 1, ' '), "16 MiB"));
  EXPECT_TRUE(refuses("", "k.cl: is empty"));
}

TEST_F(SpecFile, CountsAFileThatAMacroNamesAmongItsInputs) {
  test::write_file(folder / "k.cl",
                   "#define HEADER \"my file.h\" // A \"note\"\n#include HEADER\n");
  EXPECT_THAT(read_sources(read()).files, testing::Contains("my file.h"));
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest adds a parameter to a fixture this way
class Includes : public SpecFile, public testing::WithParamInterface<DeviceInfo> {
 protected:
  /// The number that the kernel writes, and whether it had to be compiled.
  std::pair<int, std::size_t> run(const std::string& main) {
    test::write_file(folder / "main.ck", main + "\nKERNEL k(GLOBAL int* out) { *out = VALUE; }\n");
    Context context{GetParam().id};
    const Program program{context, read_sources(read("opencl = \"k.cl\"",
                                                     "portable = \"main.ck\"\ninclude = \"lib\""))
                                       .source};
    const Buffer<int> out{context, 1};
    std::array<int, 1> value{};
    context.queue().launch(program.kernel("k"), {}, out);
    context.queue().download(out, value);
    return {value[0], context.counters().compiles};
  }

  void SetUp() override { std::filesystem::create_directory(folder / "lib"); }
  test::TemporaryCache cache;
};

TEST_P(Includes, AreFoundAndAnEditCompilesAgain) {
  test::write_file(folder / "a.h",
                   "\xEF\xBB\xBF#pragma once\r\n#include <b.h>\r\nenum { A = B + 1 };\r\n");
  test::write_file(folder / "lib/b.h",
                   "#ifndef B\n#define B 10\n#include \"../a.h\"\n#include \"empty.h\"\n#endif");
  test::write_file(folder / "lib/empty.h", "");
  const std::string main =
      "#if 0\n#include \"a.h\"\n#include \"absent.h\"\n#endif\n/*\n#include \"a.h\"\n*/\n"
      " # include \"a.h\" /* and\n again */\n#include \"a.h\"\n#define VALUE A";
  EXPECT_EQ(run(main), std::pair(11, 1UL));
  EXPECT_EQ(run(main), std::pair(11, 0UL));
  test::write_file(folder / "lib/b.h", "#define B 20");
  EXPECT_EQ(run(main), std::pair(21, 1UL));
}

TEST_P(Includes, InAFolderOfThatNameAreCachedAndNamedInErrors) {
  std::filesystem::create_directory(folder / "include");
  test::write_file(folder / "include/a.h", "#define VALUE 3 // Do not include it twice\n");
  EXPECT_EQ(run("#include \"include/a.h\""), std::pair(3, 1UL));
  EXPECT_EQ(run("#include \"include/a.h\""), std::pair(3, 0UL));
  test::write_file(folder / "include/a.h", "nonsense here;\n");
  EXPECT_TRUE(throws<CompileError>([&] { run("#include \"include/a.h\""); }, {"/include/a.h"}));
}

TEST_P(Includes, ThatIncludeEachOtherAreCopiedOnce) {
  const std::array<std::string, 4> guards{
      "// A header\n#ifndef H{0}\n#define H{0}\n{1}#endif /* H{0} */\n",
      "#if !defined(H{0})\n#define H{0} 1\n#pragma once\n{1}#endif\n", "#pragma once\n{1}",
      "#ifdef _MSC_VER\n#pragma once\n#endif\n{1}"};
  std::string earlier;
  for (std::size_t at = 0; at < 40; ++at) {
    const auto body = fmt::format("{}enum {{ V{} = {} }};\n", earlier, at, at);
    test::write_file(folder / fmt::format("{}.h", at),
                     fmt::format(fmt::runtime(guards.at(at % 4)), at, body));
    earlier.insert(0, fmt::format("#include \"{}.h\"\n", at));
  }
  EXPECT_EQ(run(earlier + "#define VALUE (V39 + V2)").first, 41);
}

TEST_P(Includes, AreCopiedAgainWhereTheirGuardMayBeOpen) {
  test::write_file(folder / "a.h", "#ifndef A\n#define A\nenum { NAME = 1 };\n#endif\n");
  test::write_file(folder / "b.h", "#ifndef B\n#define B\n#endif\nenum { NAME = 2 };\n");
  EXPECT_EQ(run(R"(#define NAME first
      #if 0
      #include "a.h"
      #else
      #include "a.h"
      #endif
      #undef NAME
      #define NAME second
      #include "a.h"
      #undef A
      /* A comment
      */ #include "a.h"
      #undef NAME
      #define NAME third
      #include "b.h"
      #undef NAME
      #define NAME fourth
      #include "b.h"
      #define VALUE (first + second + third + fourth))")
                .first,
            6);
}

TEST_P(Includes, LeaveErrorsAtTheUsersFileAndLine) {
  test::write_file(folder / "good.h", "#define VALUE 1\n\n\n");
  test::write_file(folder / "lib/bad one.h", "\n#include \"../good.h\"\nnonsense here;\n");
  EXPECT_TRUE(throws<CompileError>([&] { run("#include \"bad one.h\""); }, {"bad one.h", "3"}));
  EXPECT_TRUE(throws<CompileError>([&] { run("\n#include <absent.h>"); }, {"absent.h is in none"}));
  try {
    run("#if 0\n#include \"good.h\"\n#endif\n#include \"good.h\"\n#if 0\n#include "
        "\"good.h\"\n#endif\nnonsense here;");
    FAIL();
  } catch (const CompileError& error) {
    EXPECT_THAT(error.what(), testing::ContainsRegex("main\\.ck[:(]8[:)]"));
  }
}

CROSSKERN_TEST_ON(Includes, test::compiling_devices());

TEST_F(SpecFile, ExamplesAndUsualHeadersCompileUnderNvrtc) {
#ifdef CROSSKERN_HAS_NVRTC
  const auto compiled = [](const Spec& spec) {
    auto source = read_sources(spec).source;
    source.defines = settings_of(spec).at(0).defines;
    return cuda::compile(
               {"user", detail::kernel_text(source, Dialect::cuda), {}, Math::matched, true}, 90)
        .signatures;
  };
  for (const char* example :
       {"saxpy/saxpy", "reduction/reduction", "matmul/matmul", "float_in_int/mixing"}) {
    const auto spec = read_spec((test::data_folder() / "kernels" / example).concat(".toml"));
    EXPECT_EQ(compiled(spec).at(spec.kernel).size(), spec.arguments.size());
  }
  test::write_file(
      folder / "constants.ck",
      "KERNEL k(GLOBAL float* y) { y[0] = INFINITY + NAN + M_PI + FLT_MAX + INT_MIN; }\n");
  EXPECT_EQ(cuda::compile({"user",
                           read_sources({.path = folder / "a.toml",
                                         .text = "",
                                         .overrides = {},
                                         .kernel = "k",
                                         .portable = folder / "constants.ck"})
                               .source.cuda,
                           {},
                           Math::matched,
                           true},
                          90)
                .signatures.count("k"),
            1);
  test::write_file(
      folder / "k.cu",
      "#include <cuda_runtime.h>\n#include <cstdint>\n#include <stdint.h>\n#include <math.h>\n"
      "#include <cmath>\n#include <cstddef>\n"
      "__global__ void k(const std::int32_t* x, uint64_t* y) {\n"
      "  const std::size_t at = uintptr_t(x) % 2;\n"
      "  y[at] = std::fmin(sqrtf(*x), *x ? INFINITY : NAN) * std::sin(M_PI / *x) + sqrt(2.f); }");
  EXPECT_EQ(compiled(read("opencl = \"k.cl\"", "cuda = \"k.cu\"")).count("_Z1kPKiPm"), 1U);
  std::filesystem::create_directory(folder / "include");
  test::write_file(folder / "include/k.cu", "\n#include <absent.h>\n");
  EXPECT_TRUE(
      throws<CompileError>([&] { compiled(read("opencl = \"k.cl\"", "cuda = \"include/k.cu\"")); },
                           {"/include/k.cu(2)", "absent.h is in none"}));
#else
  GTEST_SKIP() << "this build has no CUDA toolkit";
#endif
}

TEST(KernelName, FindsTheOneCppFunctionOfThatName) {
  const auto nothing = +[](const WorkGroup&) {};
  Context cpu{"cpu"};
  const Program program{
      cpu, {.host = {{"_Z1kPf", nothing}, {"_Z2kkPf", nothing}, {"_Z2kkPd", nothing}}}};
  EXPECT_GT(program.kernel("k").max_group_size(), 0U);
  EXPECT_TRUE(throws<InputError>([&] { return program.kernel("kk"); }, {"_Z2kkPd"}));
}

}  // namespace
}  // namespace crosskern::user
