// Marks of missing values in a case's arrays.
#include <gmock/gmock.h>

#include "formats/turbulence_case.hpp"
#include "tests/formats/samples.hpp"

namespace crosskern::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr auto cell = CaseCopy::cell;
constexpr std::size_t column(std::size_t j, std::size_t i) { return 13 * j + i; }

std::string refused(const CaseCopy& copy) {
  return refusal([&] { formats::read_turbulence_case(copy.path()); });
}

/// What the reader says with one element changed.
std::string refused_with(const CaseCopy& copy, const std::string& name, std::size_t element,
                         double value) {
  const auto file = "in_" + name + ".npy";
  const auto before = read_file(copy.path() / file);
  copy.set(file, element, value);
  auto message = refused(copy);
  write_file(copy.path() / file, before);
  return message;
}

auto names_a_mark_in(const std::string& name) {
  return AllOf(HasSubstr("in_" + name + ".npy: element ["), HasSubstr("missing value"));
}

TEST(MissingValues, OfEveryCustomAreRefusedInEveryInput) {
  for (const auto* folder :
       {"chain_idiffk1", "chain_idiffk3", "mxdefm_idiffk2", "mxdefm_idiffk7"}) {
    const CaseCopy copy{folder};
    for (const auto& file : names_in(copy.path())) {
      if (!file.starts_with("in_") || file == "in_lpw.npy") continue;
      const auto name = file.substr(3, file.size() - 7);
      const auto count = (read_file(copy.path() / file).size() - npy_header_bytes) / sizeof(float);
      for (const double mark : {9.969209968386869e36, 1e20, -9.99e33, -9.99e8, -9999., -32767.}) {
        EXPECT_THAT(refused_with(copy, name, count / 2, mark), names_a_mark_in(name)) << mark;
      }
    }
  }
}

TEST(MissingValues, ThatAreSmallAreToldByWhatTheFieldCanHold) {
  const CaseCopy copy{"chain_idiffk3"};
  for (const double mark :
       {-999., -999.9, 999., 9999., 99999.9, -888888., 32767., 65535., 255., 8888., -888., 1e8}) {
    EXPECT_THAT(refused_with(copy, "u", cell(5, 5, 5), mark), names_a_mark_in("u")) << mark;
  }
  EXPECT_THAT(refused_with(copy, "rv", cell(5, 5, 5), -99.9),
              AllOf(names_a_mark_in("rv"), HasSubstr("[5, 5, 5] is -99.9")));
  EXPECT_THAT(refused_with(copy, "rv", cell(5, 5, 5), -9), names_a_mark_in("rv"));
  for (const auto& [name, value] : {std::pair{"u", -99.},
                                    {"u", -9.},
                                    {"u", 400.},
                                    {"theta", 255.},
                                    {"theta", 999.},
                                    {"pi0", 999.9}}) {
    EXPECT_EQ(refused_with(copy, name, cell(5, 5, 5), value), "(accepted)") << name << value;
  }
}

TEST(MissingValues, IncludeTheCasesFillUnlessItIsPlausible) {
  const CaseCopy copy{"chain_idiffk3"};
  const auto with_fill = [&](const char* name, double fill) {
    copy.set_key("fill", fmt::format("{}", fill));
    return refused_with(copy, name, cell(5, 5, 5), fill);
  };
  for (const auto& [name, fill] :
       {std::pair{"u", 1234.5}, {"u", -99.}, {"rv", -1.}, {"theta", 7.}, {"dn0", 1e6}}) {
    EXPECT_THAT(with_fill(name, fill), AllOf(names_a_mark_in(name), HasSubstr("'fill'"))) << fill;
  }
  for (const auto& [name, fill] :
       {std::pair{"u", 0.}, {"rcp", 0.}, {"u", -1.}, {"dn0", 1.}, {"theta", 300.}}) {
    EXPECT_EQ(with_fill(name, fill), "(accepted)") << name << fill;
  }
}

TEST(MissingValues, MatterJustWhereARoutineReadsThem) {
  struct Row {
    const char* folder;
    const char* name;
    std::size_t idle;
    std::size_t read;
  };
  for (const auto& row : std::vector<Row>{{"chain_idiffk3", "u", cell(5, 12, 5), cell(10, 0, 0)},
                                          {"chain_idiffk3", "v", cell(10, 5, 5), cell(0, 12, 0)},
                                          {"chain_idiffk3", "w", cell(0, 0, 5), cell(0, 1, 0)},
                                          {"chain_idiffk3", "w", cell(5, 5, 18), cell(5, 12, 17)},
                                          {"chain_idiffk3", "rv", cell(0, 5, 5), cell(5, 5, 18)},
                                          {"chain_idiffk3", "rcp", cell(5, 5, 18), cell(5, 5, 17)},
                                          {"chain_idiffk3", "f13t", column(5, 0), column(5, 1)},
                                          {"chain_idiffk3", "f23m", column(5, 12), column(0, 0)},
                                          {"chain_idiffk3", "f13u", column(0, 5), column(5, 0)},
                                          {"chain_idiffk3", "f23v", column(5, 0), column(0, 5)},
                                          {"chain_idiffk3", "hw", 18, 0},
                                          {"chain_idiffk3", "ht", 0, 17},
                                          {"tkemy", "tket", cell(5, 5, 0), cell(5, 5, 1)},
                                          {"tkemy", "n2", cell(5, 5, 18), cell(5, 5, 17)},
                                          {"tkemy", "zt", 18, 17},
                                          {"mxdefm_idiffk7", "akmin2d", column(0, 5), column(1, 5)},
                                          {"klbnd", "k", cell(5, 5, 18), cell(5, 5, 17)},
                                          {"klbnd", "k", cell(0, 5, 17), cell(1, 5, 17)}}) {
    const CaseCopy copy{row.folder};
    for (const double mark : {9.96921e36, -9999.}) {
      EXPECT_EQ(refused_with(copy, row.name, row.idle, mark), "(accepted)");
      EXPECT_THAT(refused_with(copy, row.name, row.read, mark), names_a_mark_in(row.name));
    }
  }
}

TEST(MissingValues, InTheDensityMatterWhereKlbndScalesByIt) {
  const CaseCopy copy{"klbnd"};
  EXPECT_THAT(refused_with(copy, "dn0", cell(5, 5, 0), 1e20), names_a_mark_in("dn0"));
  EXPECT_EQ(refused_with(copy, "dn0", cell(5, 5, 16), 1e20), "(accepted)");
  EXPECT_EQ(refused_with(copy, "dn0", cell(0, 5, 18), 1e20), "(accepted)");
  copy.set_key("ibcon", "0");
  EXPECT_THAT(refused_with(copy, "dn0", cell(0, 5, 18), 1e20), names_a_mark_in("dn0"));
}

}  // namespace
}  // namespace crosskern::test
