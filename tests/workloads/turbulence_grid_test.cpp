// Random grids and arrangements of the fields, against the reference.

#include "tests/support/devices.hpp"
#include "tests/workloads/turbulence_harness.hpp"

namespace crosskern::test {
namespace {

using Case = TurbulenceCase;

DomainEdges edges_of(std::size_t bits) {
  return {(bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0, (bits & 8U) != 0};
}

/// Puts NaN in each cell that the routines have no cause to read.
void poison(Case& p) {
  const auto spoil = [&](std::vector<float>& field, const auto& is_read) {
    for (std::size_t cell = 0; cell < field.size(); ++cell) {
      const auto column = cell / p.nz;
      const auto lowest = static_cast<std::size_t>(p.lowest_level[column]);
      if (!is_read(cell % p.nz + 1, column % p.nx + 1, column / p.nx + 1, lowest))
        field[cell] = NAN;
    }
  };
  const auto in_x = [&](auto i, int west, int east) {
    return i + west >= p.active.first_x && i <= p.active.last_x + east;
  };
  const auto in_y = [&](auto j, int south, int north) {
    return j + south >= p.active.first_y && j <= p.active.last_y + north;
  };
  spoil(p.u, [&](auto, auto i, auto j, auto) { return in_x(i, 1, 0) && in_y(j, 1, 1); });
  spoil(p.v, [&](auto, auto i, auto j, auto) { return in_x(i, 1, 1) && in_y(j, 1, 0); });
  spoil(p.w, [&](auto k, auto i, auto j, auto) {
    return p.settings.closure == Closure::isotropic && k < p.nz &&
           ((in_x(i, 1, 1) && in_y(j, 0, 0)) || (in_x(i, 0, 0) && in_y(j, 1, 1)));
  });
  for (auto* field : {&p.potential_temperature, &p.vapour, &p.total_water, &p.exner_perturbation,
                      &p.base_exner}) {
    spoil(*field, [&](auto k, auto i, auto j, auto lowest) {
      return k + 1 >= lowest && in_x(i, 0, 0) && in_y(j, 0, 0);
    });
  }
  for (auto* field : {&p.cloud_water, &p.density, &p.tke, &p.vertical_deformation, &p.buoyancy}) {
    spoil(*field, [&](auto k, auto i, auto j, auto lowest) {
      return p.klbnd || (k >= lowest && k < p.nz && in_x(i, 0, 0) && in_y(j, 0, 0));
    });
  }
  spoil(p.coefficient, [&](auto k, auto, auto, auto lowest) { return k >= lowest && k < p.nz; });
}

class TurbulenceGrids : public DeviceTest {
 protected:
  /// On the host or the device without `fill`, and on the other with it.
  void check(Case problem) {
    const bool host = random.flip();
    for (const auto place : {Place::host, Place::device}) {
      problem.settings.fill = host == (place == Place::host) ? std::nullopt : std::optional{-7.F};
      EXPECT_TRUE(agrees(problem, run(context(), problem, Layout::all(place))))
          << (place == Place::host ? "on the host" : "on the device");
    }
  }

  Random random{40};
};

TEST_P(TurbulenceGrids, WithNoOrNextToNoTkeInCellsAndWholeColumnsAgree) {
  for (const auto routine : {Routine::tkemy, Routine::step}) {
    auto problem = random_case(random, routine, {}, {19, 12, 11});
    for (std::size_t cell = 0; cell < problem.cells(); ++cell) {
      const std::array faint{0.F, -0.F, random.decades(-45, -37), random.decades(-38, -4)};
      const auto kind = cell / problem.nz % 8;  // The last four kinds of column are mixed.
      if (kind < 4 || random.flip()) problem.tke[cell] = faint.at(kind < 4 ? kind : cell % 4);
      if (cell % 2 == 0) problem.tke_tendency[cell] = 0;
    }
    check(problem);
  }
}

TEST_P(TurbulenceGrids, KeepTheirFillThroughKlbnd) {
  for (const float fill : {-9999.F, 1e20F, 2.5F}) {
    auto problem = random_case(random, Routine::step, {Closure::anisotropic}, odd_size);
    problem.klbnd = true;
    problem.settings.boundaries = edges_of(0);
    problem.settings.fill = fill;
    for (const auto& results : {run(context(), problem), run_routines(context(), problem)}) {
      EXPECT_TRUE(agrees(problem, results));
      for (const auto output :
           {Output::horizontal_momentum, Output::vertical_momentum, Output::vertical_scalar}) {
        const auto& [ia, iz, ja, jz] = problem.active;
        EXPECT_EQ(std::ranges::count(results[output], fill),
                  (problem.nx * problem.ny - (iz - ia + 1) * (jz - ja + 1)) * problem.nz);
      }
    }
  }
}

TEST_P(TurbulenceGrids, HaveAComputedCoefficientExtendedEvenIfItEqualsTheFill) {
  auto problem = random_case(random, Routine::step, {}, odd_size);
  problem.klbnd = true;
  problem.settings.boundaries = edges_of(0);
  problem.settings.fill = 0.F;
  const auto column = (problem.active.first_y - 1) * problem.nx + problem.active.first_x - 1;
  problem.settings.fill =
      run(context(), problem)[Output::horizontal_momentum][(column + 1) * problem.nz - 2];
  ASSERT_GT(problem.settings.fill, 0);
  EXPECT_TRUE(agrees(problem, run(context(), problem)));
}

TEST_P(TurbulenceGrids, OfAnyHeightKeepOrFillTheirInactiveCells) {
  for (const std::size_t nz : {4, 5, 16, 17, 18, 19, 45, 64, 130, 256, 257, 300, 700, 1024}) {
    const std::size_t widest = nz > 100 ? 5 : 9;
    for (const auto& problem :
         every_kind(random, {nz, random.integer(3, widest), random.integer(3, widest)})) {
      check(problem);
    }
  }
}

TEST_P(TurbulenceGrids, OfAnyWidthAndLength) {
  for (const GridSize& size :
       {GridSize{4, 3, 3}, GridSize{45, 3, 3}, GridSize{19, 3, 70}, GridSize{19, 70, 3},
        GridSize{5, 300, 4}, GridSize{4, 4, 300}, GridSize{19, 43, 41}}) {
    for (const auto& problem : every_kind(random, size)) check(problem);
  }
}

TEST_P(TurbulenceGrids, OfOneColumnOrRowNeedNoRingWithoutStrain) {
  for (const GridSize& size : {GridSize{19, 1, 1}, GridSize{19, 1, 6}, GridSize{19, 6, 1}}) {
    for (const auto routine : {Routine::bruvais, Routine::tkemy}) {
      auto problem = random_case(random, routine, icy, size);
      problem.active = {1, size.nx, 1, size.ny};
      check(problem);
    }
  }
}

TEST_P(TurbulenceGrids, AtEveryMoistureLevel) {
  for (const auto variant : {Buoyancy::simple, Buoyancy::moist}) {
    for (int level = 0; level <= 4; ++level) {
      for (const bool ice : {false, true}) {
        const auto closure = static_cast<Closure>(level % 3 + 1);
        for (const auto routine : {Routine::bruvais, Routine::step}) {
          check(random_case(random, routine, {closure, variant, level, ice}, odd_size));
        }
      }
    }
  }
}

// The vapour pressure over water is a small difference of large terms there, so only the rounding
// that BRAMS has gives its N^2.
TEST_P(TurbulenceGrids, InColdCloudsRoundTheVapourPressureAsBramsDoes) {
  constexpr std::size_t nz = 200;
  constexpr float layer = 5;
  constexpr float exner = 0.5F;
  std::vector<float> heights(nz);
  std::vector<float> theta(nz);
  std::vector<double> saturation(nz);
  for (std::size_t k = 0; k < nz; ++k) {
    heights[k] = layer * static_cast<float>(k);
    theta[k] = 388 + 0.05F * static_cast<float>(k);
    float pressure = 0;
    for (const float term : {-3.704404e-14F, 2.564861e-12F, 6.936113e-9F, 2.031998e-6F,
                             2.995057e-4F, 2.641412e-2F, 1.430341F, 44.40316F, 610.5851F}) {
      const volatile float product = pressure * (theta[k] * exner - 273.15F);
      pressure = product + term;
    }
    saturation[k] = 0.622 * pressure / (1e5 * std::pow(exner, 1004. / 287) - pressure);
  }
  const std::vector<float> flat{1};
  const std::vector<float> none(nz);
  const std::vector<float> cloud(nz, 1e-5F);
  const std::vector<float> base(nz, 1004 * exner);
  std::vector<float> found(nz);
  Bruvais{context(),
          {.nz = nz,
           .nx = 1,
           .ny = 1,
           .active = ColumnRange{1, 1, 1, 1},
           .jacobian = flat,
           .centre_heights = heights},
          {.buoyancy = Buoyancy::moist}}
      .run({theta, none, cloud, cloud, none, base, found});

  for (std::size_t k = 1; k + 1 < nz; ++k) {
    const double heat = 2.5e6 / (theta[k] * exner);
    const double share =
        (1 + heat * saturation[k] / 287) / (1 + heat * heat * saturation[k] / 461 / 1004);
    const double rise = (theta[k + 1] - theta[k - 1]) / double{theta[k]} +
                        heat / 1004 * (saturation[k + 1] - saturation[k - 1]);
    EXPECT_NEAR(found[k], 9.8 / (2 * layer) * share * rise, 2e-8) << k;
  }
}

TEST_P(TurbulenceGrids, ByDefaultLeaveOutTheRingAndStartAtLevelTwo) {
  auto problem = random_case(random, Routine::step, icy, odd_size);
  problem.active = {2, problem.nx - 1, 2, problem.ny - 1};
  problem.lowest_level.clear();
  auto copy = problem;
  auto grid = copy.grid();
  grid.active.reset();
  TurbulenceStep step{context(), grid, copy.settings, copy.base()};
  for (auto* array : {&copy.density, &copy.base_exner, &copy.jacobian, &copy.slope_x_m,
                      &copy.face_heights, &copy.inverse_spacing_z}) {
    std::fill(array->begin(), array->end(), NAN);  // They are read during construction only.
  }
  FieldSet fields{context(), problem};
  step.run(fields.step());
  EXPECT_TRUE(agrees(problem, fields.results()));
}

TEST_P(TurbulenceGrids, TakeEachFieldFromAnywhere) {
  for (auto& problem : every_kind(random, odd_size)) {
    for (const auto fill : {std::optional<float>{}, std::optional{0.F}}) {
      problem.settings.fill = fill;
      const auto expected = run(context(), problem, Layout::all(Place::device));
      EXPECT_TRUE(agrees(problem, expected));
      for (const auto& layout :
           {Layout::all(Place::shifted_host), Layout::all(Place::shifted_device),
            Layout::all(Place::pinned), Layout::mixed(random), Layout::mixed(random),
            Layout::mixed(random)}) {
        EXPECT_TRUE(identical(run(context(), problem, layout), expected)) << describe(problem);
      }
    }
  }
}

TEST_P(TurbulenceGrids, IgnoreWhatTheyNeedNotRead) {
  for (int round = 0; round < 3; ++round) {
    for (auto& problem : every_kind(random, odd_size)) {
      const auto layout = Layout::all(round == 0 ? Place::host : Place::device);
      const auto expected = run(context(), problem, layout);
      poison(problem);
      EXPECT_TRUE(identical(run(context(), problem, layout), expected)) << describe(problem);
    }
  }
}

TEST_P(TurbulenceGrids, GiveAnySubsetOfTheOutputs) {
  std::vector cases{random_case(random, Routine::strain, {}, odd_size),
                    random_case(random, Routine::tkemy, {}, odd_size)};
  for (const auto closure : {Closure::mellor_yamada, Closure::anisotropic, Closure::isotropic}) {
    cases.push_back(random_case(random, Routine::step, {closure}, odd_size));
  }
  for (auto& problem : cases) {
    // Each output alone, and then a few mixtures.
    for (std::size_t turn = 0; turn < reference::output_count + 3; ++turn) {
      auto layout = Layout::mixed(random);
      layout.wanted = turn < reference::output_count ? 1U << turn : random.integer(1, 511);
      if ((layout.wanted & outputs_of(problem)).none()) continue;
      problem.settings.fill = random.flip() ? std::optional{3.F} : std::nullopt;
      EXPECT_TRUE(agrees(problem, run(context(), problem, layout))) << layout.wanted;
    }
  }
}

TEST_P(TurbulenceGrids, LetTkemyWriteOverItsInputs) {
  constexpr std::array inputs{&TkeFields::tke, &TkeFields::vertical_deformation,
                              &TkeFields::buoyancy, &TkeFields::density};
  constexpr std::array values{&Case::tke, &Case::vertical_deformation, &Case::buoyancy,
                              &Case::density};
  constexpr std::array outputs{&TkeFields::vertical_momentum, &TkeFields::vertical_scalar,
                               &TkeFields::vertical_tke};
  auto problem = random_case(random, Routine::tkemy, {}, {45, 12, 9});
  problem.settings.grounded = true;  // So a cell needs the inputs of the one above.
  problem.settings.slab_rows = 2;
  const auto apart = run(context(), problem);
  ASSERT_TRUE(agrees(problem, apart));
  const auto before = initial(problem);
  Tkemy tkemy{context(), problem.grid(), problem.settings};

  // BRAMS itself has vertical_tke on vertical_deformation.
  for (std::size_t pair = 0; pair < inputs.size() * outputs.size(); ++pair) {
    const auto input = pair % inputs.size();
    const auto output = pair / inputs.size();
    const auto index = Output::vertical_momentum + output;
    auto expected = apart;
    for (std::size_t cell = 0; cell < problem.cells(); ++cell) {
      auto& value = expected[index][cell];
      if (value == before[index][cell]) value = (problem.*values[input])[cell];
    }
    for (const auto place : {Place::host, Place::device}) {
      GuardedArray both{context(), problem.*values[input], place};
      FieldSet others{context(), problem, Layout::all(place)};
      auto fields = others.tkemy();
      fields.*inputs[input] = both.array<const float>();
      fields.*outputs[output] = both.array();
      tkemy.run(fields);
      auto results = others.results();
      results[index] = both.values();
      EXPECT_TRUE(identical(results, expected)) << "output " << output << " on input " << input;
    }
  }
}

TEST_P(TurbulenceGrids, TakeAnyEdgesInKlbnd) {
  for (std::size_t bits = 0; bits < 16; ++bits) {
    for (const auto& size : {odd_size, GridSize{4, 3, 3}}) {
      auto problem = random_case(random, Routine::klbnd, {}, size);
      problem.settings.boundaries = edges_of(bits);
      check(problem);
    }
  }
}

TEST_P(TurbulenceGrids, WithBoundariesEqualTheStepAndThenKlbnd) {
  for (std::size_t bits = 0; bits < 32; ++bits) {
    const auto size = bits % 5 == 0 ? GridSize{5, 3, 3} : odd_size;
    auto problem = random_case(random, Routine::step, {static_cast<Closure>(bits % 3 + 1)}, size);
    if (bits >= 16) problem.settings.fill = 2.F;
    FieldSet apart{context(), problem, Layout::all(Place::device)};
    run(context(), problem, apart);
    problem.klbnd = true;
    problem.settings.boundaries = edges_of(bits);
    Klbnd klbnd{context(), problem.grid(), problem.settings};
    for (std::size_t i = 0; i < 3; ++i) {
      klbnd.run(apart.step().*step_outputs[i].member, apart.base().density);
    }
    const auto expected = apart.results();
    EXPECT_TRUE(agrees(problem, expected)) << bits;
    for (const auto& layout : {Layout{}, Layout::all(Place::device), Layout::mixed(random)}) {
      EXPECT_TRUE(identical(run(context(), problem, layout), expected))
          << bits << ": " << describe(problem);
    }
  }
}

CROSSKERN_TEST_ON(TurbulenceGrids, devices());

// The checks above are only as good as the reference's ranges are narrow.
TEST(TurbulenceReference, HoldsNearlyEveryCellTight) {
  Random random{41};
  for (auto& problem : every_kind(random, {45, 12, 12})) {
    problem.settings.scalar_ratio = 3;
    const auto exact = reference_results(problem);
    const auto verdicts = judge(problem, exact);
    for (std::size_t i = 0; i < exact.size(); ++i) {
      if (exact[i].empty()) continue;
      SCOPED_TRACE(step_outputs[i].name + (": " + describe(problem)));
      EXPECT_FALSE(verdicts[i].mismatch);
      EXPECT_LT(verdicts[i].delicate, verdicts[i].computed / (problem.bruvais ? 10 : 100));
      Results skewed;
      skewed[i] = exact[i];
      const auto before = initial(problem)[i];
      for (std::size_t cell = 0; cell < before.size(); ++cell) {
        if (skewed[i][cell] != before[cell])
          skewed[i][cell] *= problem.bruvais ? 1.0002F : 1.00002F;
      }
      EXPECT_FALSE(agrees(problem, skewed));
    }
  }
}

TEST(TurbulenceReference, AdmitsBothSidesOfAJumpOnlyWithinRoundingOfIt) {
  Random random{42};
  auto problem = random_case(random, Routine::bruvais, icy, {6, 3, 3});
  problem.active = {2, 2, 2, 2};
  problem.lowest_level.clear();
  problem.cloud_water.assign(problem.cells(), 1e-4F);
  problem.exner_perturbation.assign(problem.cells(), 0);
  problem.base_exner.assign(problem.cells(), 1004);
  const auto at = [&](float temperature) {
    problem.potential_temperature.assign(problem.cells(), 254);
    problem.potential_temperature[4 * problem.nz + 2] = temperature;
    return reference_results(problem);
  };
  const auto frozen = at(253.16F);
  const auto thawed = at(std::nextafter(253.16F, 300.F));
  EXPECT_TRUE(agrees(problem, frozen));
  EXPECT_TRUE(agrees(problem, thawed));
  at(253.161F);
  EXPECT_FALSE(agrees(problem, frozen));
  at(253.159F);
  EXPECT_FALSE(agrees(problem, thawed));
}

}  // namespace
}  // namespace crosskern::test
