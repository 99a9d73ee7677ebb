// Cube, VASP, XSF, netCDF and .npy grids, plain and gzipped.

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "formats/grid.hpp"
#include "tests/formats/grid_files.hpp"
#include "tests/formats/gzip.hpp"

namespace crosskern::test {
namespace {

using formats::Grid;
using formats::GridPart;
using formats::ReadOptions;
using formats::Vector3;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Each sample holds 1 to 6 on a 2 x 1 x 3 mesh, in a cell of 48 cubic units.
std::vector<double> one_to_six() { return {1, 2, 3, 4, 5, 6}; }
const Matrix3 cell{{{4, 0, 0}, {-1, 2, 0}, {0, 0, 6}}};

std::string cube() {
  return "\n\n 1 0.5 0 -1\n 2 2 0 0\n 1 -1 2 0\n 3 0 0 2\n 8 6.0 1 2 3\n"
         " 0.1D+01 .3E1 0.5+001\n 2 4\n 6\n";
}

std::string chgcar() {
  return "\n 2.0\n 2 0 0\n -0.5 1 0\n 0 0 3\n Fe_pv O\n 1 1\nDirect\n 0 0 0\n 0.5 1 0.5\n \n 2 1 "
         "3\n"
         " 1 2 3 4 5\n 6\n";
}

std::string xsf() {
  return "# DATAGRID_3D\n CRYSTAL\n PRIMVEC\n 9 0 0\n 0 9 0\n 0 0 9\n PRIMCOORD\n 2 1\n Ga 1 2 3\n"
         " 33 0 0 1 0.1 0.1 0.1\n BEGIN_BLOCK_DATAGRID_3D\n datagrid_3d_name\n "
         "BEGIN_DATAGRID_3D_a\n"
         " 3 2 4\n 0.5 0 -1\n 4 0 0\n -1 2 0\n 0 0 6\n 1 2 1 1 2 1\n# 7\n 3 4 3 3 4 3\n 5 6 5 5 6 "
         "5\n"
         " 1 2 1 1 2 1\n END_DATAGRID_3D\n END_BLOCK_DATAGRID_3D\n";
}

/// Null if this build or this machine has none.
void* netcdf_library() {
  return std::string_view{CROSSKERN_NETCDF}.empty() ? nullptr : dlopen(CROSSKERN_NETCDF, RTLD_NOW);
}

/// A classic file, with `values` as float gridfunc(spin, n3, n2, n1).
std::string netcdf(const std::vector<double>& values, const std::string& unit = "1/Bohr**3") {
  const auto words = [](const std::vector<double>& all) { return packed<std::int32_t>(all, true); };
  const auto text = [&](const std::string& name) {
    return words({static_cast<double>(name.size())}) + name + std::string(-name.size() % 4, '\0');
  };
  const auto count = static_cast<double>(values.size());
  const auto header = [&](double start) {
    return "CDF\x01" + words({0, 10, 5}) + text("xyz") + words({3}) + text("spin") +
           words({count / 6}) + text("n1") + words({2}) + text("n2") + words({1}) + text("n3") +
           words({3}) + words({0, 0, 11, 2}) + text("cell") + words({2, 0, 0, 0, 0, 5, 36, start}) +
           text("gridfunc") + words({4, 1, 4, 3, 2, 12, 1}) + text("unit") + words({2}) +
           text(unit) + words({5, 4 * count, start + 36});
  };
  return header(static_cast<double>(header(0).size())) +
         packed<float>({4, 0, 0, -1, 2, 0, 0, 0, 6}, true) + packed<float>(values, true);
}

template <class Range>
void expect_scaled(const Range& actual, const Range& expected, double factor = 1) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_NEAR(actual[i], expected[i] * factor, 1e-13) << i;
  }
}

void expect_sample(const Grid& grid, double length = 1, double value = 1) {
  EXPECT_EQ(grid.mesh, (Mesh{2, 1, 3}));
  for (std::size_t i = 0; i < 3; ++i) expect_scaled(grid.cell[i], cell[i], length);
  expect_scaled(grid.values, one_to_six(), value);
}

void expect_vasp_sample(const Grid& grid) {
  expect_sample(grid, 1 / bohr, std::pow(bohr, 3) / 48);
  expect_scaled(grid.atoms.at(1).position, {1, 2, 3}, 1 / bohr);
}

using GridFormats = GridReading;

TEST_F(GridFormats, ACubeIsTransposedAndKeepsItsAtoms) {
  const auto grid = read(cube(), "chg.CUB");
  expect_sample(grid);
  EXPECT_EQ(grid.origin, (Vector3{0.5, 0, -1}));
  EXPECT_EQ(grid.atoms.at(0).number, 8);
  EXPECT_EQ(grid.atoms.at(0).position, (Vector3{1, 2, 3}));
  EXPECT_THAT(grid.warnings, IsEmpty());
}

TEST_F(GridFormats, ANegativePointCountMeansAngstromForLengthsOnly) {
  const auto grid = read(with(cube(), " 2 2 0 0", "-2 2 0 0"));
  expect_sample(grid, 1 / bohr);
  expect_scaled(grid.origin, {0.5, 0, -1}, 1 / bohr);
  expect_scaled(grid.atoms.at(0).position, {1, 2, 3}, 1 / bohr);
}

TEST_F(GridFormats, OfSeveralValuesAtAPointTheFirstIsTaken) {
  const auto head = cube().substr(0, cube().find(" 0.1D"));
  const std::string pairs = "1.0-9.0 3 9 5 9 2 9 4 9 6 9\n";
  expect_sample(read(with(head, "0 -1\n", "0 -1 2\n") + pairs));
  const auto orbitals = read(with(head, " 1 0.5", "-1 0.5") + " 2 21\n 22\n" + pairs);
  expect_sample(orbitals);
  EXPECT_THAT(orbitals.warnings, ElementsAre(HasSubstr("orbital")));
  expect_sample(read(with(cube(), " 1 0.5", "-1 0.5")));  // As Molcas writes it
}

TEST_F(GridFormats, EveryVaspHeaderGivesTheSameGrid) {
  const auto grid = read(chgcar(), "CHGCAR");
  expect_vasp_sample(grid);
  EXPECT_EQ(grid.atoms.at(0).number, 26);
  expect_vasp_sample(read(with(chgcar(), " 2.0", "-48")));
  expect_vasp_sample(
      read(with(chgcar(), " 2.0\n 2 0 0\n -0.5 1 0\n 0 0 3", "1 2 3\n4 0 0\n-1 1 0\n0 0 2")));
  expect_vasp_sample(read(with(chgcar(), "Direct\n 0 0 0\n 0.5 1 0.5",
                               "selective\nCartesian\n0 0 0 T T F\n0.5 1 1.5 F F F")));
  expect_vasp_sample(read(with(chgcar(), " Fe_pv O\n 1 1", "Fe\nO\n1\n1")));
  EXPECT_EQ(read(with(chgcar(), " Fe_pv O\n", "")).atoms.at(1).number, 0);
  EXPECT_EQ(read("Fe O" + with(chgcar(), " Fe_pv O\n", "")).atoms.at(1).number, 8);
}

TEST_F(GridFormats, VaspsLaterGridsAreNotAdded) {
  const std::string spin = " 0.6 0.0\n 2 1 3\n 9 9 9 9 9\n 9\n";
  expect_vasp_sample(read(chgcar() + spin));
  expect_vasp_sample(read(chgcar() + "augmentation occupancies 1 2\n 0.1 0.2\n" + spin));
}

TEST_F(GridFormats, AnXsfGridLosesItsEndPlanes) {
  const auto grid = read(xsf(), "a.xsf");
  expect_sample(grid, 1 / bohr);
  expect_scaled(grid.origin, {0.5, 0, -1}, 1 / bohr);
  ASSERT_EQ(grid.atoms.size(), 2U);
  EXPECT_EQ(grid.atoms[0].number, 31);
  EXPECT_EQ(grid.atoms[1].number, 33);
  EXPECT_THAT(grid.warnings, IsEmpty());
  expect_sample(read(with(xsf(), "BEGIN_DATAGRID_3D_a", "DATAGRID_3D_UNKNOWN")), 1 / bohr);
  EXPECT_EQ(read(with(xsf(), "PRIMCOORD\n 2 1", "ATOMS")).atoms.size(), 2U);
}

TEST_F(GridFormats, TheDensityUnitIsForCubeAndXsfValuesOnly) {
  const ReadOptions angstrom{.density_unit = formats::DensityUnit::angstrom};
  expect_sample(read(cube(), "a", angstrom), 1, std::pow(bohr, 3));
  expect_sample(read(xsf(), "a", angstrom), 1 / bohr, std::pow(bohr, 3));
  const auto grid = read(chgcar(), "a", angstrom);
  expect_vasp_sample(grid);
  EXPECT_THAT(grid.warnings, ElementsAre(HasSubstr("--density-unit")));
}

TEST_F(GridFormats, WhatIsNoPeriodicDensityDrawsAWarning) {
  const auto potential = ElementsAre(HasSubstr("a potential"));
  EXPECT_THAT(read(with(cube(), "\n\n", "\nElectrostatic potential\n")).warnings, potential);
  EXPECT_THAT(read(with(cube(), "\n\n", "\nPseudopotential density\n")).warnings, IsEmpty());
  EXPECT_THAT(read("Orbital value in real space" + cube()).warnings,
              ElementsAre(HasSubstr("an orbital")));
  EXPECT_THAT(read(with(cube(), "\n\n", "A potential scan\nElectron density\n")).warnings,
              IsEmpty());
  EXPECT_THAT(read(with(xsf(), "datagrid_3d_name", "Hartree_potential")).warnings, potential);
  EXPECT_THAT(read("\n\n0 0 0 0\n1 1 0 0\n1 0 1 0\n2 0 0 1\n0.6 -0.8\n").warnings,
              ElementsAre(HasSubstr("an orbital")));
  EXPECT_THAT(read("\n\n0 0 0 0\n1 1 0 0\n1 0 1 0\n2 0 0 1\n0.6 0.8\n").warnings, IsEmpty());
  EXPECT_THAT(read(chgcar(), "ELFCAR").warnings, ElementsAre(HasSubstr("localisation")));
  EXPECT_THAT(read("ATOMS" + chgcar()).warnings, IsEmpty());
  EXPECT_THAT(read(chgcar(), "LOCPOT").warnings, potential);
  EXPECT_THAT(read(gzipped(SiestaSample{}.binary()), "a.VH.gz").warnings, potential);
}

TEST_F(GridFormats, OneDifferingValueOnAnEndPlaneKeepsThemAll) {
  for (const auto& open : {with(xsf(), "3 4 3 3", "3 4 7 3"), with(xsf(), "5 5 6", "5 5 7"),
                           with(xsf(), "5\n 1 2 1", "5\n 1 7 1")}) {
    EXPECT_EQ(read(open).mesh, (Mesh{3, 2, 4}));
  }
}

TEST_F(GridFormats, GzipTabsAndWindowsLineEndsChangeNothing) {
  for (const auto& text : {cube(), chgcar(), xsf(), SiestaSample{}.text()}) {
    std::string windows = "\xEF\xBB\xBF";
    for (const char letter : text) windows += letter == '\n' ? "\r\n" : std::string{letter};
    EXPECT_EQ(read(windows).values, read(text).values);
    std::ranges::replace(windows, ' ', '\t');
    EXPECT_EQ(read(windows + "\r\n\t\r\n\r\n", "São João.GZ").values, read(text).values);
    EXPECT_EQ(read(gzipped(text), "a.gz").values, read(text).values);
  }
  const auto binary = SiestaSample{}.binary();
  EXPECT_EQ(read(gzipped(binary)).values, SiestaSample{}.values);
  EXPECT_THAT(refused(gzipped(binary.substr(0, 150))), HasSubstr("ends at byte 150"));
  EXPECT_THAT(refused(gzipped(binary + "x")), HasSubstr("too long"));
}

TEST_F(GridFormats, DamagedGzipIsRefusedEvenPastTheGrid) {
  auto bytes = gzipped(chgcar() + "augmentation" + std::string(1000000, ' '));
  EXPECT_THAT(refused(bytes.substr(0, bytes.size() - 9)), HasSubstr("truncated"));
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_THAT(refused(bytes), AllOf(HasSubstr("damaged"), HasSubstr("byte")));
}

TEST_F(GridFormats, DamageIsLocated) {
  const std::vector<std::array<std::string, 3>> cases{
      {"a.cube", with(cube(), " 2 4", " 2 *****"), "line 9 holds '*****'"},
      {"a.cube", with(cube(), " 1 -1 2 0", " 1 -1 2"), "line 5 should hold a point count"},
      {"a.cube", with(cube(), " 3 0 0 2", " 0 0 0 2"), "line 6 gives 0"},
      {"a.cube", with(cube(), " 6\n", ""), "truncated at line 10: it has 5 values"},
      {"a.cube", cube() + "7\n", "too long: line 11"},
      {"CHG", with(chgcar(), " 2.0", " 0"), "line 2 should hold VASP's scale"},
      {"CHG", with(chgcar(), " 0 0 3", " 0 0 0"), "volume"},
      {"CHG", with(chgcar(), "Direct\n", ""), "line 8 should hold Direct"},
      {"CHG", with(chgcar(), " 6\n", "augmentation\n"), "line 14 holds 'augmentation'"},
      {"CHG", with(chgcar(), " 2 1 3", " 2 1 2"), "too long: line 13"},
      {"CHG", chgcar() + "1 1 1 1 1\n1 1 1 1 1\n1\n", "too long"},
      {"a.xsf", "CRYSTAL\n", "line 2 should hold a 3-D grid"},
      {"a.xsf", with(xsf(), " 3 2 4", " 3 1 4"), "line 14 gives 1"},
      {"a.xsf", with(xsf(), " 3 2 4", " 3 2 3"), "too long: line 23"},
      {"a.xsf", with(xsf(), "5 6 5", "5 NaN 5"), "line 22 holds 'NaN'"},
      {"a.xsf", xsf().substr(0, xsf().find(" END")), "truncated"},
  };
  for (const auto& [name, text, cause] : cases) {
    EXPECT_THAT(refused(text, name), AllOf(HasSubstr(name), HasSubstr(cause)));
  }
}

TEST_F(GridFormats, AHugeMeshIsRefusedFromItsHeader) {
  for (const auto& text :
       {with(cube(), " 2 2 0 0", "2000000000 2 0 0"), with(chgcar(), " 2 1 3", "9999 9999 9999"),
        with(xsf(), " 3 2 4", "999 999 999")}) {
    EXPECT_THAT(refused(text), HasSubstr("cannot hold"));
    EXPECT_THAT(refused(gzipped(text)), HasSubstr("cannot hold"));
  }
  for (const auto& [mesh, cause] :
       {std::pair{"20000000 1 1", "2^24"}, {"8192 8192 4096", "host"}}) {
    write_file(folder / "CHG", with(chgcar(), " 2 1 3", mesh));
    std::filesystem::resize_file(folder / "CHG", std::size_t{1} << 40U);  // A hole
    EXPECT_THAT(refusal([&] { formats::read_grid(folder / "CHG"); }), HasSubstr(cause));
  }
}

TEST_F(GridFormats, TooMuchTextBeforeTheValuesIsRefused) {
  for (const auto& filler : {std::string(2'000'001, '\n'), std::string(65U << 20U, ' ')}) {
    EXPECT_THAT(refused("CRYSTAL\n" + filler, "a.xsf"), HasSubstr("before its values"));
  }
}

TEST_F(GridFormats, TooManyAtomsAreRefused) {
  std::string atoms = "ATOMS\n";
  for (int count = 0; count <= 500000; ++count) atoms += "1 0 0 0\n";
  EXPECT_THAT(refused(atoms, "a.xsf"), HasSubstr("over 500000 atoms"));
  for (const auto& text :
       {with(cube(), " 1 0.5", "500001 0.5"), with(chgcar(), " 1 1\n", " 500000 1\n")}) {
    EXPECT_THAT(refused(text), HasSubstr("over 500000 atoms"));
  }
}

TEST_F(GridFormats, ADensityThatOverflowsIsRefused) {
  EXPECT_THAT(refused(with(with(chgcar(), " 2.0", " 1e-9"), " 6\n", " 1e300\n")),
              HasSubstr("not finite"));
  const SiestaSample spins{.sizes = {1, 1, 1, 2}, .values = {1e308, 1e308}};
  EXPECT_THAT(refused(spins.text()), HasSubstr("not finite"));
}

TEST_F(GridFormats, RandomDamageGivesAFullGridOrARefusal) {
  std::mt19937 random{5};
  for (int round = 0; round < 450; ++round) {
    auto text = std::array{cube(), chgcar(), xsf()}[round % 3];
    for (int i = 0; i < 2; ++i) text[random() % text.size()] = "0123456789 \n-.E#"[random() % 16];
    refusal([&] {
      const auto grid = read(text, std::array{"a.cube", "CHG", "a.xsf"}[round % 3]);
      EXPECT_EQ(grid.values.size(), grid.mesh[0] * grid.mesh[1] * grid.mesh[2]);
    });
  }
}

TEST_F(GridFormats, ALongFileIsReadAcrossWindowsWithProgress) {
  constexpr std::size_t n1 = 43;
  constexpr std::size_t n3 = 2500;
  auto text = fmt::format("\n\n0 0 0 0\n{} 1 0 0\n1 0 1 0\n{} 0 0 1\n", n1, n3);
  std::vector<double> expected(n1 * n3);
  for (std::size_t i = 0; i < n1 * n3; ++i) {
    expected[i / n3 + n1 * (i % n3)] = static_cast<double>(i);
    text += std::to_string(i) + '.' + std::string(80, '0') + '\n';
  }
  std::vector<double> heard;
  const auto grid = read(text, "a", {.progress = [&](double done) { heard.push_back(done); }});
  EXPECT_TRUE(grid.values == expected);
  ASSERT_GT(heard.size(), 1U);
  EXPECT_TRUE(std::is_sorted(heard.begin(), heard.end()));
  EXPECT_EQ(heard.back(), 1);
  EXPECT_THAT(refused(with(text, "\n99999.", "\nx")), HasSubstr("line 100006"));
}

TEST_F(GridFormats, ANpyGridTakesItsCellByOption) {
  const ReadOptions options{.cell = cell};
  const auto bytes = npy_file("<f8", "(3, 1, 2)", packed<double>(one_to_six()));
  expect_sample(read(bytes, "a", options));
  expect_sample(read(gzipped(bytes), "a", options));
  expect_sample(read(npy_file(">f4", "(3, 1, 2)", packed<float>({1, 3, 5, 2, 4, 6}, true), true),
                     "a", options));
  EXPECT_THAT(refused(bytes), HasSubstr("--cell"));
  EXPECT_THAT(refused(with(bytes, "(3, 1, 2)", "(3, 2)   "), "a", options), HasSubstr("(3, 2)"));
  EXPECT_THAT(refused(npy_file("<f4", "(3, 0, 2)", ""), "a", options), HasSubstr("no points"));
  EXPECT_THAT(refused(npy_file("<f4", "(2, 1, 1)", packed<float>({1, NAN})), "a", options),
              HasSubstr("[1, 0, 0]"));
}

TEST_F(GridFormats, ANpyGridsIndicesMayBeInTheCellsOrder) {
  const ReadOptions options{.cell = cell, .axis_order = AxisOrder::xyz};
  const auto stored = [](const std::vector<double>& values, bool fortran_order) {
    return npy_file("<f8", "(2, 1, 3)", packed<double>(values), fortran_order);
  };
  expect_sample(read(stored({1, 3, 5, 2, 4, 6}, false), "a", options));
  expect_sample(read(stored(one_to_six(), true), "a", options));
  EXPECT_THAT(refused(stored({1, NAN, 3, 4, 5, 6}, false), "a", options), HasSubstr("[0, 0, 1]"));
  EXPECT_THAT(refused(stored({1, NAN, 3, 4, 5, 6}, true), "a", options), HasSubstr("[1, 0, 0]"));
  EXPECT_THAT(refused(npy_file("<f8", "(6,)", packed<double>(one_to_six())), "a", options),
              HasSubstr("(N1, N2, N3)"));
}

TEST_F(GridFormats, NetcdfAddsTwoComponentsAndNoticesTruncation) {
  const auto bytes = netcdf({0, 1, 2, 3, 4, 5, 1, 1, 1, 1, 1, 1});
  if (netcdf_library() == nullptr) {
    EXPECT_THAT(refused(bytes), HasSubstr("libnetcdf"));
    GTEST_SKIP() << "this build or this machine has no libnetcdf";
  }
  expect_sample(read(bytes));
  expect_sample(read(gzipped(bytes)));
  EXPECT_THAT(read(netcdf(one_to_six(), "Ry")).warnings, ElementsAre(HasSubstr("a potential")));
  EXPECT_THAT(refused(netcdf({1, 2, 3, NAN, 5, 6})), HasSubstr("(1, 0, 1)"));
  EXPECT_THAT(refused(with(bytes, "gridfunc", "pressure")), HasSubstr("no SIESTA grid"));
  // The counts of dimensions, of attributes and of variables
  for (const auto at : {12UL, bytes.find("cell") - 16, bytes.find("cell") - 8}) {
    EXPECT_THAT(refused(std::string{bytes}.replace(at, 4, "\x7F\xFF\xFF\xF0")),
                HasSubstr("up to 1 MiB"));
  }
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    EXPECT_THAT(refused(bytes.substr(0, size)), HasSubstr("truncated")) << size;
  }
}

TEST_F(GridFormats, AGzippedNetcdfHeaderIsReadFromTheFilesStart) {
  if (netcdf_library() == nullptr) GTEST_SKIP() << "there is no libnetcdf";
  const auto sized = [&](double n3) {
    const auto name = std::string{"n3"} + '\0' + '\0';
    return with(netcdf(one_to_six()), name + packed<std::int32_t>({3}, true),
                name + packed<std::int32_t>({n3}, true));
  };
  std::vector<double> more(800000 - 6);
  for (std::size_t i = 0; i < more.size(); ++i) more[i] = static_cast<double>(i + 7);
  const auto values = packed<float>(more, true);
  const auto whole = gzipped(sized(400000) + values);
  const auto grid = read(whole);
  EXPECT_EQ(grid.mesh, (Mesh{2, 1, 400000}));
  EXPECT_EQ(grid.values.back(), 800000);

  // A reader that went on to the end would find the cut.
  EXPECT_THAT(refused(whole.substr(0, whole.size() - 9)), HasSubstr("gzip data stop"));
  EXPECT_EQ(formats::read_grid(folder / "grid", GridPart::header).cell, cell);
  const auto huge = gzipped(sized(20000000) + values);
  EXPECT_THAT(refused(huge.substr(0, huge.size() - 9)), HasSubstr("2^24"));
}

TEST_F(GridFormats, EveryNetcdfContainerIsReadButNotAHugeMeshWithoutValues) {
  if (netcdf_library() == nullptr) GTEST_SKIP() << "there is no libnetcdf";
  const auto call = [&]<class... Types>(const char* name, Types... arguments) {
    EXPECT_EQ(reinterpret_cast<int (*)(Types...)>(dlsym(netcdf_library(), name))(arguments...), 0)
        << name;
  };
  const auto made = [&](int mode, std::size_t n3) {
    constexpr int float_type = 5;
    int file = 0;
    int id = 0;
    call("nc_create", (folder / "a.nc").c_str(), mode, &file);
    for (const auto& [name, length] :
         {std::pair{"xyz", 3UL}, {"spin", 1UL}, {"n1", 2UL}, {"n2", 1UL}, {"n3", n3}}) {
      call("nc_def_dim", file, name, length, &id);
    }
    call("nc_def_var", file, "cell", float_type, 2, std::array{0, 0}.data(), &id);
    call("nc_def_var", file, "gridfunc", float_type, 4, std::array{1, 4, 3, 2}.data(), &id);
    call("nc_put_att_text", file, id, "unit", std::size_t{9}, "1/Bohr**3");
    call("nc_enddef", file);
    call("nc_put_var_double", file, 0, cell[0].data());
    if (n3 == 3) call("nc_put_var_double", file, id, one_to_six().data());
    call("nc_close", file);
    return read_file(folder / "a.nc");
  };
  constexpr int wide_offsets = 0x200;
  constexpr int wide_counts = 0x20;
  constexpr int netcdf_4 = 0x1000;
  for (const int mode : {0, wide_offsets, wide_counts, netcdf_4})
    expect_sample(read(made(mode, 3)));
  EXPECT_THAT(refused(made(netcdf_4, 16000000)), HasSubstr("cannot hold a 2 x 1 x 16000000 mesh"));
}

TEST_F(GridFormats, AWrittenPotentialKeepsAtomsAndOriginAndStatesItsUnit) {
  auto grid = read(xsf());
  grid.values[1] = -1.0 / 3;
  for (const std::string name : {"v.cube", "v.xsf", "LOCPOT"}) {
    SCOPED_TRACE(name);
    const bool vasp = name == "LOCPOT";
    formats::write_potential<double>(folder / name, grid, grid.values);
    EXPECT_THAT(read_file(folder / name), HasSubstr(vasp ? "potential in eV" : "potential in Ry"));
    const auto copy = formats::read_grid(folder / name);
    EXPECT_EQ(copy.mesh, grid.mesh);
    expect_scaled(copy.values, grid.values, vasp ? 13.605693122994 : 1);
    for (std::size_t i = 0; i < 3; ++i) expect_scaled(copy.cell[i], grid.cell[i]);
    expect_scaled(copy.origin, grid.origin, vasp ? 0 : 1);
    ASSERT_EQ(copy.atoms.size(), 2U);
    EXPECT_EQ(copy.atoms[0].number, 31);
    expect_scaled(copy.atoms[0].position, vasp ? Vector3{0.5, 2, 4} : Vector3{1, 2, 3}, 1 / bohr);
  }
  for (const char* name : {"CHGCAR", "LOCPOT.gz", "LOCPOT.xz", "ELFCAR", "v.cube.gz"}) {
    EXPECT_THAT(refusal([&] { formats::check_grid_output(folder / name, "in"); }),
                HasSubstr("no output format"));
  }
}

}  // namespace
}  // namespace crosskern::test
