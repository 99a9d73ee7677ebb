// Every variant of every kernel compiles, with no GPU.
#include <gmock/gmock.h>

#include <algorithm>
#include <ostream>
#include <set>
#include <sstream>

#include "runtime/cache_sweep.hpp"
#include "runtime/kernel_text.hpp"
#include "runtime/prelude.hpp"
#include "tests/kernels/described_gpus.hpp"
#include "workloads/hartree/fused/program.hpp"
#include "workloads/kernels.hpp"
#include "workloads/turbulence/strips.hpp"

#ifdef CROSSKERN_HAS_NVRTC
#include "backends/cuda/compiler.hpp"
#endif

namespace crosskern::kernels {

// NOLINTNEXTLINE(misc-use-anonymous-namespace): GoogleTest looks for it beside Variant
static void PrintTo(const Variant& variant, std::ostream* out) {
  std::string defines{variant.define};
  std::replace(defines.begin(), defines.end(), '+', '_');
  *out << variant.name << '_' << defines;
}

namespace {

class Variants : public testing::TestWithParam<Variant> {};

TEST_P(Variants, CompileUnderNvrtcForEachMathSetting) {
#ifdef CROSSKERN_HAS_NVRTC
  const auto text = detail::kernel_text(source(GetParam(), Dialect::cuda, 256), Dialect::cuda);
  for (const auto& [architecture, math] :
       {std::pair{90, Math::matched}, {80, Math::strict}, {75, Math::fast}}) {
    const auto compiled = cuda::compile({"variant", text, {}, math, true}, architecture);
    EXPECT_FALSE(compiled.image.empty());
    EXPECT_THAT(compiled.signatures,
                testing::Contains(testing::Key(testing::StartsWith(std::string{GetParam().name}))));
  }
#else
  GTEST_SKIP() << "this build has no CUDA toolkit";
#endif
}

TEST_P(Variants, HoldTheirHeadersSoThatTheCacheKeyCoversThem) {
  const auto no_include = testing::Not(testing::HasSubstr("#include"));
  EXPECT_THAT(source(GetParam(), Dialect::cuda, 256).cuda, no_include);
  EXPECT_THAT(source(GetParam(), Dialect::opencl, 256).opencl, no_include);
}

INSTANTIATE_TEST_SUITE_P(, Variants, testing::ValuesIn(variants()),
                         testing::PrintToStringParamName());

TEST(Prelude, DefinesOnlyTheDocumentedWords) {
  const std::set<std::string> documented{"KERNEL",    "FUNCTION",   "GLOBAL",   "IN_LOCAL",
                                         "LOCAL",     "RESTRICT",   "BARRIER",  "ATOMIC_ADD",
                                         "LOCAL_ID",  "LOCAL_SIZE", "GROUP_ID", "GROUP_COUNT",
                                         "GLOBAL_ID", "GLOBAL_SIZE"};
  for (const auto dialect : {Dialect::cuda, Dialect::opencl}) {
    std::set<std::string> macros;
    std::istringstream words{std::string{detail::prelude(dialect)}};
    for (std::string word; words >> word;) {
      if (word == "#define" && words >> word && !word.starts_with("CROSSKERN_")) {
        macros.insert(word.substr(0, word.find('(')));
      }
    }
    EXPECT_EQ(macros, documented);
  }
  EXPECT_EQ(detail::prelude(Dialect::host), "");
}

TEST(StripKernel, CompilesUnderNvrtcWithBulkAndWithPlainCopies) {
#ifdef CROSSKERN_HAS_NVRTC
  using namespace cpu_kernels;
  turbulence::ChainPlan plan{};
  plan.stages = STAGE_STRAIN | STAGE_BRUVAIS | STAGE_HORIZONTAL | STAGE_TKEMY | STAGE_TRACER;
  plan.writes = 1 << slot_tendency | 1 << slot_vertical_momentum | 1 << slot_horizontal_tracer;
  plan.nz = plan.nx = 45;
  for (const int architecture : {90, 75}) {
    const auto gpu = test::described_gpu("sm_" + std::to_string(architecture)).device;
    auto defines = turbulence::plan_strips(gpu, plan, {.has_raised_ground = true})
                       .value_or(turbulence::StripPlan{})
                       .defines;
    defines.insert_or_assign("OPTION_1", std::string{"1"});
    const auto text = detail::kernel_text(specialised("strips", gpu.dialect, defines), gpu.dialect);
    const auto compiled = cuda::compile({"strips", text, {}, Math::matched, true}, architecture);
    EXPECT_EQ(compiled.signatures.count("strips"), 1U);
  }
#else
  GTEST_SKIP() << "this build has no CUDA toolkit";
#endif
}

TEST(CacheSweepKernel, CompilesUnderNvrtc) {
#ifdef CROSSKERN_HAS_NVRTC
  const auto text = detail::kernel_text(CacheSweep::source(), Dialect::cuda);
  EXPECT_EQ(cuda::compile({"sweep", text, {}, Math::matched, true}, 90).signatures.count("sweep"),
            1U);
#else
  GTEST_SKIP() << "this build has no CUDA toolkit";
#endif
}

TEST(FusedKernels, CompileUnderNvrtcInEachForm) {
#ifdef CROSSKERN_HAS_NVRTC
  const auto h100 = test::described_gpu("sm_90").device;
  using enum hartree::Pass;
  struct Form {
    seam::Extras extras{};
    Math math = Math::matched;
    bool any_physics = false;
    bool is_isolated = false;
  };
  const auto compile = [&](const seam::FftShape& box, const std::vector<hartree::Pass>& passes,
                           const Form& form) {
    auto shape = box;
    for (auto& length : shape.mesh) length *= form.is_isolated ? 2 : 1;
    const auto plan = hartree::plan_fused(h100, shape, box, {.extras = form.extras})
                          .value_or(hartree::FusedPlan{});
    for (const auto pass : passes) {
      const auto text = detail::kernel_text(
          hartree::fused_source(plan, pass, Dialect::cuda, form.any_physics), Dialect::cuda);
      // The oldest architecture for which the plan takes PTX, or clusters.
      const int architecture = form.extras.cluster > 1 ? 90 : 75;
      EXPECT_EQ(cuda::compile({"fused", text, {}, form.math, true}, architecture).signatures.size(),
                2U);
    }
  };
  const auto hopper = test::described_gpu("sm_90").extras;
  compile({{512, 300, 630}, Layout::padded, false}, {chained, lines}, {});
  compile({{1, 2401, 12}, Layout::dense, true}, {rows, columns, lines}, {.math = Math::strict});
  compile({{17, 4, 3000}, Layout::dense, true}, {lines}, {.math = Math::fast, .any_physics = true});
  compile({{256, 256, 256}, Layout::dense, true}, {whole}, {.extras = hopper});
  compile({{60, 50, 40}, Layout::dense, false}, {whole, lines},
          {.extras = hopper, .is_isolated = true});
#else
  GTEST_SKIP() << "this build has no CUDA toolkit";
#endif
}

}  // namespace
}  // namespace crosskern::kernels
