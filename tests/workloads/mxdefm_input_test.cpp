// What MXDEFM refuses. Each message must name the setting or the field.

#include <cmath>
#include <functional>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/workloads/mxdefm_harness.hpp"

namespace crosskern::test {
namespace {

using Case = TurbulenceCase;

class MxdefmInput : public DeviceTest {
 protected:
  static constexpr std::size_t middle = 7;  // An active column

  static Case sound(Closure closure) {
    Random random{30};
    auto problem = random_case(random, {closure}, {6, 5, 4});
    problem.active = {2, 4, 2, 3};
    problem.lowest_level.assign(20, 2);
    problem.settings.floor_strength = -1;
    problem.horizontal_deformation = random.reals<float>(120, 0, 1e-4);
    problem.density = random.reals<float>(120, 0.5, 1);
    problem.vertical_deformation = random.reals<float>(120, 0, 1e-4);
    problem.buoyancy = random.reals<float>(120, -1e-4, 0);
    return problem;
  }

  static testing::AssertionResult refused(const std::string& word,
                                          const std::function<void(Case&)>& spoil,
                                          Closure closure = Closure::anisotropic) {
    auto problem = sound(closure);
    spoil(problem);
    return throws<InputError>([&] { make_routine(context(), problem); }, {word});
  }
};

TEST_P(MxdefmInput, RefusesAGridWithNoRoom) {
  EXPECT_TRUE(refused(
      "nz", [](Case& p) { p.nz = 3; }, Closure::mellor_yamada));
  EXPECT_TRUE(refused("nx", [](Case& p) { p.nx = 0; }));
  EXPECT_TRUE(refused("ny", [](Case& p) { p.ny = 0; }));
  const std::vector<float> spacing(4, 1e-3F);
  EXPECT_TRUE(throws<InputError>(
      [&] { Mxdefm(context(), {.nz = 4, .nx = 2, .ny = 2, .inverse_spacing_x = spacing}, {}); }));
}

TEST_P(MxdefmInput, RefusesAGridBeyondTheDevice) {
  const std::vector<float> spacing(16, 1e-3F);
  for (const std::size_t nz : {std::size_t{1} << 44U, (std::size_t{1} << 60U) + 1}) {
    EXPECT_TRUE(throws<Unsupported>(
        [&] { Mxdefm(context(), {.nz = nz, .nx = 4, .ny = 4, .inverse_spacing_x = spacing}, {}); },
        {device().id}));
  }
}

TEST_P(MxdefmInput, RefusesColumnsOutsideTheGrid) {
  for (const ColumnRange range :
       {ColumnRange{0, 4, 2, 3}, ColumnRange{2, 6, 2, 3}, ColumnRange{2, 4, 0, 3},
        ColumnRange{2, 4, 2, 5}, ColumnRange{4, 2, 2, 3}, ColumnRange{2, 4, 3, 1}}) {
    EXPECT_TRUE(refused("active", [&](Case& p) { p.active = range; }));
  }
}

TEST_P(MxdefmInput, RefusesALowestLevelOutsideTheColumn) {
  for (const std::int32_t level : {-1, 0, 1, 5, 65538}) {
    EXPECT_TRUE(refused("lowest_level", [&](Case& p) { p.lowest_level[middle] = level; })) << level;
  }
}

TEST_P(MxdefmInput, RefusesGridArraysOfTheWrongSizeOrNotFinite) {
  EXPECT_TRUE(refused("lowest_level", [](Case& p) { p.lowest_level.pop_back(); }));
  for (const auto& entry :
       {std::pair{"inverse_spacing_x", &Case::inverse_spacing_x},
        std::pair{"jacobian", &Case::jacobian}, std::pair{"floor_factor", &Case::floor_factor},
        std::pair{"centre_heights", &Case::centre_heights},
        std::pair{"face_heights", &Case::face_heights}}) {
    const auto* const name = entry.first;
    const auto array = entry.second;
    const auto closure =
        array == &Case::floor_factor ? Closure::mellor_yamada : Closure::anisotropic;
    const auto spoil = [&](Case& p) { (p.*array)[(p.*array).size() == p.nz ? 2 : middle] = NAN; };
    EXPECT_TRUE(refused(
        name, [&](Case& p) { (p.*array).clear(); }, closure));
    EXPECT_TRUE(refused(
        name, [&](Case& p) { (p.*array).push_back(1e6F); }, closure));
    EXPECT_TRUE(refused(name, spoil, closure)) << name;
  }
  EXPECT_TRUE(refused("inverse_spacing_x", [](Case& p) { p.inverse_spacing_x[middle] = 0; }));
}

TEST_P(MxdefmInput, RefusesBadSettings) {
  EXPECT_TRUE(refused("closure", [](Case& p) { p.settings.closure = static_cast<Closure>(4); }));
  for (const float ratio : {0.F, -1.F, NAN}) {
    EXPECT_TRUE(refused("scalar_ratio", [&](Case& p) { p.settings.scalar_ratio = ratio; }));
  }
  EXPECT_TRUE(
      refused("horizontal_constant", [](Case& p) { p.settings.horizontal_constant = NAN; }));
  EXPECT_TRUE(refused("vertical_constant", [](Case& p) { p.settings.vertical_constant = NAN; }));
  EXPECT_TRUE(refused("floor_strength", [](Case& p) { p.settings.floor_strength = HUGE_VALF; }));
}

TEST_P(MxdefmInput, RefusesAWrongFieldAndWritesNothing) {
  const auto problem = sound(Closure::anisotropic);
  auto routine = make_routine(context(), problem);
  MixingArrays arrays{context(), problem, Arrangement::all(Place::host)};
  const auto before = arrays.outputs();
  auto other = open();
  Buffer<float> foreign{other, problem.density.size()};
  Buffer<float> too_long{context(), problem.density.size() + 1};
  std::vector<float> too_short(problem.density.size() - 1);

  const auto check = [&](const std::string& name, auto field) {
    const auto run_with = [&](auto&& array) {
      auto fields = arrays.fields();
      fields.*field = array;
      routine.run(fields);
    };
    EXPECT_TRUE(throws<InputError>([&] { run_with(too_long); }, {name}));
    EXPECT_TRUE(throws<InputError>([&] { run_with(too_short); }, {name}));
    EXPECT_TRUE(throws<InputError>([&] { run_with(std::span<float>{}); }, {name}));
    EXPECT_TRUE(throws<InputError>([&] { run_with(foreign); }, {"context"}));
  };
  check("horizontal_deformation", &MixingFields::horizontal_deformation);
  check("density", &MixingFields::density);
  check("vertical_deformation", &MixingFields::vertical_deformation);
  check("buoyancy", &MixingFields::buoyancy);
  check("horizontal_momentum", &MixingFields::horizontal_momentum);
  check("vertical_momentum", &MixingFields::vertical_momentum);
  check("vertical_scalar", &MixingFields::vertical_scalar);
  check("richardson", &MixingFields::richardson);
  EXPECT_TRUE(arrays.outputs() == before);
  EXPECT_TRUE(runs_right(context(), routine, problem, Arrangement::all(Place::host)));
}

TEST_P(MxdefmInput, RefusesOutputsThatOverlapOtherFields) {
  const auto problem = sound(Closure::anisotropic);
  auto routine = make_routine(context(), problem);
  MixingArrays arrays{context(), problem, Arrangement::all(Place::device)};
  auto twice = arrays.fields();
  twice.richardson = twice.vertical_scalar;
  EXPECT_TRUE(throws<InputError>([&] { routine.run(twice); }, {"richardson", "vertical_scalar"}));

  std::vector<float> both(problem.density.size() + 1, 1);
  auto shifted = arrays.fields();
  shifted.density = std::span{both}.first(problem.density.size());
  shifted.richardson = std::span{both}.subspan(1);
  EXPECT_TRUE(throws<InputError>([&] { routine.run(shifted); }, {"richardson", "density"}));
}

CROSSKERN_TEST_ON(MxdefmInput, devices());

}  // namespace
}  // namespace crosskern::test
