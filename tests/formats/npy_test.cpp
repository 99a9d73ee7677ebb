#include "formats/npy.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/formats/samples.hpp"

namespace crosskern::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;

class NpyFile : public testing::Test {
 protected:
  template <class T = float>
  std::vector<T> read(const std::string& bytes, const formats::Shape& shape = {2, 3}) const {
    write_file(folder / "a.npy", bytes);
    return formats::read_npy<T>(folder / "a.npy", shape);
  }

  template <class T = float>
  std::string refused(const std::string& bytes) const {
    return refusal([&] { read<T>(bytes); });
  }

  const std::vector<double> values{1, -2, 3, 4, 5, 600};
  const std::string good = npy_file("<f4", "(2, 3)", packed<float>(values));
  TemporaryFolder folder;
};

TEST_F(NpyFile, EveryTypeAndByteOrderGivesTheSameValues) {
  for (const bool big : {false, true}) {
    const std::string order = big ? ">" : "<";
    for (const auto& bytes :
         {npy_file(order + "f4", "(2, 3)", packed<float>(values, big)),
          npy_file(order + "f8", "(2, 3)", packed<double>(values, big)),
          npy_file(order + "i2", "(2, 3)", packed<std::int16_t>(values, big)),
          npy_file(order + "f2", "(2, 3)",
                   packed<std::uint16_t>({0x3c00, 0xc000, 0x4200, 0x4400, 0x4500, 0x60b0}, big)),
          npy_file(order + "i4", "(2,3)", packed<std::int32_t>(values, big)),
          npy_file(order + "i8", "(2L, 3L)", packed<std::int64_t>(values, big))}) {
      EXPECT_THAT(read<float>(bytes), ElementsAreArray(values));
      EXPECT_THAT(read<std::int32_t>(bytes), ElementsAreArray(values));
    }
  }
}

TEST_F(NpyFile, ShortAndUnsignedTypesKeepTheirWholeRange) {
  const auto ends = [&]<class Stored>(const char* type, Stored /*zero*/, double low, double high) {
    EXPECT_THAT(
        read<double>(npy_file(type, "(2,)", packed<Stored>({low, high}, *type == '>')), {2}),
        ElementsAre(low, high))
        << type;
  };
  ends("|b1", std::uint8_t{}, 0, 1);
  ends("|i1", std::int8_t{}, -128, 127);
  ends("|u1", std::uint8_t{}, 2, 255);
  ends(">u2", std::uint16_t{}, 2, 65535);
  ends("<u4", std::uint32_t{}, 2, 0x1p32 - 1);
  ends(">u8", std::uint64_t{}, 2, 0x1p63);
  EXPECT_THAT(read<double>(npy_file("<f2", "(3,)", packed<std::uint16_t>({1, 0x400, 0xfbff})), {3}),
              ElementsAre(0x1p-24, 0x1p-14, -65504));
  EXPECT_THAT(refused(npy_file("<f2", "(2, 3)", packed<std::uint16_t>({0, 0, 0x7e00, 0, 0, 0}))),
              AllOf(HasSubstr("[0, 2]"), HasSubstr("not finite")));
}

TEST_F(NpyFile, TakesOneTimeStepButNotTwo) {
  EXPECT_THAT(read(npy_file("<f4", "(1, 2, 3)", packed<float>(values))), ElementsAreArray(values));
  EXPECT_THAT(read(npy_file("<f4", "(1, 1, 2, 3)", packed<float>({1, 4, -2, 5, 3, 600}), true)),
              ElementsAreArray(values));
  EXPECT_THAT(read(npy_file("<f4", "(1, 1, 6)", packed<float>(values)), {1, 6}),
              ElementsAreArray(values));
  EXPECT_THAT(refused(npy_file("<f4", "(2, 2, 3)", packed<float>(values) + packed<float>(values))),
              HasSubstr("has shape (2, 2, 3)"));
  EXPECT_THAT(refused(npy_file("<f4", "(2, 3, 1)", packed<float>(values))), HasSubstr("has shape"));
}

TEST_F(NpyFile, FortranOrderIsTransposed) {
  // Element [a, b, c] is 100 a + 10 b + c, and a runs fastest in the file.
  const auto data = packed<float>({0, 100, 10, 110, 20, 120, 1, 101, 11, 111, 21, 121});
  EXPECT_THAT(read(npy_file("<f4", "(2, 3, 2)", data, true), {2, 3, 2}),
              ElementsAre(0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121));
}

TEST_F(NpyFile, ReadsVersionTwoWithKeysInAnyOrder) {
  const std::string header = R"({"shape":(6,),"fortran_order":False,"descr":"<f8"})";
  const auto bytes = "\x93NUMPY" + packed<char>({2, 0}) +
                     packed<std::uint32_t>({static_cast<double>(header.size())}) + header +
                     packed<double>(values);
  EXPECT_EQ(read<double>(bytes, {6}), values);
}

TEST_F(NpyFile, WritesTheBytesThatNumPyWrote) {
  const std::vector<std::pair<std::string, formats::Shape>> files{
      {"in_dn0.npy", {11, 13, 19}}, {"in_dxt.npy", {11, 13}}, {"in_zt.npy", {19}}};
  for (const auto& [name, shape] : files) {
    const auto original = data_folder() / "brams/mxdefm_idiffk2" / name;
    formats::OutputFile file{folder / name};
    formats::write_npy<float>(file, shape, formats::read_npy<float>(original, shape));
    file.commit();
    EXPECT_TRUE(read_file(folder / name) == read_file(original)) << name;
  }
}

TEST_F(NpyFile, AnotherShapeIsRefusedEvenAtTheSameSize) {
  EXPECT_THAT(refused(npy_file("<f4", "(3, 2)", packed<float>(values))),
              AllOf(HasSubstr("a.npy"), HasSubstr("(3, 2)"), HasSubstr("(2, 3)")));
}

TEST_F(NpyFile, AWrongLengthIsRefused) {
  for (std::size_t size = 6; size < good.size(); ++size) {
    EXPECT_THAT(refused(good.substr(0, size)), HasSubstr("truncated")) << size;
  }
  EXPECT_THAT(refused(good + "x"), HasSubstr("too long"));
  EXPECT_THAT(refusal([&] {
                read(npy_file("<f4", "(4294967296, 4294967296)", ""), {1UL << 32, 1UL << 32});
              }),
              HasSubstr("truncated"));
}

TEST_F(NpyFile, AHeaderPastItsLimitsIsRefused) {
  const auto version_2 = [](const std::string& dictionary) {
    return std::string{"\x93NUMPY\x02"} + '\0' +
           packed<std::uint32_t>({static_cast<double>(dictionary.size())}) + dictionary;
  };
  std::string axes;
  for (int axis = 0; axis < 65; ++axis) axes += "1,";
  EXPECT_THAT(
      refused(version_2("{'descr': '<f4', 'fortran_order': True, 'shape': (" + axes + ")}")),
      HasSubstr("over 64 axes"));
  EXPECT_THAT(refused(version_2(std::string(65537, ' '))), HasSubstr("64 KiB"));
}

TEST_F(NpyFile, OtherContentIsNamed) {
  EXPECT_THAT(refused("1 2 3 4 5 6"), HasSubstr("not a .npy file"));
  for (const std::string type : {"<c8", "|O", "<f16", ""}) {
    EXPECT_THAT(refused(npy_file(type, "(2, 3)", "")), HasSubstr("type '" + type + "'"));
  }
  EXPECT_THAT(refused(npy_file("<f4", "(2, -3)", "")), HasSubstr("shape '2, -3'"));
  EXPECT_THAT(refused(std::string{good}.replace(good.find("shape"), 1, "x")),
              HasSubstr("no 'shape'"));
}

TEST_F(NpyFile, AValueThatDoesNotFitIsLocated) {
  const auto with = [](double value) {
    return npy_file("<f8", "(2, 3)", packed<double>({0, 0, 0, 0, value, 0}));
  };
  EXPECT_THAT(refused(with(NAN)), AllOf(HasSubstr("[1, 1]"), HasSubstr("not finite")));
  EXPECT_THAT(refused(with(1e39)), HasSubstr("beyond 32 bits"));
  EXPECT_THAT(refused<std::int32_t>(with(0x1p32 + 2)), HasSubstr("beyond 32 bits"));
  EXPECT_THAT(refused<std::int32_t>(with(2.5)), HasSubstr("whole number"));
}

}  // namespace
}  // namespace crosskern::test
