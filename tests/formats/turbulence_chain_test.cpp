// Cases with routines other than MXDEFM, and with several.
#include <gmock/gmock.h>

#include "formats/turbulence_case.hpp"
#include "tests/formats/samples.hpp"

namespace crosskern::test {
namespace {

using formats::read_turbulence_case;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Optional;

std::string refused(const CaseCopy& copy) {
  return refusal([&] { read_turbulence_case(copy.path()); });
}

std::string refused_with(const char* name, const char* key, const std::string& value) {
  const CaseCopy copy{name};
  copy.set_key(key, value);
  return refused(copy);
}

formats::TurbulenceCase read(const char* name) {
  return read_turbulence_case(data_folder() / "brams" / name);
}

TEST(TurbulenceChain, ReadsEachRoutinesSettings) {
  const auto moist = read("chain_idiffk3").settings;
  EXPECT_EQ(moist.buoyancy, Buoyancy::moist);
  EXPECT_TRUE(moist.ice);
  EXPECT_FALSE(read("bruvais_level3_warm").settings.ice);
  EXPECT_EQ(read("bruvais_level1").settings.moisture_level, 1);
  EXPECT_TRUE(read("tkemy").settings.grounded);
  EXPECT_FALSE(read("tkemy_nstbot0").settings.grounded);
  EXPECT_THAT(read("klbnd_partial").settings.boundaries,
              Optional(FieldsAre(true, false, false, true)));
}

TEST(TurbulenceChain, IsAWholeStepOnlyWithAllOfItsClosuresRoutines) {
  const CaseCopy copy{"chain_idiffk1"};
  const auto whole = [&] { return read_turbulence_case(copy.path()).whole_step(); };
  EXPECT_TRUE(whole());
  copy.set_key("routines", R"(["bruvais", "strain", "tkemy", "mxdefm"])");
  EXPECT_TRUE(whole());
  copy.set_key("idiffk", "7");
  EXPECT_FALSE(whole());
  copy.set_key("idiffk", "1");
  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm"])");
  EXPECT_FALSE(whole());
}

TEST(TurbulenceChain, KlbndTakesTheCoefficientsUnlessTheCaseHasK) {
  const CaseCopy copy{"chain_idiffk2"};
  copy.set_key("routines", R"(["strain", "bruvais", "mxdefm", "klbnd"], "ibcon": 15)");
  EXPECT_TRUE(read_turbulence_case(copy.path()).step_settings().boundaries.has_value());
  std::filesystem::copy(data_folder() / "brams/klbnd/in_k.npy", copy.path());
  const auto input = read_turbulence_case(copy.path());
  EXPECT_FALSE(input.step_settings().boundaries.has_value());
  EXPECT_THAT(input.outputs(),
              ElementsAre("def_h", "def_v", "n2", "km_h", "km_v", "kh_v", "ri", "k"));
}

TEST(TurbulenceChain, AListThatMakesNoSenseIsExplained) {
  const auto with = [](const char* list) {
    return refused_with("chain_idiffk2", "routines", list);
  };
  EXPECT_THAT(with(R"(["mxdefm", "strain"])"), HasSubstr("strain feeds mxdefm"));
  EXPECT_THAT(with(R"(["klbnd", "tkemy"])"), HasSubstr("tkemy feeds klbnd"));
  EXPECT_THAT(with(R"(["strain", "strain"])"), HasSubstr("strain twice"));
  EXPECT_THAT(with(R"(["strain", "bruvais", "mxdefm", "tkemy"])"),
              AllOf(HasSubstr("'idiffk' is 2"), HasSubstr("km_v")));
  EXPECT_THAT(with(R"(["strain", "klbnd"], "ibcon": 0)"), HasSubstr("in_k.npy"));
}

TEST(TurbulenceChain, ASettingOutOfRangeIsNamed) {
  for (const auto& [name, key, value] :
       std::vector<std::array<const char*, 3>>{{"strain_idiffk2", "ia", "1"},
                                               {"strain_idiffk2", "jz", "11"},
                                               {"strain_idiffk2", "idiffk", "8"},
                                               {"chain_idiffk3", "level", "-1"},
                                               {"chain_idiffk3", "ice", "2"},
                                               {"chain_idiffk3", "csz", "-0.2"},
                                               {"chain_idiffk1", "csx", "-0.2"},
                                               {"chain_idiffk1", "nstbot", "2"},
                                               {"klbnd", "ibcon", "16"}}) {
    EXPECT_THAT(refused_with(name, key, value), HasSubstr(fmt::format("'{}' is {}", key, value)));
  }
  EXPECT_THAT(refused_with("bruvais_simple", "variant", R"("wet")"),
              AllOf(HasSubstr("'variant'"), HasSubstr("'wet'")));
}

TEST(TurbulenceChain, EachInputOfAChainIsNeededAndNamed) {
  for (const auto* name : {"chain_idiffk1", "chain_idiffk3"}) {
    const CaseCopy copy{name};
    for (const auto& file : names_in(copy.path())) {
      if (!file.starts_with("in_")) continue;
      std::filesystem::rename(copy.path() / file, copy.path() / "aside");
      EXPECT_THAT(refused(copy), HasSubstr(file));
      std::filesystem::rename(copy.path() / "aside", copy.path() / file);
    }
  }
}

TEST(TurbulenceChain, ZeroIsRefusedJustWhereItIsRead) {
  struct Row {
    const char* name;
    const char* file;
    std::size_t idle;
    std::size_t read;
    const char* index;
  };
  constexpr auto cell = CaseCopy::cell;
  constexpr auto column = [](std::size_t j, std::size_t i) { return 13 * j + i; };
  for (const auto& row : std::vector<Row>{
           {"tkemy", "in_dn0.npy", cell(5, 5, 0), cell(5, 5, 1), "[5, 5, 1]"},
           {"tkemy", "in_rtgt.npy", column(0, 5), column(1, 5), "[1, 5]"},
           {"chain_idiffk2", "in_theta.npy", cell(0, 5, 5), cell(5, 5, 18), "[5, 5, 18]"},
           {"chain_idiffk3", "in_pi0.npy", cell(5, 12, 5), cell(5, 5, 0), "[5, 5, 0]"},
           {"strain_idiffk2", "in_rtgm.npy", column(10, 5), column(0, 0), "[0, 0]"},
           {"strain_idiffk2", "in_rtgu.npy", column(5, 12), column(10, 0), "[10, 0]"},
           {"strain_idiffk2", "in_rtgv.npy", column(10, 5), column(0, 12), "[0, 12]"},
           {"strain_idiffk2", "in_dzt.npy", 0, 1, "[1]"},
           {"chain_idiffk3", "in_rtgt.npy", column(0, 0), column(10, 5), "[10, 5]"},
           {"tkemy", "in_zm.npy", 18, 17, "[17]"}}) {
    const CaseCopy copy{row.name};
    copy.set(row.file, row.idle, 0);
    EXPECT_EQ(refused(copy), "(accepted)");
    copy.set(row.file, row.read, 0);
    EXPECT_THAT(refused(copy), HasSubstr(fmt::format("{}: element {} is 0", row.file, row.index)));
  }
}

TEST(TurbulenceChain, TkeMayBeZeroButNotNegative) {
  const CaseCopy copy{"tkemy"};
  copy.set("in_tke.npy", CaseCopy::cell(5, 5, 17), 0);
  copy.set("in_tke.npy", CaseCopy::cell(5, 5, 18), -1);
  EXPECT_EQ(refused(copy), "(accepted)");
  copy.set("in_tke.npy", CaseCopy::cell(5, 5, 17), -1e-6);
  EXPECT_THAT(refused(copy),
              AllOf(HasSubstr("in_tke.npy: element [5, 5, 17]"), HasSubstr("negative")));
}

TEST(TurbulenceChain, KlbndReadsTheHaloAndTheLevelsBelowGround) {
  const CaseCopy copy{"klbnd"};
  copy.set("in_dn0.npy", 0, 0);
  EXPECT_THAT(refused(copy), HasSubstr("in_dn0.npy: element [0, 0, 0]"));
  copy.set<std::int32_t>("in_lpw.npy", 0, 1);
  EXPECT_THAT(refused(copy), HasSubstr("in_lpw.npy: element [0, 0]"));
}

}  // namespace
}  // namespace crosskern::test
