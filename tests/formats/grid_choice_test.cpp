// Files with several grids or ionic steps, and files whose name or packing misleads.

#include "tests/formats/grid_files.hpp"
#include "tests/formats/gzip.hpp"

namespace crosskern::test {
namespace {

using formats::GridFormat;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using GridChoice = GridReading;

/// Closed grids that hold 0.6, 0.4, 0.3 and 0.2 of the field.
std::string xsf_of(const std::vector<std::string>& names, bool one_block = true) {
  std::string grids;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Field part{.scale = std::array{0.6, 0.4, 0.3, 0.2}.at(i), .points = {5, 6, 7}};
    const auto grid = part.xsf_grid(one_block ? names[i] : "", part.period);
    grids += one_block ? grid : Field::xsf_block(grid, names[i]);
  }
  return Field{}.xsf_structure() + (one_block ? Field::xsf_block(grids) : grids);
}

TEST_F(GridChoice, TheLastIonicStepIsRead) {
  const Field early{.scale = 0.5, .period = {2, 3, 2}};
  for (const std::string title : {"Cu surface", "", "1", "augmentation"}) {
    for (const std::string sequel : {"", "\n", " 2 3 2\n 1 2 3 4 5 6 7 8 9 10\n 11 12\n",
                                     "augmentation occupancies 1 1\n 7\n"}) {
      const auto first = early.vasp(title) + sequel;
      const auto grid = read(fmt::format("{0}{0}{1}", first, Field{}.vasp(title)));
      expect_field(grid);
      EXPECT_THAT(grid.notes, ElementsAre(HasSubstr("last of 3 ionic steps")));
      EXPECT_THAT(read(first).notes, IsEmpty());
    }
  }
  for (const auto* heading : {"\n", "-Quickstep-\nELECTRON DENSITY"}) {
    expect_field(read(early.cube(heading) + Field{}.cube(heading)));
  }
}

TEST_F(GridChoice, AnIonicStepCanBeChosen) {
  const auto steps = Field{.scale = 2}.vasp() + Field{}.vasp() + Field{.scale = 3}.vasp();
  expect_field(read(steps, "CHG", {.grids = {2}}));
  EXPECT_THAT(refused(steps, "CHG", {.grids = {4}}), HasSubstr("ionic steps in the file is 3"));
  EXPECT_THAT(refused(steps, "CHG", {.grids = {1, 2}}), HasSubstr("one ionic step"));

  const auto cut = steps.substr(0, steps.size() - 300);
  EXPECT_THAT(refused(cut), AllOf(HasSubstr("truncated"), HasSubstr("--grid 2")));
  expect_field(read(cut, "CHG", {.grids = {2}}));
  EXPECT_THAT(refused(SiestaSample{}.binary(), "a", {.grids = {1}}), HasSubstr("--grid is for"));
}

TEST_F(GridChoice, APairOfSpinsIsAdded) {
  const std::vector<std::vector<std::string>> sets{
      {"_RHO:spin_1", "_RHO:spin_2"},
      {"_RHO:spin_1", "_RHO:spin_2", "_RHO:spin_3", "_RHO:spin_4"},
      {"_spinup", "_spindown"},
      {"_rho_dn", "_rho_up"},
      {"_alpha_spin_density", "_beta_spin_density"}};
  for (const auto& names : sets) {
    const auto grid = read(xsf_of(names));
    expect_field(grid);
    EXPECT_THAT(grid.notes, ElementsAre(HasSubstr("two spins")));
    EXPECT_THAT(grid.warnings, IsEmpty());
  }
  expect_field(read(xsf_of({"supercell_up", "supercell_down"}, false)));
  expect_field(read("# DFTpy\n" + xsf_of({"#0", "#1"})));

  const std::string pairs = "\n0 0 0 0 2\n1 1 0 0\n1 0 1 0\n2 0 0 1\n1 2 3 4\n";
  EXPECT_THAT(read("DFTpy : cube file for density\n" + pairs).values, ElementsAre(3, 7));
  EXPECT_THAT(read("\n" + pairs).values, ElementsAre(1, 3));
  EXPECT_THAT(read("\n" + pairs, "a", {.grids = {2}}).values, ElementsAre(2, 4));
}

TEST_F(GridChoice, OtherGridsNeedAChoice) {
  const std::vector<std::vector<std::string>> sets{
      {"_0", "_1"}, {"_total", "_spin"}, {"_rho_up", "_elf_down"}, {"_up", "_down", "_total"}};
  for (const auto& names : sets) {
    const auto text = xsf_of(names);
    EXPECT_THAT(refused(text), AllOf(HasSubstr("--grid"), HasSubstr(names.back().substr(1))));
    expect_field(read(text, "a", {.grids = {2}}), {.scale = 0.4});
    expect_field(read(text, "a", {.grids = {2, 1}}));
    EXPECT_THAT(refused(text, "a", {.grids = {1, 4}}), HasSubstr("number 4"));
    EXPECT_THAT(refused(text, "a", {.grids = {1, 1}}), HasSubstr("each number only once"));
  }
  const auto unlike = xsf_of({"_up"}) + Field::xsf_block(Field{}.xsf_grid("_down", {4, 5, 6}));
  EXPECT_THAT(refused(unlike), HasSubstr("--grid"));
  EXPECT_THAT(refused(unlike, "a", {.grids = {1, 2}}), HasSubstr("different points"));

  const std::string plane =
      "BEGIN_BLOCK_DATAGRID_2D\na\nBEGIN_DATAGRID_2D\n1 1\n7\nEND_DATAGRID_2D\n";
  expect_field(read(xsf_of({"_only"}) + plane), {.scale = 0.6});
}

TEST_F(GridChoice, ZerosMayFillTheLastLine) {
  for (auto text : {Field{}.vasp(), Field{}.cube()}) {
    text.pop_back();
    expect_field(read(text + " 0.0E+00 0 -0.0\r\n"));
    EXPECT_THAT(refused(text + " 0 0.1\n"), HasSubstr("too long"));
    EXPECT_THAT(refused(text + " 0 0 0 0 0 0 0 0 0 0\n"), HasSubstr("too long"));
  }
}

TEST_F(GridChoice, TheContentOutweighsTheName) {
  for (const auto* name : {"si_chg", "a.cube", "a.xsf", "a.RHO", "a.npy", "CHGCAR.xz"}) {
    for (const auto& [text, format] : {std::pair{Field{}.cube(), GridFormat::cube},
                                       {Field{}.vasp(), GridFormat::vasp},
                                       {Field{}.xsf({4, 5, 6}), GridFormat::xsf}}) {
      const auto grid = read(text, name);
      expect_field(grid);
      EXPECT_EQ(grid.format, format);
      EXPECT_EQ(formats::read_grid(folder / name, formats::GridPart::header).format, format);
    }
    EXPECT_EQ(read(SiestaSample{}.text(), name).values, SiestaSample{}.values);
  }
  const std::string molecule = "ATOMS\n6 0 0 0\n1 1 1 1\n1 1 0 0\n1 0 1 0\n1 0 0 1\n";
  expect_field(read(molecule + Field::xsf_block(Field{}.xsf_grid("", {3, 4, 5}))));
  expect_field(read(Field{}.cube("ATOMS\nin a box of water")));
}

TEST_F(GridChoice, EveryCompressionIsReadAndChecked) {
  for (const auto& packed : {gzipped(Field{}.vasp()), stored_case("CHGCAR.bz2"),
                             stored_case("CHGCAR.xz"), stored_case("CHGCAR.zst")}) {
    expect_field(read(packed));
    // Parallel compressors write several streams.
    EXPECT_THAT(read(packed + packed).notes, ElementsAre(HasSubstr("last of 2")));
    EXPECT_THAT(refused(packed.substr(0, packed.size() / 2)), HasSubstr("truncated"));
    auto damaged = packed;
    damaged[damaged.size() / 2] ^= 1;
    EXPECT_THAT(refused(damaged), HasSubstr("is damaged"));
    EXPECT_THAT(refused(gzipped(packed)), HasSubstr("compressed twice"));
  }
  expect_field(read(gzipped(Field{}.vasp()) + gzipped("")));  // As bgzip ends a file
  const Field large{.period = {30, 40, 20}};
  for (const auto& padding : {std::string(10240, '\0'), std::string{"\n"}}) {
    expect_field(read(gzipped(Field{}.vasp()) + padding));
    EXPECT_EQ(read(gzipped(large.vasp()) + padding).values, read(large.vasp()).values);
  }
  EXPECT_THAT(read(stored_case("CHGCAR.xz"), "LOCPOT.xz").warnings,
              ElementsAre(HasSubstr("potential")));
}

TEST_F(GridChoice, LoneCarriageReturnsAreNamed) {
  auto text = Field{}.cube();
  std::ranges::replace(text, '\n', '\r');
  EXPECT_THAT(refused(text, "a.cube"), HasSubstr("carriage return"));
}

TEST_F(GridChoice, AContainerIsNamedWhateverTheFilesName) {
  const auto tar = std::string(257, '\0') + "ustar" + std::string(250, '\0');
  for (const auto* name : {"rho.npz", "rho.npy", "CHGCAR"}) {
    EXPECT_THAT(refused(stored_case("rho.npz"), name),
                HasSubstr("zip archive, such as NumPy's .npz"));
    EXPECT_THAT(refused(stored_case("vaspwave.h5"), name), HasSubstr("HDF5"));
    EXPECT_THAT(refused(stored_case("vaspwave.h5").substr(0, 900), name), HasSubstr("HDF5"));
    EXPECT_THAT(refused(gzipped(tar), name), HasSubstr("tar archive"));
  }
}

}  // namespace
}  // namespace crosskern::test
