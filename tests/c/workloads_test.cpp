// Both workloads through the C API, against the reference data. The bindings are the same for
// every device, so the quickest one serves.
#include <gmock/gmock.h>

#include <cmath>
#include <cstddef>
#include <map>
#include <utility>

#include "crosskern/hartree.hpp"
#include "formats/turbulence_case.hpp"
#include "tests/c/calls.hpp"
#include "tests/support/files.hpp"

namespace crosskern::test {
namespace {

namespace fs = std::filesystem;
using formats::TurbulenceCase;
using Fields = crosskern_turbulence_fields;

constexpr float unwritten = -9999;

template <class T>
const T* first(const std::vector<T>& values) {
  return values.empty() ? nullptr : values.data();
}

crosskern_turbulence_grid grid_of(const TurbulenceCase& from) {
  return {.size = sizeof(crosskern_turbulence_grid),
          .nz = from.nz,
          .nx = from.nx,
          .ny = from.ny,
          .first_x = from.active.first_x,
          .last_x = from.active.last_x,
          .first_y = from.active.first_y,
          .last_y = from.active.last_y,
          .centre_heights = first(from.centre_heights),
          .face_heights = first(from.face_heights),
          .inverse_thickness = first(from.inverse_thickness),
          .inverse_spacing_z = first(from.inverse_spacing_z),
          .centre_tilt = first(from.centre_tilt),
          .face_tilt = first(from.face_tilt),
          .lowest_level = first(from.lowest_level),
          .floor_factor = first(from.floor_factor),
          .jacobian = first(from.jacobian),
          .jacobian_u = first(from.jacobian_u),
          .jacobian_v = first(from.jacobian_v),
          .jacobian_m = first(from.jacobian_m),
          .inverse_spacing_x = first(from.inverse_spacing_x),
          .inverse_spacing_x_u = first(from.inverse_spacing_x_u),
          .inverse_spacing_x_m = first(from.inverse_spacing_x_m),
          .inverse_spacing_y = first(from.inverse_spacing_y),
          .inverse_spacing_y_v = first(from.inverse_spacing_y_v),
          .inverse_spacing_y_m = first(from.inverse_spacing_y_m),
          .slope_x = first(from.slope_x),
          .slope_x_u = first(from.slope_x_u),
          .slope_x_m = first(from.slope_x_m),
          .slope_y = first(from.slope_y),
          .slope_y_v = first(from.slope_y_v),
          .slope_y_m = first(from.slope_y_m)};
}

crosskern_mixing_settings settings_of(const MixingSettings& from) {
  crosskern_mixing_settings to = CROSSKERN_MIXING_DEFAULTS;
  to.closure = static_cast<int>(from.closure);
  if (from.buoyancy == Buoyancy::moist) to.buoyancy = CROSSKERN_MOIST_BUOYANCY;
  to.moisture_level = from.moisture_level;
  to.ice = from.ice;
  to.grounded = from.grounded;
  to.horizontal_constant = from.horizontal_constant;
  to.vertical_constant = from.vertical_constant;
  to.scalar_ratio = from.scalar_ratio;
  to.floor_strength = from.floor_strength;
  if (const auto& edges = from.boundaries) {
    to.edges = edges->west + 2 * edges->east + 4 * edges->south + 8 * edges->north;
  }
  return to;
}

int routine_of(const TurbulenceCase& problem) {
  if (problem.whole_step()) return CROSSKERN_STEP;
  if (problem.strain) return CROSSKERN_STRAIN;
  if (problem.bruvais) return CROSSKERN_BRUVAIS;
  if (problem.tracer) return CROSSKERN_MXDEFM_TRACER;
  if (problem.mxdefm) return CROSSKERN_MXDEFM;
  return problem.tkemy ? CROSSKERN_TKEMY : CROSSKERN_KLBND;
}

/// A case, with its outputs as they are before a run.
struct Reference {
  explicit Reference(const fs::path& name)
      : folder{data_folder() / "brams" / name}, problem{formats::read_turbulence_case(folder)} {
    fields.u = on_host(problem.u);
    fields.v = on_host(problem.v);
    fields.w = on_host(problem.w);
    fields.potential_temperature = on_host(problem.potential_temperature);
    fields.vapour = on_host(problem.vapour);
    fields.total_water = on_host(problem.total_water);
    fields.cloud_water = on_host(problem.cloud_water);
    fields.exner_perturbation = on_host(problem.exner_perturbation);
    fields.tke = on_host(problem.tke);
    fields.density = on_host(problem.density);
    fields.base_exner = on_host(problem.base_exner);
    fields.horizontal_deformation = on_host(problem.horizontal_deformation);
    fields.vertical_deformation = on_host(problem.vertical_deformation);
    fields.buoyancy = on_host(problem.buoyancy);

    const std::map<std::string, crosskern_array Fields::*> members{
        {"km_h", &Fields::horizontal_momentum},
        {"k_tracer", &Fields::horizontal_momentum},
        {"km_v", &Fields::vertical_momentum},
        {"kh_v", &Fields::vertical_scalar},
        {"ke_v", &Fields::vertical_tke},
        {"tket", &Fields::tke_tendency},
        {"ri", &Fields::richardson},
        {"k", &Fields::coefficient},
        {"def_h", &Fields::horizontal_deformation},
        {"def_v", &Fields::vertical_deformation},
        {"n2", &Fields::buoyancy}};
    for (const auto& output : problem.outputs()) {
      auto& values = outputs[output] = std::vector(problem.cells(), unwritten);
      if (output == "tket") values = problem.tke_tendency;
      if (output == "k") values = problem.coefficient;
      fields.*members.at(output) = on_host(values);
    }
  }

  [[nodiscard]] auto create(int routine = 0) const {
    return make(crosskern_turbulence_destroy, crosskern_turbulence_create, cpu_context().get(),
                routine == 0 ? routine_of(problem) : routine, &grid, &settings, &fields);
  }

  /// With the bounds of data/README.md.
  [[nodiscard]] testing::AssertionResult matches() const {
    for (const auto& [name, found] : outputs) {
      const auto wanted =
          formats::read_npy<float>(folder / ("out_" + name + ".npy"), problem.shape());
      float largest = 0;
      for (const float value : wanted) {
        if (value != unwritten) largest = std::max(largest, std::abs(value));
      }
      for (std::size_t cell = 0; cell < wanted.size(); ++cell) {
        double bound = 1e-5 * std::abs(wanted[cell]) + 1e-6 * largest;
        if (problem.whole_step() && !name.starts_with("def")) bound = 1e-3 * largest;
        if (name == "n2") bound = 2e-7;
        if (std::abs(found[cell] - wanted[cell]) <= (wanted[cell] == unwritten ? 0 : bound))
          continue;
        return testing::AssertionFailure() << folder.filename() << ": " << name << ", cell " << cell
                                           << " is " << found[cell] << ", not " << wanted[cell];
      }
    }
    return testing::AssertionResult{!outputs.empty()};
  }

  fs::path folder;
  TurbulenceCase problem;
  crosskern_turbulence_grid grid = grid_of(problem);
  crosskern_mixing_settings settings = settings_of(problem.settings);
  Fields fields = sized<Fields>();
  std::map<std::string, std::vector<float>> outputs;
};

TEST(CTurbulence, ReproducesEveryCase) {
  int cases = 0;
  for (const auto& entry : fs::directory_iterator{data_folder() / "brams"}) {
    const Reference reference{entry.path().filename()};
    EXPECT_TRUE(ok(crosskern_turbulence_run(reference.create().get(), &reference.fields)));
    EXPECT_TRUE(reference.matches());
    ++cases;
  }
  EXPECT_GE(cases, 21);
}

TEST(CTurbulence, StepRunsInTheBackgroundAndFills) {
  Reference reference{"chain_idiffk2"};
  reference.grid.first_x = reference.grid.last_x = 0;
  reference.grid.first_y = reference.grid.last_y = 0;
  reference.settings.use_fill = 1;
  reference.settings.fill = unwritten;
  for (auto& output : reference.outputs) std::ranges::fill(output.second, 1);
  const auto step = reference.create();
  auto fields = reference.fields;
  EXPECT_TRUE(ok(crosskern_turbulence_start(step.get(), &fields)));
  fields = {};
  EXPECT_TRUE(ok(crosskern_turbulence_wait(step.get())));
  EXPECT_TRUE(reference.matches());
  EXPECT_TRUE(fails(crosskern_turbulence_start(reference.create(CROSSKERN_STRAIN).get(), &fields),
                    CROSSKERN_UNSUPPORTED, "whole step"));
}

TEST(CTurbulence, StepEndsWithKlbndOnRequest) {
  Reference apart{"chain_idiffk2"};
  Reference together{"chain_idiffk2"};
  apart.settings.edges = together.settings.edges = CROSSKERN_EAST | CROSSKERN_SOUTH;
  together.settings.boundaries = 1;
  EXPECT_TRUE(ok(crosskern_turbulence_run(together.create().get(), &together.fields)));
  EXPECT_TRUE(ok(crosskern_turbulence_run(apart.create().get(), &apart.fields)));
  EXPECT_FALSE(apart.outputs["km_h"] == together.outputs["km_h"]);
  apart.fields.coefficient = apart.fields.horizontal_momentum;
  EXPECT_TRUE(ok(crosskern_turbulence_run(apart.create(CROSSKERN_KLBND).get(), &apart.fields)));
  EXPECT_TRUE(apart.outputs["km_h"] == together.outputs["km_h"]);
}

// Monotonic advection lowers the floor to a tenth.
TEST(CTurbulence, TracerTakesMonotonicAdvection) {
  Reference reference{"mxdefm_tracer"};
  reference.settings.floor_strength *= 10;
  EXPECT_TRUE(ok(crosskern_turbulence_run(reference.create(CROSSKERN_MXDEFM_TRACER_MONOTONIC).get(),
                                          &reference.fields)));
  EXPECT_TRUE(reference.matches());
}

// Without the map, BRAMS' horizontal coefficient is that of tracers whose floor is as high.
TEST(CTurbulence, StepGivesTheTracersCoefficient) {
  for (const auto& [routine, factor] :
       {std::pair{CROSSKERN_STEP_TRACER, 10.F}, {CROSSKERN_STEP_TRACER_MONOTONIC, 100.F}}) {
    Reference reference{"chain_idiffk2"};
    reference.settings.floor_strength *= factor;
    reference.fields.horizontal_tracer = std::exchange(reference.fields.horizontal_momentum, {});
    EXPECT_TRUE(ok(crosskern_turbulence_run(reference.create(routine).get(), &reference.fields)));
    EXPECT_TRUE(reference.matches());
    EXPECT_TRUE(fails(crosskern_turbulence_run(reference.create().get(), &reference.fields),
                      CROSSKERN_INPUT_ERROR, "horizontal_tracer"));
  }
}

TEST(CTurbulence, FieldsMayEndBeforeTheTracersCoefficient) {
  Reference reference{"chain_idiffk1"};
  reference.fields.size = offsetof(Fields, horizontal_tracer);
  reference.fields.horizontal_tracer = reference.fields.u;  // It would be refused, if it were read.
  EXPECT_TRUE(ok(crosskern_turbulence_run(reference.create().get(), &reference.fields)));
  EXPECT_TRUE(reference.matches());
}

TEST(CTurbulence, DefaultsAreThoseOfCxx) {
  const crosskern_mixing_settings defaults = CROSSKERN_MIXING_DEFAULTS;
  const auto converted = settings_of({.boundaries = DomainEdges{}});
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the same bits are meant
  EXPECT_EQ(std::memcmp(&defaults, &converted, sizeof defaults), 0);

  // An older caller's struct gets them, and not zeros.
  Reference reference{"tkemy"};
  reference.settings.size = offsetof(crosskern_mixing_settings, grounded);
  reference.settings.grounded = 0;
  EXPECT_TRUE(ok(crosskern_turbulence_run(reference.create().get(), &reference.fields)));
  EXPECT_TRUE(reference.matches());
}

TEST(CTurbulence, RefusesWhatIsWrong) {
  using testing::HasSubstr;
  const auto failure = [](void (*spoil)(Reference&), int routine = 0) -> std::string {
    Reference reference{"chain_idiffk1"};
    spoil(reference);
    try {
      const auto status =
          crosskern_turbulence_run(reference.create(routine).get(), &reference.fields);
      return status == CROSSKERN_OK ? "" : crosskern_message();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  };
  EXPECT_THAT(failure([](auto&) {}, 11), HasSubstr("routine 11"));
  EXPECT_THAT(failure([](auto& c) { c.settings = sized<crosskern_mixing_settings>(); }),
              HasSubstr("CROSSKERN_MIXING_DEFAULTS"));
  EXPECT_THAT(failure([](auto& c) { c.settings.closure = 4; }), HasSubstr("idiffk"));
  EXPECT_THAT(failure([](auto& c) { c.settings.edges = 16; }), HasSubstr("ibcon"));
  EXPECT_THAT(failure([](auto& c) { c.grid.slope_y_m = nullptr; }), HasSubstr("slope_y_m"));
  EXPECT_THAT(failure([](auto& c) { c.grid.first_y = 0; }), HasSubstr("active columns"));
  EXPECT_THAT(failure([](auto& c) { c.fields.tke.bytes -= 4; }), HasSubstr("tke has 2716"));
  EXPECT_THAT(failure([](auto& c) {
                c.settings.scan_inputs = 1;
                c.problem.v[0] = NAN;
              }),
              HasSubstr("v is not finite"));
  for (const int routine : {CROSSKERN_STEP, CROSSKERN_MXDEFM}) {
    EXPECT_THAT(failure([](auto& c) { c.grid.nx = c.grid.ny = 1ULL << 32U; }, routine),
                HasSubstr("too large"));
  }
}

/// Expects from the C solver the bits that the C++ one gives.
template <class Real>
void expect_the_same(HartreeOptions options, void (*translate)(crosskern_hartree_options&)) {
  options.cell = {{{5, 0, 0}, {1, 6, 0}, {0, 0, 9}}};
  options.mesh = {5, 4, 12};
  auto given = sized<crosskern_hartree_options>();
  std::ranges::copy(options.mesh, given.mesh);
  given.cell[0] = given.cell[4] = given.cell[8] = 1;
  given.precision = sizeof(Real) == 4 ? CROSSKERN_SINGLE : CROSSKERN_DOUBLE;
  translate(given);
  const auto solver =
      make(crosskern_hartree_destroy, crosskern_hartree_create, cpu_context().get(), &given);
  const double cell[9] = {5, 0, 0, 1, 6, 0, 0, 0, 9};
  const double flat[9] = {};
  EXPECT_TRUE(ok(crosskern_hartree_set_cell(solver.get(), cell)));
  EXPECT_TRUE(refused(crosskern_hartree_set_cell(solver.get(), flat), "cell"));

  Context context{"cpu"};
  HartreeSolver<Real> twin{context, options};
  ASSERT_EQ(crosskern_hartree_bytes(solver.get()), twin.size() * sizeof(Real));
  EXPECT_EQ(crosskern_hartree_fft(solver.get()), twin.fft());
  std::vector<Real> found(twin.size());
  for (std::size_t i = 0; i < found.size() / 2; ++i) {
    found[found.size() / 2 + i] = -(found[i] = static_cast<Real>(1 + i * i % 7));
  }
  auto wanted = found;
  const auto expected = twin.solve(wanted, wanted);
  auto result = sized<crosskern_hartree_result>();
  ASSERT_TRUE(ok(crosskern_hartree_solve(solver.get(), on_host(found), on_host(found), &result)));

  using testing::NanSensitiveDoubleEq;
  EXPECT_TRUE(options.layout == Layout::padded ? found[0] == wanted[0] : found == wanted);
  EXPECT_EQ(result.charge, expected.charge);
  EXPECT_EQ(result.energy, expected.energy);
  EXPECT_EQ(result.cutoff != 0, expected.cutoff);
  EXPECT_THAT(result.corner, testing::ElementsAreArray(expected.corner));
  for (std::size_t i = 0; i < 9; ++i) {
    EXPECT_THAT(result.stress[i],
                NanSensitiveDoubleEq(expected.stress ? (*expected.stress)[i / 3][i % 3] : NAN));
  }
  const auto dipole = expected.dipole.value_or(Dipole{NAN, NAN});
  EXPECT_THAT(result.dipole_moment, NanSensitiveDoubleEq(dipole.moment));
  EXPECT_THAT(result.dipole_jump, NanSensitiveDoubleEq(dipole.jump));
  EXPECT_EQ(result.warnings, expected.warnings.empty() ? "" : expected.warnings[0]);
  EXPECT_EQ(expected.warnings.empty(), expected.stress && !expected.dipole);
}

TEST(CHartree, TakesEachOption) {
  expect_the_same<double>({}, [](auto&) {});
  expect_the_same<float>({.fft = "fftw"}, [](auto& c) { c.fft = "fftw"; });
  expect_the_same<double>({.layout = Layout::padded}, [](auto& c) { c.layout = CROSSKERN_PADDED; });
  expect_the_same<double>({.cutoff = false}, [](auto& c) { c.no_cutoff = 1; });
  expect_the_same<double>({.cutoff = true}, [](auto& c) { c.cutoff = 1; });
  EXPECT_THROW(expect_the_same<double>({}, [](auto& c) { c.cutoff = c.no_cutoff = 1; }),
               std::runtime_error);
  expect_the_same<double>({.boundary = Boundary::isolated, .recentre = true}, [](auto& c) {
    c.boundary = CROSSKERN_ISOLATED;
    c.recentre = 1;
  });
  expect_the_same<double>({.dipole_correction = true}, [](auto& c) { c.dipole_correction = 1; });
  expect_the_same<double>({.boundary = Boundary::slab},
                          [](auto& c) { c.boundary = CROSSKERN_SLAB; });
  expect_the_same<float>({.boundary = Boundary::isolated},
                         [](auto& c) { c.boundary = CROSSKERN_ISOLATED; });
  EXPECT_THROW(expect_the_same<double>({}, [](auto& c) { c.fft = "cufft"; }), std::runtime_error);
  EXPECT_THROW(expect_the_same<double>({}, [](auto& c) { c.precision = 2; }), std::runtime_error);
}

}  // namespace
}  // namespace crosskern::test
