// Flows and terrain whose results are known as formulas.

#include <functional>

#include "crosskern/terrain.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/workloads/turbulence_harness.hpp"

namespace crosskern::test {
namespace {

constexpr std::size_t nz = 12;
constexpr std::size_t nx = 7;
constexpr std::size_t ny = 6;
constexpr double dx = 400;
constexpr double dy = 250;
constexpr double dz = 200;
constexpr double lid = (nz - 2) * dz;

/// A value at a place, in metres from the first centre and above the sea.
using Formula = std::function<double(double x, double y, double z)>;

double zero(double, double, double) { return 0; }

/// Even levels over a plane.
struct Slope {
  double elevation = 0;
  double along_x = 0;
  double along_y = 0;

  /// `i` and `j` count from 0, with halves for the faces.
  [[nodiscard]] double ground(double i, double j) const {
    return elevation + along_x * i * dx + along_y * j * dy;
  }

  /// At the centres, or so many cells east, north and up from them.
  [[nodiscard]] std::vector<float> sample(const Formula& formula, double east = 0, double north = 0,
                                          double up = 0) const {
    std::vector<float> values;
    for (std::size_t cell = 0; cell < nz * nx * ny; ++cell) {
      const auto column = cell / nz;
      const auto row = column / nx;
      const double i = static_cast<double>(column % nx) + east;
      const double j = static_cast<double>(row) + north;
      const double level = (static_cast<double>(cell % nz) - 0.5 + up) * dz;
      const double h = ground(i, j);
      values.push_back(static_cast<float>(formula(i * dx, j * dy, h + level * (1 - h / lid))));
    }
    return values;
  }
};

constexpr Slope plateau{500};
constexpr Slope hillside{300, 0.1, -0.06};

struct Land {
  explicit Land(const Slope& slope) {
    for (std::size_t k = 0; k < nz; ++k) {
      faces.push_back(static_cast<float>(static_cast<double>(k) * dz));
      centres.push_back(faces.back() - static_cast<float>(dz / 2));
    }
    for (std::size_t j = 0; j < ny; ++j) {
      for (std::size_t i = 0; i < nx; ++i) {
        elevation.push_back(
            static_cast<float>(slope.ground(static_cast<double>(i), static_cast<double>(j))));
      }
    }
  }

  [[nodiscard]] Terrain terrain() const { return {nx, ny, dx, dy, centres, faces, elevation}; }

  std::vector<float> centres;
  std::vector<float> faces;
  std::vector<float> elevation;
};

/// A whole step in dry, neutral air of density 1.
TurbulenceCase flow(const Slope& slope, Closure closure, const Formula& u, const Formula& v = zero,
                    const Formula& w = zero) {
  TurbulenceCase p;
  const TerrainMetrics metrics{Land{slope}.terrain()};
  p.set_grid(metrics.grid());
  p.strain = p.bruvais = p.mxdefm = true;
  p.tkemy = closure == Closure::mellor_yamada;
  p.settings = {.closure = closure, .moisture_level = 0};
  p.u = slope.sample(u, 0.5);
  p.v = slope.sample(v, 0, 0.5);
  p.w = slope.sample(w, 0, 0, 0.5);
  p.potential_temperature.assign(p.cells(), 300);
  p.density.assign(p.cells(), 1);
  p.tke.assign(p.cells(), 0.5);
  p.tke_tendency.assign(p.cells(), 0);
  return p;
}

/// Each active cell must be within `relative` of its formula, plus `absolute`.
testing::AssertionResult follows(const std::vector<float>& found, const Slope& slope,
                                 const Formula& formula, double relative, double absolute = 0) {
  const auto expected = slope.sample(formula);
  for (std::size_t cell = 0; cell < expected.size(); ++cell) {
    const auto inside = [](std::size_t index, std::size_t n) { return index > 0 && index + 1 < n; };
    if (!inside(cell % nz, nz) || !inside(cell / nz % nx, nx) || !inside(cell / nz / nx, ny))
      continue;
    const float want = expected[cell];
    if (std::abs(found.at(cell) - want) <= relative * std::abs(want) + absolute) continue;
    return testing::AssertionFailure()
           << "cell " << cell << " is " << found[cell] << ", not " << want;
  }
  return testing::AssertionSuccess();
}

class TurbulenceClosedForm : public DeviceTest {
 protected:
  static constexpr double rate = 0.01;

  /// In units of the rate squared: D_h and D_v of the split form, and the full form.
  static void check_strain(const Slope& slope, const Formula& u, const Formula& v, const Formula& w,
                           double horizontal, double vertical, double full) {
    for (const auto closure : {Closure::anisotropic, Closure::isotropic}) {
      const auto problem = flow(slope, closure, u, v, w);
      const auto holds = [&](const std::vector<float>& found, double split) {
        const double value = (closure == Closure::isotropic ? full : split) * rate * rate;
        return follows(
            found, slope, [&](auto...) { return value; }, 1e-5, 1e-9 * rate * rate);
      };
      for (const auto& results : {run(context(), problem), run_routines(context(), problem)}) {
        EXPECT_TRUE(holds(results[Output::horizontal_deformation], horizontal))
            << describe(problem);
        EXPECT_TRUE(holds(results[Output::vertical_deformation], vertical)) << describe(problem);
      }
    }
  }

  static double with_x(double x, double, double) { return rate * x; }
  static double with_y(double, double y, double) { return rate * y; }
  static double with_z(double, double, double z) { return rate * z; }
  static double against_y(double, double y, double) { return -rate * y; }
};

TEST_P(TurbulenceClosedForm, LinearWindsHaveTheirDeformation) {
  for (const auto& slope : {plateau, hillside}) {
    SCOPED_TRACE(slope.along_x);
    check_strain(slope, against_y, with_x, zero, 0, 0, 0);  // Solid rotation
    check_strain(slope, with_y, zero, zero, 1, 0, 1);
    check_strain(slope, with_x, against_y, zero, 4, 0, 4);
    check_strain(slope, with_z, with_z, zero, 0, 2, 2);  // The slope terms cancel the terrain.
  }
  check_strain(plateau, with_x, with_y, with_z, 4, 0, 0);  // Expansion
}

TEST_P(TurbulenceClosedForm, IsothermalAirHasItsBuoyancyFrequency) {
  constexpr double scale = 1004 * 250 / 9.8;  // Theta grows by e in so many metres.
  auto problem = flow(hillside, Closure::anisotropic, zero);
  problem.potential_temperature =
      hillside.sample([](double, double, double z) { return 250 * std::exp(z / scale); });
  problem.vapour.assign(problem.cells(), 0.01F);
  problem.total_water = problem.vapour;
  problem.settings.moisture_level = 1;
  for (const auto variant : {Buoyancy::simple, Buoyancy::moist}) {
    problem.settings.buoyancy = variant;
    const auto results = run(context(), problem);
    EXPECT_TRUE(follows(
        results[Output::buoyancy], hillside, [](auto...) { return 9.8 / scale; }, 1e-4));
    EXPECT_TRUE(follows(
        results[Output::richardson], hillside, [](auto...) { return 1. / 3; }, 1e-7));
    EXPECT_TRUE(follows(results[Output::vertical_scalar], hillside, zero, 0));
  }
}

TEST_P(TurbulenceClosedForm, NeutralShearMixesAsItsLengthSquared) {
  const double length = 0.2 * dz * (1 - plateau.elevation / lid);
  const auto isotropic = run(context(), flow(plateau, Closure::isotropic, with_z));
  EXPECT_TRUE(follows(isotropic[Output::buoyancy], plateau, zero, 0));
  EXPECT_TRUE(follows(
      isotropic[Output::vertical_scalar], plateau,
      [&](auto...) { return 3 * length * length * rate; }, 1e-5));

  const auto anisotropic = run(context(), flow(plateau, Closure::anisotropic, with_z));
  const auto blended = [](double, double, double z) {
    return rate / (std::pow(0.4 * (z - plateau.elevation), -2) + std::pow(0.2 * dx, -2));
  };
  EXPECT_TRUE(follows(anisotropic[Output::vertical_momentum], plateau, blended, 1e-5));
  EXPECT_TRUE(follows(
      anisotropic[Output::horizontal_momentum], plateau,
      [](auto...) { return 0.075 * std::pow(dx * dx, 0.666667); }, 1e-5));
}

TEST_P(TurbulenceClosedForm, EvenTurbulenceInCalmNeutralAirOnlyDecays) {
  const auto results = run(context(), flow(plateau, Closure::mellor_yamada, zero));
  const auto length = [](double z) {
    return 1 / (1 / (0.4 * (z - plateau.elevation)) + 1 / (0.05 * (lid - plateau.elevation)));
  };
  const auto times = [&](double factor) -> Formula {
    return [=](double, double, double z) { return factor * length(z); };
  };
  EXPECT_TRUE(follows(results[Output::vertical_momentum], plateau, times(0.6992), 1e-5));
  EXPECT_TRUE(follows(results[Output::vertical_scalar], plateau, times(0.74), 1e-5));
  EXPECT_TRUE(follows(results[Output::vertical_tke], plateau, times(0.2), 1e-5));
  EXPECT_TRUE(follows(
      results[Output::tke_tendency], plateau,
      [&](double, double, double z) { return -1 / (16.6 * length(z)); }, 1e-5));
}

TEST_P(TurbulenceClosedForm, AirWithNoTurbulenceDoesNotMixAndGainsNone) {
  auto problem = flow(hillside, Closure::mellor_yamada, with_z);
  problem.tke.assign(problem.cells(), 0);
  problem.tke_tendency.assign(problem.cells(), 0.25);
  for (const double lapse : {-0.003, 0.0, 0.003}) {
    problem.potential_temperature =
        hillside.sample([&](double, double, double z) { return 300 + lapse * z; });
    for (const auto& results : {run(context(), problem), run_routines(context(), problem)}) {
      for (const auto output :
           {Output::vertical_momentum, Output::vertical_scalar, Output::vertical_tke}) {
        EXPECT_TRUE(follows(results[output], hillside, zero, 0)) << lapse;
      }
      EXPECT_EQ(results[Output::tke_tendency], problem.tke_tendency) << lapse;
    }
  }
}

TEST_P(TurbulenceClosedForm, TheFaintestTurbulenceDiffusesItselfInProportion) {
  // In neutral air its length is 0.75 q / 1e-10, and so K_e = 0.2 l q = 3e9 e.
  auto problem = flow(plateau, Closure::mellor_yamada, with_z);
  for (const float tke : {1e-33F, 1e-36F, 2e-38F, 1e-40F, 1e-45F}) {
    problem.tke.assign(problem.cells(), tke);
    const auto results = run(context(), problem);
    const auto& found = results[Output::vertical_tke];
    const bool is_flushed = tke < std::numeric_limits<float>::min() &&
                            device().dialect == Dialect::opencl && follows(found, plateau, zero, 0);
    EXPECT_TRUE(is_flushed || follows(
                                  found, plateau, [&](auto...) { return 3e9 * tke; }, 1e-5))
        << tke;
    EXPECT_TRUE(agrees(problem, results)) << tke;
  }
}

CROSSKERN_TEST_ON(TurbulenceClosedForm, devices());

TEST(TerrainMetrics, OfAPlaneUnderALinearMapFactorAreExact) {
  const Land land{hillside};
  const auto factor = [](double i, double j) { return 1 + 0.01 * i + 0.02 * j; };
  std::vector<float> factors;
  for (std::size_t j = 0; j < ny; ++j) {
    for (std::size_t i = 0; i < nx; ++i) {
      factors.push_back(static_cast<float>(factor(static_cast<double>(i), static_cast<double>(j))));
    }
  }
  auto terrain = land.terrain();
  terrain.map_factor = factors;
  std::optional original{TerrainMetrics{terrain}};
  const auto metrics = *original;
  original.reset();
  const auto g = metrics.grid();

  struct Point {
    double east, north;
    std::span<const float> jacobian, inverse_x, inverse_y, slope_x, slope_y;
  };
  for (const auto& point :
       {Point{0, 0, g.jacobian, g.inverse_spacing_x, g.inverse_spacing_y, g.slope_x, g.slope_y},
        Point{0.5, 0, g.jacobian_u, g.inverse_spacing_x_u, {}, g.slope_x_u, {}},
        Point{0, 0.5, g.jacobian_v, {}, g.inverse_spacing_y_v, {}, g.slope_y_v},
        Point{0.5, 0.5, g.jacobian_m, g.inverse_spacing_x_m, g.inverse_spacing_y_m, g.slope_x_m,
              g.slope_y_m}}) {
    ASSERT_EQ(point.jacobian.size(), nx * ny);
    for (std::size_t at = 0; at < nx * ny; ++at) {
      const auto row = at / nx;
      const double i = static_cast<double>(at % nx) + point.east;
      const double j = static_cast<double>(row) + point.north;
      const auto check = [&](std::span<const float> map, double value) {
        if (map.empty()) return;
        EXPECT_NEAR(map[at], value, 2e-6 * std::abs(value)) << i << ", " << j;
      };
      const double jacobian = 1 - hillside.ground(i, j) / lid;
      check(point.jacobian, jacobian);
      check(point.inverse_x, factor(i, j) / dx);
      check(point.inverse_y, factor(i, j) / dy);
      if (i > 0 && i < nx - 1) check(point.slope_x, hillside.along_x * factor(i, j) / jacobian);
      if (j > 0 && j < ny - 1) check(point.slope_y, hillside.along_y * factor(i, j) / jacobian);
    }
  }
}

TEST(TerrainMetrics, AreFlatByDefaultAndOwnTheirLevels) {
  Land land{hillside};
  land.elevation.clear();
  const TerrainMetrics metrics{land.terrain()};
  const auto faces = land.faces;
  std::fill(land.faces.begin(), land.faces.end(), NAN);
  const auto grid = metrics.grid();
  const auto values = [](std::span<const float> s) { return std::vector(s.begin(), s.end()); };
  EXPECT_EQ(grid.nz, nz);
  EXPECT_EQ(values(grid.face_heights), faces);
  EXPECT_EQ(values(grid.jacobian_m), std::vector<float>(nx * ny, 1));
  EXPECT_EQ(values(grid.slope_y), std::vector<float>(nx * ny, 0));
  EXPECT_EQ(values(grid.inverse_spacing_x), std::vector<float>(nx * ny, 1 / 400.F));
}

TEST(TerrainMetrics, NameTheMemberThatIsWrong) {
  const Land land{hillside};
  const auto refused = [&](const std::string& name, auto member, auto value) {
    auto terrain = land.terrain();
    terrain.*member = value;
    return throws<InputError>([&] { const TerrainMetrics metrics{terrain}; }, {name}) << name;
  };
  const auto with = [](std::vector<float> values, float value) {
    values.at(5) = value;
    return values;
  };
  EXPECT_TRUE(refused("nx", &Terrain::nx, 0U));
  EXPECT_TRUE(refused("ny", &Terrain::ny, 0U));
  for (const float bad : {0.F, -1.F, NAN, HUGE_VALF}) {
    EXPECT_TRUE(refused("spacing_x", &Terrain::spacing_x, bad));
    EXPECT_TRUE(refused("spacing_y", &Terrain::spacing_y, bad));
    EXPECT_TRUE(refused("centre_heights", &Terrain::centre_heights, with(land.centres, bad)));
    EXPECT_TRUE(refused("face_heights", &Terrain::face_heights, with(land.faces, bad)));
  }
  EXPECT_TRUE(refused("face_heights", &Terrain::face_heights, std::span<const float>{}));
  EXPECT_TRUE(
      refused("centre_heights", &Terrain::centre_heights, std::span{land.centres}.first(nz - 1)));
  EXPECT_TRUE(refused("elevation", &Terrain::elevation, std::span{land.elevation}.subspan(1)));
  for (const float bad : {NAN, float{lid}}) {
    EXPECT_TRUE(refused("elevation", &Terrain::elevation, with(land.elevation, bad)));
  }
  const std::vector<float> ones(nx * ny, 1);
  for (const auto& [name, member] : {std::pair{"map_factor", &Terrain::map_factor},
                                     std::pair{"map_factor_u", &Terrain::map_factor_u},
                                     std::pair{"map_factor_v", &Terrain::map_factor_v},
                                     std::pair{"map_factor_m", &Terrain::map_factor_m}}) {
    EXPECT_TRUE(refused(name, member, std::span{ones}.subspan(1)));
    for (const float bad : {0.F, NAN}) EXPECT_TRUE(refused(name, member, with(ones, bad)));
  }
}

}  // namespace
}  // namespace crosskern::test
