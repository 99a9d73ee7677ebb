#include <gmock/gmock.h>

#include <cmath>

#include "tests/cli/process.hpp"
#include "tests/formats/samples.hpp"
#include "tests/support/devices.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double fill = -9999;

std::vector<double> values_of(const fs::path& file) {
  return unpacked<float>(read_file(file).substr(npy_header_bytes));
}

void expect_same_field(const fs::path& file, const fs::path& reference, bool chained = false) {
  EXPECT_EQ(read_file(file).substr(0, npy_header_bytes),
            read_file(reference).substr(0, npy_header_bytes));
  const auto actual = values_of(file);
  const auto expected = values_of(reference);
  ASSERT_EQ(actual.size(), expected.size());
  double largest = 0;
  for (const double value : expected)
    largest = std::max(largest, value == fill ? 0 : std::abs(value));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    double bound = 1e-5 * std::abs(expected[i]) + 1e-6 * largest;
    if (chained && !file.filename().string().starts_with("out_def")) bound = 1e-3 * largest;
    if (file.filename() == "out_n2.npy") bound = 2e-7;
    if (expected[i] == fill) bound = 0;
    ASSERT_NEAR(actual[i], expected[i], bound) << file << ", element " << i;
  }
}

void expect_agreement(const std::string& name, const std::string& device) {
  const auto input = data_folder() / "brams" / name;
  const TemporaryFolder scratch;
  const auto output = scratch / "saída/nova pasta";
  const auto outcome = run_crosskern(
      {"turbulence", input, "--output", output, "--device", device, "--check", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto document = outcome.json();
  EXPECT_EQ(document.at("device"), device);
  EXPECT_GT(document.at("phases_ms").at("execute"), 0);

  auto expected = names_in(input);
  std::erase_if(expected, [](const std::string& file) { return !file.starts_with("out_"); });
  ASSERT_EQ(names_in(output), expected);
  EXPECT_EQ(document.at("outputs").size(), expected.size());
  for (const auto& file : expected) {
    expect_same_field(output / file, input / file, name.starts_with("chain"));
  }
}

TEST(TurbulenceCommand, AgreesWithBrams) {
  const auto names = names_in(data_folder() / "brams");
  EXPECT_EQ(names.size(), 22U);
  for (const auto& name : names) {
    SCOPED_TRACE(name);
    expect_agreement(name, "cpu");
  }
}

class TurbulenceCommandOn : public DeviceTest {};

TEST_P(TurbulenceCommandOn, AgreesWithBrams) {
  expect_agreement("mxdefm_idiffk2_lpw", device().id);
  expect_agreement("chain_idiffk1", device().id);
}

CROSSKERN_TEST_ON(TurbulenceCommandOn, compiling_devices());

class TurbulenceRun : public testing::Test {
 protected:
  [[nodiscard]] Outcome run(Words options = {}, const std::string& setup = "true") const {
    options.insert(options.begin(),
                   {"turbulence", copy.path(), "--output", output, "--device", "cpu"});
    return run_crosskern_after(setup, options);
  }

  void expect_refusal(const Words& words, const Words& options = {},
                      const std::string& setup = "true") const {
    expect_failure(run(options, setup), 2, words);
    EXPECT_THAT(names_in(scratch.path()), IsEmpty());
  }

  void make_one_cell_overflow() const {
    copy.set("in_dxt.npy", 3 * 13 + 4, 1e-18);
    copy.set("in_def_h.npy", CaseCopy::cell(3, 4, 5), 1.5e8);
  }

  const CaseCopy copy{"mxdefm_idiffk2"};
  const TemporaryFolder scratch;
  fs::path output = scratch / "a/b";
};

TEST_F(TurbulenceRun, BothRoutinesRunFromTheSameInputs) {
  const CaseCopy both{"mxdefm_tracer"};
  both.edit(R"("mxdefm_tracer")", R"("mxdefm", "mxdefm_tracer")");
  both.edit(R"("akmin": -2.5)", R"("akmin": 2.5, "idiffk": 1)");
  ASSERT_EQ(
      run_crosskern({"turbulence", both.path(), "--output", output, "--device", "cpu"}).status, 0);
  EXPECT_THAT(names_in(output), ElementsAre("out_k_tracer.npy", "out_km_h.npy"));
  expect_same_field(output / "out_k_tracer.npy", both.path() / "out_k_tracer.npy");
}

TEST_F(TurbulenceRun, UnwrittenCellsGetTheCasesFill) {
  copy.edit("-9999.0", "-1.5");
  ASSERT_EQ(run().status, 0);
  EXPECT_EQ(values_of(output / "out_ri.npy").front(), -1.5);
}

TEST_F(TurbulenceRun, CheckFindsOneCellJustOutsideItsRange) {
  const auto expected = values_of(copy.path() / "out_km_h.npy");
  const auto peak = std::max_element(expected.begin(), expected.end());
  copy.set("out_km_h.npy", peak - expected.begin(), *peak * (1 + 1e-6));
  EXPECT_EQ(run({"--check"}).status, 0);

  copy.set("out_km_h.npy", peak - expected.begin(), *peak * (1 + 1.3e-5));
  const auto outcome = run({"--check", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const auto outputs = outcome.json().at("outputs");
  EXPECT_EQ(outputs.at(0).at("name"), "km_h");
  EXPECT_EQ(outputs.at(0).at("wrong_cells"), 1);
  EXPECT_NEAR(outputs.at(0).at("max_error").get<double>(), 1.3e-5, 1e-6);
  EXPECT_EQ(outputs.at(1).at("wrong_cells"), 0);
  EXPECT_EQ(run().status, 0);
}

TEST_F(TurbulenceRun, CheckFindsACellThatShouldBeUnwritten) {
  copy.set("out_ri.npy", CaseCopy::cell(5, 5, 5), fill);
  const auto outcome = run({"--check"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("WRONG in 1 of 2717 cells"));
  EXPECT_THAT(outcome.err, HasSubstr("out_ri.npy: element [5, 5, 5] is "));
  EXPECT_LE(width(outcome.out), 100U);
}

TEST_F(TurbulenceRun, CheckCallsAResultThatIsNotFiniteWrong) {
  make_one_cell_overflow();
  const auto outcome = run({"--check", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const auto horizontal = outcome.json().at("outputs").at(0);
  EXPECT_EQ(horizontal.at("wrong_cells"), 17);  // The spacing is that of the whole column.
  EXPECT_TRUE(horizontal.at("max_error").is_null());
}

TEST_F(TurbulenceRun, TakesNamesInUpperCaseUnlessTwoFit) {
  fs::rename(copy.path() / "params.json", copy.path() / "PARAMS.JSON");
  fs::rename(copy.path() / "in_dn0.npy", copy.path() / "in_dn0.NPY");
  fs::rename(copy.path() / "out_ri.npy", copy.path() / "out_ri.NPY");
  EXPECT_EQ(run({"--check"}).status, 0);
  fs::copy(copy.path() / "in_dn0.NPY", copy.path() / "IN_DN0.NPY");
  expect_failure(run(), 2, {"in_dn0.NPY", "IN_DN0.NPY"});
}

TEST_F(TurbulenceRun, CheckNeedsTheExpectedResults) {
  fs::remove(copy.path() / "out_ri.npy");
  expect_refusal({"out_ri.npy"}, {"--check"});
}

TEST_F(TurbulenceRun, RefusesMismatchedShapes) {
  fs::copy_file(copy.path() / "in_dxt.npy", copy.path() / "in_n2.npy",
                fs::copy_options::overwrite_existing);
  expect_refusal({"in_n2.npy", "(11, 13)", "(11, 13, 19)"});
}

TEST_F(TurbulenceRun, RefusesATruncatedFile) {
  fs::resize_file(copy.path() / "in_dn0.npy", 1000);
  expect_refusal({"in_dn0.npy", "truncated"});
}

TEST_F(TurbulenceRun, RefusesNan) {
  copy.set("in_def_v.npy", CaseCopy::cell(3, 4, 5), NAN);
  expect_refusal({"in_def_v.npy", "[3, 4, 5]", "not finite"});
}

TEST_F(TurbulenceRun, RefusesAResultThatOverflows) {
  make_one_cell_overflow();
  expect_refusal({"[3, 4, 5] comes out as"});
}

TEST_F(TurbulenceRun, RefusesAnotherRoutine) {
  copy.edit(R"("mxdefm")", R"("nakanishi", "mxdefm")");
  expect_refusal({"params.json", "nakanishi"});
}

TEST_F(TurbulenceRun, RefusesAnUnknownDevice) {
  expect_failure(run_crosskern({"turbulence", copy.path(), "--output", output, "--device", "tpu"}),
                 2, {"tpu"});
  EXPECT_THAT(names_in(scratch.path()), IsEmpty());
}

TEST_F(TurbulenceRun, AFailedWriteLeavesNoFolder) {
  expect_refusal({"cannot be written"}, {}, "ulimit -f 8");
}

TEST_F(TurbulenceRun, OneBlockedOutputLeavesTheOthersAlone) {
  fs::create_directories(output / "out_ri.npy");
  write_file(output / "out_km_h.npy", "old");
  expect_failure(run(), 2, {"out_ri.npy"});
  EXPECT_THAT(names_in(output), ElementsAre("out_km_h.npy", "out_ri.npy"));
  EXPECT_EQ(read_file(output / "out_km_h.npy"), "old");
}

TEST_F(TurbulenceRun, WritesThroughNoLinkToAnInput) {
  fs::create_directories(output);
  fs::create_symlink(copy.path() / "in_def_h.npy", output / "out_km_h.npy");
  expect_failure(run(), 2, {"would replace", "in_def_h.npy"});
}

TEST_F(TurbulenceRun, KeepsTheCasesOwnResults) {
  output = copy.path();
  write_file(output / "out_km_h.npy", "reference");
  expect_refusal({"would replace"});
  EXPECT_EQ(read_file(output / "out_km_h.npy"), "reference");
}

TEST_F(TurbulenceRun, KeepsAnotherCasesResults) {
  // The second has no expected file with the name of an output.
  for (const auto* name : {"mxdefm_idiffk3", "klbnd"}) {
    const CaseCopy other{name};
    output = other.path();
    expect_refusal({"would replace the expected files", other.path()});
    const auto original = data_folder() / "brams" / name;
    ASSERT_EQ(names_in(output), names_in(original));
    for (const auto& file : names_in(output)) {
      EXPECT_TRUE(read_file(output / file) == read_file(original / file)) << file;
    }
  }
}

TEST_F(TurbulenceRun, WritesThroughNoLinkToAnotherCasesResults) {
  const CaseCopy other{"mxdefm_idiffk3"};
  fs::create_directories(output);
  fs::create_symlink(other.path() / "out_ri.npy", output / "out_ri.npy");
  expect_failure(run(), 2, {"would replace the expected files", other.path()});
}

TEST_F(TurbulenceRun, GivesACaseItsFirstResults) {
  output = copy.path();
  for (const auto& file : names_in(output)) {
    if (file.starts_with("out_")) fs::remove(output / file);
  }
  EXPECT_EQ(run().status, 0);
  EXPECT_TRUE(fs::exists(output / "out_ri.npy"));
}

TEST_F(TurbulenceRun, RemovesTheOtherOutputsOfEarlierRunsAndNothingElse) {
  fs::create_directories(output);
  for (const auto* file : {"notes.txt", "out_mine.npy", "out_ri.npy.old"}) {
    write_file(output / file, "mine");
  }
  for (const auto* earlier : {"chain_idiffk1", "chain_idiffk2", "mxdefm_tracer", "klbnd"}) {
    const auto input = data_folder() / "brams" / earlier;
    ASSERT_EQ(run_crosskern({"turbulence", input, "--output", output, "--device", "cpu"}).status,
              0);
    ASSERT_EQ(run().status, 0);
    EXPECT_THAT(names_in(output),
                ElementsAre("notes.txt", "out_kh_v.npy", "out_km_h.npy", "out_km_v.npy",
                            "out_mine.npy", "out_ri.npy", "out_ri.npy.old"));
  }
}

TEST_F(TurbulenceRun, RemovesNothingIfItFails) {
  fs::create_directories(output);
  write_file(output / "out_tket.npy", "old");
  expect_failure(run({}, "ulimit -f 8"), 2, {"cannot be written"});
  EXPECT_THAT(names_in(output), ElementsAre("out_tket.npy"));
}

TEST_F(TurbulenceRun, RemovesNoEarlierOutputThatIsNowAnInput) {
  fs::create_directories(output);
  fs::rename(copy.path() / "in_n2.npy", output / "out_n2.npy");
  fs::create_symlink(output / "out_n2.npy", copy.path() / "in_n2.npy");
  expect_failure(run(), 2, {"out_n2.npy", "in_n2.npy"});
  EXPECT_THAT(names_in(output), ElementsAre("out_n2.npy"));
}

TEST(TurbulenceFiles, GiveTheSameAnswerToEveryCommandThatReadsACase) {
  const auto cases = fs::path{CROSSKERN_TESTS} / "data/turbulence";
  const TemporaryFolder scratch;
  const auto both = [&](const char* name) {
    return std::array{
        run_crosskern({"turbulence", cases / name, "--output", scratch / name, "--device", "cpu"}),
        run_crosskern({"compare", "--input", cases / name, "--device", "cpu", "--scenario",
                       "resident", "--seconds", "0.01"})};
  };
  for (const auto& outcome : both("missing-value")) {
    expect_failure(outcome, 2, {"in_def_h.npy", "[1, 1, 2]", "missing value"});
  }
  for (const auto& outcome : both("duplicate-key")) expect_failure(outcome, 2, {"'csx' twice"});
  for (const auto& outcome : both("small-integers")) EXPECT_EQ(outcome.status, 0) << outcome.err;
  const auto values = values_of(scratch / "small-integers/out_km_h.npy");
  ASSERT_EQ(values.size(), 60U);
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    EXPECT_NEAR(values[cell], cell % 5 % 4 == 0 ? fill : 62.5, 1e-4);
  }
}

}  // namespace
}  // namespace crosskern::test
