#include "formats/turbulence_case.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/formats/samples.hpp"

namespace crosskern::test {
namespace {

using formats::read_turbulence_case;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string refused(const CaseCopy& copy) {
  return refusal([&] { read_turbulence_case(copy.path()); });
}

std::string refused_edit(const std::string& from, const std::string& to) {
  const CaseCopy copy{"mxdefm_idiffk2"};
  copy.edit(from, to);
  return refused(copy);
}

TEST(TurbulenceCase, ReadsSettingsAndOnlyTheArraysInUse) {
  const auto folder = data_folder() / "brams/mxdefm_idiffk2_lpw";
  const auto input = read_turbulence_case(folder);
  EXPECT_THAT(input.shape(), ElementsAre(11, 13, 19));
  const auto& active = input.active;
  EXPECT_THAT((std::array{active.first_x, active.last_x, active.first_y, active.last_y}),
              ElementsAre(3, 10, 4, 9));
  const auto& settings = input.settings;
  EXPECT_EQ(settings.closure, Closure::anisotropic);
  EXPECT_THAT((std::array{settings.horizontal_constant, settings.vertical_constant,
                          settings.scalar_ratio, settings.floor_strength}),
              ElementsAre(0.2F, 0.35F, 2.0F, -0.7F));
  EXPECT_EQ(settings.fill, -9999.0F);
  EXPECT_THAT(input.outputs(), ElementsAre("km_h", "km_v", "kh_v", "ri"));
  EXPECT_TRUE(input.floor_factor.empty());
  EXPECT_EQ(std::vector<double>(input.buoyancy.begin(), input.buoyancy.end()),
            unpacked<float>(read_file(folder / "in_n2.npy").substr(npy_header_bytes)));
}

TEST(TurbulenceCase, ReadsTheTracersAdvection) {
  const CaseCopy copy{"mxdefm_tracer"};
  EXPECT_EQ(read_turbulence_case(copy.path()).tracer, TracerAdvection::standard);
  copy.edit(R"("advmnt": 0)", R"("advmnt": 2)");
  const auto input = read_turbulence_case(copy.path());
  EXPECT_EQ(input.tracer, TracerAdvection::monotonic);
  EXPECT_THAT(input.outputs(), ElementsAre("k_tracer"));
}

TEST(TurbulenceCase, TakesParametersAsEditorsSaveThem) {
  const CaseCopy copy{"mxdefm_idiffk7"};
  copy.edit("{", "\xEF\xBB\xBF{\r\n");
  copy.edit(R"("nz": 19)", R"("nz": 19.0)");
  EXPECT_EQ(read_turbulence_case(copy.path()).floor_factor.size(), 13U * 11U);
}

TEST(TurbulenceCase, ABadParameterIsNamed) {
  EXPECT_THAT(refused_edit("{", "["), AllOf(HasSubstr("params.json"), HasSubstr("JSON")));
  EXPECT_THAT(refused_edit("csz", "cs_z"), HasSubstr("no 'csz'"));
  EXPECT_THAT(refused_edit("0.32", R"("0.32")"), HasSubstr("'csx'"));
  EXPECT_THAT(refused_edit("0.32", "1e60"), HasSubstr("'csx'"));
  EXPECT_THAT(refused_edit(R"("nz": 19)", R"("nz": -19)"), HasSubstr("'nz' is -19"));
  EXPECT_THAT(refused_edit(R"("nx": 13)", R"("nx": 13.5)"), HasSubstr("'nx' is 13.5"));
  EXPECT_THAT(refused_edit(R"("ia": 2)", R"("ia": 0)"), HasSubstr("'ia' is 0"));
  EXPECT_THAT(refused_edit(R"("iz": 12)", R"("iz": 14)"), HasSubstr("from 2 to 13"));
  EXPECT_THAT(refused_edit(R"("jz": 10)", R"("jz": 1)"), HasSubstr("from 2 to 11"));
  EXPECT_THAT(refused_edit(R"("zkhkm": 3.0)", R"("zkhkm": 0)"), HasSubstr("'zkhkm' is 0"));
  EXPECT_THAT(refused_edit(R"("idiffk": 2)", R"("idiffk": 5)"), HasSubstr("'idiffk' is 5"));
  EXPECT_THAT(refused_edit(R"("mxdefm")", R"("mxdefm", "diffuse")"), HasSubstr("'diffuse'"));
  EXPECT_THAT(refused_edit(R"("mxdefm")", ""), HasSubstr("'routines'"));
}

TEST(TurbulenceCase, ARepeatedKeyIsNamedAtAnyDepth) {
  EXPECT_THAT(refused_edit("{", R"({"csx": 0.5,)"), HasSubstr("the key 'csx' twice"));
  EXPECT_THAT(refused_edit("{", R"({"c\u0073x": 0.5, "a": {"b": {}},)"), HasSubstr("'csx' twice"));
  EXPECT_THAT(refused_edit("{", R"({"notes": [1, {"by": {"a": 1, "b": {"c": 2}, "a": 3}}],)"),
              HasSubstr("'a' twice"));
  EXPECT_EQ(refused_edit("{", R"({"notes": [{"csx": 1}, {"csx": {"csx": 2}}], "old": {"csx": 3},)"),
            "(accepted)");
}

TEST(TurbulenceCase, SizesThatTheFilesLackAreRefusedBeforeAllocating) {
  EXPECT_THAT(refused_edit(R"("nz": 19)", R"("nz": 2000000000)"),
              AllOf(HasSubstr("in_def_h.npy"), HasSubstr("(11, 13, 19)")));
  EXPECT_THAT(refused_edit(R"("nx": 13)", R"("nx": 2000000000)"), HasSubstr("in_lpw.npy"));
}

TEST(TurbulenceCase, ParametersPastTheirLimitAreRefusedAndDeepOnesAreNoHarm) {
  const auto nested = [](std::size_t depth) {
    return "{\"note\": " + std::string(depth, '[') + std::string(depth, ']') + ",";
  };
  EXPECT_EQ(refused_edit("{", nested(50000)), "(accepted)");
  std::string many;
  for (int count = 0; count < 300000; ++count) many += "{},";
  EXPECT_EQ(refused_edit("{", "{\"note\": [" + many + "0],"), "(accepted)");
  EXPECT_THAT(refused_edit("{", nested(600000)), HasSubstr("1 MiB"));
}

TEST(TurbulenceCase, ACaseBeyondTheHostIsRefusedBeforeAnArrayIsRead) {
  const CaseCopy copy{"mxdefm_idiffk2"};
  copy.set_key("nx", "1000000000");
  std::filesystem::resize_file(copy.path() / "in_def_h.npy", std::size_t{1} << 40U);  // A hole
  EXPECT_THAT(refused(copy), HasSubstr("too large for the host"));
}

TEST(TurbulenceCase, EachMissingInputIsNamed) {
  for (const std::string name : {"params.json", "in_def_h.npy", "in_dn0.npy", "in_dxt.npy",
                                 "in_lpw.npy", "in_akmin2d.npy"}) {
    const CaseCopy copy{"mxdefm_idiffk7"};
    std::filesystem::remove(copy.path() / name);
    EXPECT_THAT(refused(copy), HasSubstr(name));
  }
}

TEST(TurbulenceCase, NanIsRefusedInEachInput) {
  for (const std::string name : {"def_h", "def_v", "dn0", "n2", "dxt", "rtgt", "zt", "zm"}) {
    const CaseCopy copy{"mxdefm_idiffk2"};
    copy.set("in_" + name + ".npy", 5, NAN);
    EXPECT_THAT(refused(copy), AllOf(HasSubstr("in_" + name), HasSubstr("not finite")));
  }
}

TEST(TurbulenceCase, NegativeValuesMatterInActiveCellsOnly) {
  for (const std::string file : {"in_def_h.npy", "in_def_v.npy", "in_dn0.npy"}) {
    const CaseCopy copy{"mxdefm_idiffk2"};
    for (const auto idle :
         {CaseCopy::cell(0, 5, 5), CaseCopy::cell(10, 5, 5), CaseCopy::cell(5, 0, 5),
          CaseCopy::cell(5, 12, 5), CaseCopy::cell(5, 5, 0), CaseCopy::cell(5, 5, 18)}) {
      copy.set(file, idle, -9999);
    }
    EXPECT_EQ(refused(copy), "(accepted)");
    copy.set(file, CaseCopy::cell(9, 11, 17), -1);
    EXPECT_THAT(refused(copy),
                AllOf(HasSubstr(file), HasSubstr("[9, 11, 17]"), HasSubstr("negative")));
    copy.set(file, CaseCopy::cell(1, 1, 1), -1);
    EXPECT_THAT(refused(copy), HasSubstr("[1, 1, 1]"));
  }
}

TEST(TurbulenceCase, TheTracerReadsTheHaloToo) {
  const CaseCopy copy{"mxdefm_tracer"};
  copy.set("in_def_h.npy", CaseCopy::cell(0, 0, 10), -1);
  EXPECT_THAT(refused(copy), HasSubstr("[0, 0, 10]"));
}

TEST(TurbulenceCase, AnImpossibleColumnIsLocated) {
  const CaseCopy copy{"mxdefm_idiffk1"};
  constexpr std::size_t column = 4 * 13 + 6;
  copy.set("in_dxt.npy", column, 0);
  EXPECT_THAT(refused(copy), HasSubstr("in_dxt.npy: element [4, 6] is 0"));
  for (const int level : {1, 18, -3}) {
    copy.set<std::int32_t>("in_lpw.npy", column, level);
    EXPECT_THAT(refused(copy), HasSubstr(fmt::format("in_lpw.npy: element [4, 6] is {}", level)));
  }
}

}  // namespace
}  // namespace crosskern::test
