// Against what the original routines wrote; see data/README.md.

#include "formats/npy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/workloads/mxdefm_harness.hpp"

namespace crosskern::test {
namespace {

constexpr float unwritten = -9999;
constexpr std::array case_names{"mxdefm_idiffk1", "mxdefm_idiffk2", "mxdefm_idiffk2_lpw",
                                "mxdefm_idiffk3", "mxdefm_idiffk7", "mxdefm_tracer"};

struct BramsCase {
  explicit BramsCase(const std::string& name) {
    const auto folder = data_folder() / "brams" / name;
    problem = formats::read_turbulence_case(folder);
    std::vector<std::string> outputs{problem.tracer ? "k_tracer" : "km_h", "km_v", "kh_v", "ri"};
    outputs.resize(output_count(problem));
    for (const auto& output : outputs) {
      expected.push_back(formats::read_npy<float>(folder / ("out_" + output + ".npy"),
                                                  {problem.ny, problem.nx, problem.nz}));
    }
  }

  [[nodiscard]] testing::AssertionResult matches(const Fields& actual) const {
    return close(actual, expected, 1e-6, unwritten);
  }

  TurbulenceCase problem;
  Fields expected;
};

void check_cases(Context& context) {
  for (const auto* name : case_names) {
    const BramsCase brams{name};
    auto routine = make_routine(context, brams.problem);
    for (const auto place : {Place::host, Place::device}) {
      MixingArrays arrays{context, brams.problem, Arrangement::all(place)};
      routine.run(arrays.fields());
      EXPECT_TRUE(brams.matches(arrays.outputs())) << name;
    }
  }
}

using MxdefmBrams = DeviceTest;

TEST_P(MxdefmBrams, AllCasesAgree) { check_cases(context()); }

TEST_P(MxdefmBrams, AllCasesAgreeInTheOtherMathModes) {
  for (const auto math : {Math::strict, Math::fast}) {
    auto own = open({.math = math});
    SCOPED_TRACE(own.compiler_flags());
    check_cases(own);
  }
}

CROSSKERN_TEST_ON(MxdefmBrams, devices());

TEST(MxdefmReference, AgreesWithBrams) {
  for (const auto* name : case_names) {
    const BramsCase brams{name};
    const Fields blank(brams.expected.size(), std::vector<float>(brams.problem.density.size()));
    EXPECT_TRUE(brams.matches(reference_mixing(brams.problem, blank))) << name;
  }
}

}  // namespace
}  // namespace crosskern::test
