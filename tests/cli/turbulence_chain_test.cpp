// `turbulence` on lists of routines, and `--check` on them.
#include <gmock/gmock.h>

#include <map>

#include "tests/cli/process.hpp"
#include "tests/formats/samples.hpp"
#include "tests/support/environment.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

constexpr std::size_t middle = CaseCopy::cell(5, 5, 5);

std::vector<double> values_of(const fs::path& file) {
  return unpacked<float>(read_file(file).substr(npy_header_bytes));
}

class TurbulenceList : public testing::Test {
 protected:
  [[nodiscard]] int run(const fs::path& input, bool check = true) const {
    std::vector<std::string> words{"turbulence",  input,      "--output",
                                   output.path(), "--device", "cpu"};
    if (check) words.emplace_back("--check");
    const auto outcome = run_crosskern(words);
    EXPECT_LE(outcome.status, 1) << outcome.err;
    return outcome.status;
  }

  [[nodiscard]] std::vector<double> result(const std::string& name) const {
    return values_of(output / ("out_" + name + ".npy"));
  }

  void expect_these_from_now_on(const CaseCopy& copy) const {
    fs::copy(output.path(), copy.path(),
             fs::copy_options::overwrite_existing | fs::copy_options::recursive);
  }

  /// The status with one expected cell so far from what is computed.
  [[nodiscard]] int run_off_by(const CaseCopy& copy, const std::string& name, double offset) const {
    copy.set("out_" + name + ".npy", middle, result(name)[middle] + offset);
    const int status = run(copy.path());
    copy.set("out_" + name + ".npy", middle, result(name)[middle]);
    return status;
  }

  const TemporaryFolder output;
};

TEST_F(TurbulenceList, SeparateRoutinesFeedEachOther) {
  const CaseCopy copy{"chain_idiffk1"};
  copy.set_key("routines", R"(["bruvais", "strain"])");
  EXPECT_EQ(run(copy.path()), 0);
  EXPECT_THAT(names_in(output.path()), ElementsAre("out_def_h.npy", "out_def_v.npy", "out_n2.npy"));

  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm", "tkemy"])");
  copy.set_key("idiffk", "7");
  EXPECT_EQ(run(copy.path()), 0);
  EXPECT_EQ(names_in(output.path()).size(), 8U);
}

TEST_F(TurbulenceList, WhatNoRoutineGivesComesFromTheCase) {
  for (const auto& [name, list] : {std::pair{"chain_idiffk1", R"(["bruvais", "tkemy"])"},
                                   std::pair{"chain_idiffk2", R"(["bruvais", "mxdefm"])"}}) {
    const CaseCopy copy{name};
    copy.set_key("routines", list);
    fs::remove(copy.path() / "in_u.npy");
    fs::rename(copy.path() / "out_def_h.npy", copy.path() / "in_def_h.npy");
    fs::rename(copy.path() / "out_def_v.npy", copy.path() / "in_def_v.npy");
    EXPECT_EQ(run(copy.path()), 0) << name;
  }
}

TEST_F(TurbulenceList, OptionsFourToSixTakeTheFullStrain) {
  const CaseCopy copy{"strain_idiffk3"};
  copy.set_key("idiffk", "5");
  EXPECT_EQ(run(copy.path()), 0);
}

TEST_F(TurbulenceList, KlbndFillsTheCoefficientsOfAStepAndOfSeparateRoutinesAlike) {
  const CaseCopy copy{"chain_idiffk1"};
  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm", "tkemy", "klbnd"], "ibcon": 15)");
  ASSERT_EQ(run(copy.path(), false), 0);
  for (const auto* name : {"km_h", "km_v", "kh_v"}) EXPECT_GE(std::ranges::min(result(name)), 0);
  EXPECT_EQ(result("ke_v").front(), -9999);

  expect_these_from_now_on(copy);
  copy.set_key("idiffk", "7");
  EXPECT_EQ(run(copy.path()), 0);
}

TEST_F(TurbulenceList, TheTracerGetsItsFloorWhereStrainGivesNothing) {
  const CaseCopy copy{"chain_idiffk2"};
  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm", "mxdefm_tracer"], "advmnt": 0)");
  ASSERT_EQ(run(copy.path(), false), 0);
  const auto tracer = result("k_tracer");
  const auto density = values_of(copy.path() / "in_dn0.npy");
  const auto spacing = values_of(copy.path() / "in_dxt.npy");
  const double floor = density[5] * 0.0075 * std::pow(spacing[0], -2 * 0.666667);
  EXPECT_NEAR(tracer[5], floor, 1e-5 * floor);
  const auto last = CaseCopy::cell(9, 11, 17);
  const double mixing =
      density[last] * std::pow(0.32 / spacing[last / 19], 2) * std::sqrt(result("def_h")[last]);
  EXPECT_NEAR(tracer[last], mixing, 1e-5 * mixing);
}

TEST_F(TurbulenceList, KlbndLeavesTheFillAsItIs) {
  const CaseCopy copy{"chain_idiffk1"};
  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm", "tkemy", "klbnd"], "ibcon": 0)");
  for (const auto* option : {"1", "7"}) {
    copy.set_key("idiffk", option);
    ASSERT_EQ(run(copy.path(), false), 0);
    for (const auto* name : {"km_h", "km_v", "kh_v"}) {
      EXPECT_EQ(std::ranges::count(result(name), -9999), (13 * 11 - 11 * 9) * 19) << name;
    }
  }

  const CaseCopy alone{"klbnd"};
  alone.set_key("ibcon", "0");
  fs::copy(data_folder() / "brams/chain_idiffk1/out_km_h.npy", alone.path() / "in_k.npy",
           fs::copy_options::overwrite_existing);
  fs::copy(copy.path() / "in_lpw.npy", alone.path(), fs::copy_options::overwrite_existing);
  ASSERT_EQ(run(alone.path(), false), 0);
  EXPECT_EQ(std::ranges::count(result("k"), -9999), (13 * 11 - 11 * 9) * 19);
  expect_these_from_now_on(alone);
  EXPECT_EQ(run(alone.path()), 0);
}

TEST_F(TurbulenceList, CheckJudgesEveryOutputOfAllRoutinesTogether) {
  const CaseCopy copy{"chain_idiffk1"};
  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm", "mxdefm_tracer", "tkemy", "klbnd"],
                              "advmnt": 0, "ibcon": 5)");
  fs::copy(data_folder() / "brams/klbnd/in_k.npy", copy.path());
  ASSERT_EQ(run(copy.path(), false), 0);
  expect_these_from_now_on(copy);
  ASSERT_EQ(run(copy.path()), 0);
  for (const auto* name :
       {"def_h", "def_v", "n2", "km_h", "km_v", "kh_v", "ke_v", "tket", "k_tracer", "k"}) {
    EXPECT_EQ(run_off_by(copy, name, 0.05 * result(name)[middle]), 1) << name;
  }
}

TEST_F(TurbulenceList, CheckFindsATendencyWhoseSmallCellsAreZero) {
  const CaseCopy copy{"chain_idiffk1"};
  auto values = values_of(copy.path() / "out_tket.npy");
  const auto before = values_of(copy.path() / "in_tket.npy");
  const double largest = std::max(-std::ranges::min(values), std::ranges::max(values));
  int zeroed = 0;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (values[cell] == before[cell] || std::abs(values[cell]) > 9e-4 * largest) continue;
    values[cell] = 0;
    ++zeroed;
  }
  ASSERT_GT(zeroed, 1000);
  write_file(copy.path() / "out_tket.npy", npy_file("<f4", "(11, 13, 19)", packed<float>(values)));
  const auto outcome = run_crosskern({"turbulence", copy.path(), "--output", output.path(),
                                      "--device", "cpu", "--check", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const auto document = outcome.json();
  for (const auto& each : document.at("outputs")) {
    EXPECT_EQ(each.at("wrong_cells"), each.at("name") == "tket" ? zeroed : 0) << each;
  }
}

TEST_F(TurbulenceList, TkeOfZeroGivesNoMixingAndAgrees) {
  for (const auto* name : {"tkemy", "chain_idiffk1"}) {
    const CaseCopy copy{name};
    for (std::size_t k = 0; k < 19; ++k) copy.set("in_tke.npy", CaseCopy::cell(3, 4, k), 0);
    copy.set("in_tke.npy", middle, 0);
    copy.set("in_tke.npy", middle + 1, 1e-42);
    ASSERT_EQ(run(copy.path(), false), 0);
    for (const auto cell : {middle, CaseCopy::cell(3, 4, 1), CaseCopy::cell(3, 4, 17)}) {
      for (const auto* each : {"km_v", "kh_v", "ke_v"}) EXPECT_EQ(result(each)[cell], 0) << each;
      EXPECT_EQ(result("tket")[cell], values_of(copy.path() / "in_tket.npy")[cell]);
    }
    expect_these_from_now_on(copy);
    EXPECT_EQ(run(copy.path()), 0);
  }
}

TEST_F(TurbulenceList, TakesShortIntegersAndATimeAxisInEveryFile) {
  const CaseCopy copy{"mxdefm_idiffk2_lpw"};
  const std::map<std::size_t, std::string> shapes{
      {19, "(1, 19)"}, {11 * 13, "(1, 11, 13)"}, {11 * 13 * 19, "(1, 11, 13, 19)"}};
  for (const auto& file : names_in(copy.path())) {
    if (file == "params.json" || file == "in_lpw.npy") continue;
    const auto values = values_of(copy.path() / file);
    write_file(copy.path() / file,
               npy_file("<f4", shapes.at(values.size()), packed<float>(values)));
  }
  const auto lowest = copy.path() / "in_lpw.npy";
  const auto levels = unpacked<std::int32_t>(read_file(lowest).substr(npy_header_bytes));
  write_file(lowest, npy_file("|u1", "(1, 11, 13)", packed<std::uint8_t>(levels)));
  EXPECT_EQ(run(copy.path()), 0);
}

TEST_F(TurbulenceList, TakesFloat64InFortranOrder) {
  const CaseCopy copy{"chain_idiffk1"};
  const auto values = values_of(copy.path() / "in_theta.npy");
  std::vector<double> transposed(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    transposed[at] = values[CaseCopy::cell(at % 11, at / 11 % 13, at / 11 / 13)];
  }
  write_file(copy.path() / "in_theta.npy",
             npy_file("<f8", "(11, 13, 19)", packed<double>(transposed), true));
  EXPECT_EQ(run(copy.path()), 0);
}

TEST_F(TurbulenceList, TheBrazilCaseAgrees) {
  const fs::path shared = environment_variable("CROSSKERN_SHARED").value_or(CROSSKERN_SHARED);
  const auto input = shared / "data/atmos/brams_brazil_20090303";
  if (!fs::exists(input)) GTEST_SKIP() << input << " is absent; see CROSSKERN_SHARED";
  EXPECT_EQ(run(input), 0);
}

}  // namespace
}  // namespace crosskern::test
