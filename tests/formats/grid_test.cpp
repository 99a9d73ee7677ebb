#include "formats/grid.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cmath>
#include <numeric>
#include <random>

#include "tests/formats/samples.hpp"

namespace crosskern::test {
namespace {

using formats::GridPart;
using formats::read_grid;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class GridFile : public testing::Test {
 protected:
  formats::Grid read(const std::string& bytes, const std::string& name = "água 1.RHO") const {
    write_file(folder / name, bytes);
    return read_grid(folder / name);
  }

  std::string refused(const std::string& bytes, const std::string& name = "bad.RHO") const {
    auto message = refusal([&] { read(bytes, name); });
    EXPECT_THAT(message, HasSubstr(name));
    return message;
  }

  void expect_both_refused(const SiestaSample& sample, const std::string& cause) const {
    EXPECT_THAT(refused(sample.binary()), HasSubstr(cause));
    EXPECT_THAT(refused(sample.text()), HasSubstr(cause));
  }

  void expect_sample(const std::string& bytes, const std::string& name = "a.RHO") const {
    const auto grid = read(bytes, name);
    EXPECT_EQ(grid.cell, (Matrix3{{{8, 0, 0}, {-1.5, 7, 0}, {0.25, 0, 9}}}));
    EXPECT_EQ(grid.mesh, (Mesh{3, 2, 2}));
    EXPECT_EQ(grid.values, SiestaSample{}.values);
  }

  TemporaryFolder folder;
};

TEST_F(GridFile, EveryBinaryVariantGivesTheSameGrid) {
  for (int bits = 0; bits < 8; ++bits) {
    SCOPED_TRACE(bits);
    expect_sample(SiestaSample{}.binary({(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0}));
  }
}

TEST_F(GridFile, TextAsEditorsSaveItGivesTheSameGrid) {
  auto text = SiestaSample{}.text();
  expect_sample(text);
  expect_sample("\xEF\xBB\xBF" + SiestaSample{}.text("\r\n"));
  expect_sample(SiestaSample{}.text(" "));
  text.pop_back();
  expect_sample(text);
}

TEST_F(GridFile, TheContentDecidesWhereTheNameDoesNot) {
  expect_sample(SiestaSample{}.binary(), "CHGCAR");
  expect_sample(SiestaSample{}.text(), "density");
  expect_sample(SiestaSample{}.text(), "chg.drho");
}

TEST_F(GridFile, OnlyTheFirstTwoSpinComponentsAreAdded) {
  const SiestaSample sample{.sizes = {2, 1, 1, 4}, .values = {1, 2, 10, 20, 100, 200, 300, 400}};
  EXPECT_THAT(read(sample.binary()).values, ElementsAre(11, 22));
  EXPECT_THAT(read(sample.text()).values, ElementsAre(11, 22));
}

TEST_F(GridFile, SpinComponentsAreAddedInDouble) {
  const SiestaSample sample{.sizes = {1, 1, 1, 2}, .values = {1, 0x1p-40}};
  EXPECT_THAT(read(sample.binary()).values, ElementsAre(1 + 0x1p-40));
}

TEST_F(GridFile, TripletOxygenHoldsTwelveValenceElectrons) {
  const auto grid = read_grid(data_folder() / "siesta/o2_spin/o2_spin.RHO");
  const auto& a = grid.cell;
  const auto& values = grid.values;
  const double volume = std::abs(a[0][0] * (a[1][1] * a[2][2] - a[1][2] * a[2][1]) -
                                 a[0][1] * (a[1][0] * a[2][2] - a[1][2] * a[2][0]) +
                                 a[0][2] * (a[1][0] * a[2][1] - a[1][1] * a[2][0]));
  const auto mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  EXPECT_NEAR(mean * volume, 12, 1e-3);
}

TEST_F(GridFile, EveryTruncationIsRefused) {
  const auto bytes = SiestaSample{}.binary();
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    EXPECT_THAT(refused(bytes.substr(0, size)), HasSubstr("truncated")) << size;
  }
  EXPECT_THAT(refused(""), HasSubstr("empty"));
  EXPECT_THAT(refused(SiestaSample{.values = {1, 2, 3}}.text()), HasSubstr("has 3 values"));
}

TEST_F(GridFile, TextCutInsideItsLastNumberIsRefused) {
  const auto text = SiestaSample{}.text("\r\n");
  const auto whole = text.size() - 2;
  for (auto size = text.rfind(' ') + 2; size < whole; ++size) {
    EXPECT_THAT(refused(text.substr(0, size)),
                testing::AnyOf(HasSubstr("truncated"), HasSubstr("not a finite number")))
        << size;
  }
  expect_sample(text.substr(0, whole));
  EXPECT_EQ(read("8 0 0 0 8 0 0 0 8 3 1 1 1 0.25 0.125 0.5", "free.RHO").values.back(), 0.5);
}

TEST_F(GridFile, SurplusValuesAreRefused) {
  expect_both_refused({.sizes = {3, 2, 1, 1}}, "too long");
}

TEST_F(GridFile, ATinyFileThatClaimsAHugeMeshIsRefused) {
  expect_both_refused({.sizes = {4096, 4096, 4096, 1}, .values = {}}, "truncated");
  expect_both_refused({.sizes = {2147483647, 2147483647, 2147483647, 4}, .values = {}},
                      "truncated");
  // The size of this one wraps to zero in 64 bits.
  expect_both_refused({.sizes = {2, 0x1p30, 0x1p30, 1}, .values = {}}, "truncated");
}

TEST_F(GridFile, ImpossibleHeadersAreRefused) {
  expect_both_refused({.sizes = {3, 0, 2, 1}}, "3 x 0 x 2");
  expect_both_refused({.sizes = {3, -2, -2, 1}}, "3 x -2 x -2");
  expect_both_refused({.sizes = {2, 2, 1, 3}}, "3 spin components");
  EXPECT_THAT(refused(SiestaSample{.sizes = {1.5, 4, 2, 1}}.text()), HasSubstr("1.5 x 4 x 2"));
  SiestaSample sample;
  sample.cell[4] = NAN;
  expect_both_refused(sample, "cell");
}

TEST_F(GridFile, AValueThatIsNotFiniteIsLocated) {
  for (const double bad : {NAN, INFINITY, -INFINITY}) {
    SiestaSample sample;
    sample.values[8] = bad;
    EXPECT_THAT(refused(sample.binary()), AllOf(HasSubstr("(2, 0, 1)"), HasSubstr("not finite")));
    EXPECT_THAT(refused(sample.text()), AllOf(HasSubstr("line 13"), HasSubstr("finite")));
  }
}

TEST_F(GridFile, ADamagedRecordIsLocated) {
  auto bytes = SiestaSample{}.binary();
  bytes[124] = 13;
  EXPECT_THAT(refused(bytes), HasSubstr("byte 124"));
}

TEST_F(GridFile, OtherFormatsAreNamed) {
  EXPECT_THAT(refused("BZh91AY"), HasSubstr("bzip2"));
  EXPECT_THAT(refused("\xFF\xFE 1"), HasSubstr("UTF-16"));
  EXPECT_THAT(refused("\x1B[2J"), AllOf(HasSubstr("not a SIESTA grid"), HasSubstr("'?[2J'")));
}

TEST_F(GridFile, WhatIsNoFileIsRefusedWithoutWaiting) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(refusal([&] { read_grid(folder / "pipe"); }), HasSubstr("a pipe"));
  EXPECT_THAT(refusal([&] { read_grid(folder.path()); }), HasSubstr("a folder"));
  EXPECT_THAT(refusal([&] { read_grid(folder / "none"); }), HasSubstr("No such file"));
}

TEST_F(GridFile, RandomDamageGivesAFullGridOrARefusal) {
  std::mt19937 random{2013};
  for (int round = 0; round < 1000; ++round) {
    auto bytes = round % 2 == 0 ? SiestaSample{}.binary() : SiestaSample{}.text();
    for (int i = 0; i < 2; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    refusal([&] {
      const auto grid = read(bytes);
      EXPECT_EQ(grid.values.size(), grid.mesh[0] * grid.mesh[1] * grid.mesh[2]);
      for (const double value : grid.values) EXPECT_TRUE(std::isfinite(value));
    });
  }
}

TEST_F(GridFile, TheHeaderComesWithoutTheValues) {
  for (const auto& bytes : {SiestaSample{}.binary(), SiestaSample{}.text()}) {
    write_file(folder / "a.RHO", bytes);
    const auto header = read_grid(folder / "a.RHO", GridPart::header);
    EXPECT_EQ(header.mesh, (Mesh{3, 2, 2}));
    EXPECT_TRUE(header.values.empty());
  }
}

TEST_F(GridFile, AWrittenGridHasSiestasOwnBytes) {
  const auto original = data_folder() / "siesta/cnt_3_3/cnt_3_3.VH";
  const auto grid = read_grid(original);
  formats::write_potential<double>(folder / "copy.vh", grid, grid.values);
  EXPECT_TRUE(read_file(folder / "copy.vh") == read_file(original));
}

TEST_F(GridFile, NpyHasTheAxesReversedAndKeepsThePrecision) {
  const std::vector<double> values{1, 2, 0.1, -0.1, -2, -1};
  formats::write_potential<double>(folder / "v.NPY", {.mesh = {3, 2, 1}}, values);
  EXPECT_EQ(read_file(folder / "v.NPY"),
            potential_npy_file("<f8", "(1, 2, 3)", packed<double>(values)));
  formats::write_potential<float>(folder / "v.NPY", {.mesh = {3, 2, 1}},
                                  std::vector<float>(values.begin(), values.end()));
  EXPECT_EQ(read_file(folder / "v.NPY"),
            potential_npy_file("<f4", "(1, 2, 3)", packed<float>(values)));
}

TEST_F(GridFile, NpyTakesTheCellsOrderOfAxesOnRequest) {
  formats::write_potential<double>(
      folder / "v.npy", {.mesh = {3, 2, 2}},
      std::vector<double>{0, 100, 200, 10, 110, 210, 1, 101, 201, 11, 111, 211}, AxisOrder::xyz);
  EXPECT_EQ(
      read_file(folder / "v.npy"),
      potential_npy_file("<f8", "(3, 2, 2)",
                         packed<double>({0, 1, 10, 11, 100, 101, 110, 111, 200, 201, 210, 211})));
}

TEST_F(GridFile, AFailedWriteKeepsTheOldFile) {
  write_file(folder / "v.VH", "old");
  EXPECT_THAT(refusal([&] {
                formats::write_potential<double>(folder / "v.VH", {.mesh = {1, 2, 1}},
                                                 std::vector{1.0, 1e60});
              }),
              HasSubstr("float32"));
  EXPECT_EQ(read_file(folder / "v.VH"), "old");
  EXPECT_THAT(names_in(folder.path()), ElementsAre("v.VH"));
}

}  // namespace
}  // namespace crosskern::test
