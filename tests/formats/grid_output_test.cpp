// Which existing files a potential may replace.

#include "tests/formats/grid_files.hpp"

namespace crosskern::test {
namespace {

using testing::HasSubstr;

class GridOutput : public GridReading {
 protected:
  std::string verdict(const std::string& name) const {
    return refusal([&] { formats::check_grid_output(folder / name, "input"); });
  }

  std::string verdict(const std::string& name, const std::string& bytes) const {
    write_file(folder / name, bytes);
    return verdict(name);
  }

  static std::string siesta(const std::string& name) {
    return read_file(data_folder() / "siesta/h2o" / name);
  }

  static std::string npy(const Field& field) {
    return npy_file("<f8", "(6, 5, 4)", packed<double>(field.values()));
  }
};

TEST_F(GridOutput, ADensityIsKeptInEveryFormatUnderEveryName) {
  const auto cube = Field{}.cube();
  for (const auto& density :
       {siesta("h2o.RHO"), cube, cube.substr(0, 300), Field{}.vasp(), Field{}.xsf({4, 5, 6}),
        stored_case("spins.xsf"), stored_case("CHGCAR.bz2"), npy({}), npy({.mean = 0})}) {
    for (const auto* name : {"a.RHO", "a.DRHO", "a.TOCH", "a.cube", "a.xsf", "a.npy"}) {
      EXPECT_THAT(verdict(name, density), HasSubstr("would replace a density")) << name;
    }
  }
  for (const auto& density : {siesta("h2o.RHO"), cube, Field{}.vasp(), npy({})}) {
    for (const auto* name : {"a.VH", "LOCPOT"}) {
      EXPECT_THAT(verdict(name, density), HasSubstr("would replace a density")) << name;
    }
  }
  for (const auto* name : {"a.DRHO", "a.RHO"}) {
    EXPECT_THAT(verdict(name, siesta("h2o.DRHO")), HasSubstr("would replace a density"));
  }
  std::filesystem::create_symlink("a.DRHO", folder / "link.VH");
  EXPECT_THAT(verdict("link.VH"), HasSubstr("would replace a density"));
}

TEST_F(GridOutput, AnEarlierPotentialIsReplaced) {
  const auto header = read(Field{}.cube());
  // As with a periodic, an isolated and a slab boundary
  for (const double mean : {0.0, 3.0, -3.0}) {
    const auto values = Field{.scale = Field::volume / 8, .mean = mean}.values();
    for (const std::string name : {"v.cube", "v.xsf", "v.npy", "LOCPOT", "v.VH", "v.VT", "v.RHO"}) {
      if (name == "v.RHO" && mean != 0) continue;
      formats::write_potential<double>(folder / name, header, values);
      EXPECT_EQ(verdict(name), "(accepted)") << name << mean;
      formats::write_potential<float>(folder / name, header,
                                      std::vector<float>(values.begin(), values.end()));
      EXPECT_EQ(verdict(name), "(accepted)") << name << mean;
    }
  }
  EXPECT_EQ(verdict("a.VH", siesta("h2o.VH")), "(accepted)");
  EXPECT_EQ(verdict("a.cube", Field{}.cube("-Quickstep-\nHARTREE POTENTIAL")), "(accepted)");
  EXPECT_EQ(verdict("LOCPOT", Field{.mean = 0}.vasp()), "(accepted)");
}

TEST_F(GridOutput, WhatIsNoGridIsReplaced) {
  for (const auto* name : {"v.cube", "v.npy", "v.RHO", "LOCPOT"}) {
    EXPECT_EQ(verdict(name), "(accepted)");
    for (const auto* text : {"", "old\n", "distance_bohr,potential_ry\n0,1\n"}) {
      EXPECT_EQ(verdict(name, text), "(accepted)");
    }
  }
}

}  // namespace
}  // namespace crosskern::test
