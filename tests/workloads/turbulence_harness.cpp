#include "tests/workloads/turbulence_harness.hpp"

#include <bit>

#include "tests/workloads/mxdefm_harness.hpp"
#include "workloads/turbulence/benchmark/reference/case.hpp"

namespace crosskern::test {

using Case = TurbulenceCase;

const std::array<Named<std::vector<float> Case::*>, 14> case_inputs{{
    {"u", &Case::u},
    {"v", &Case::v},
    {"w", &Case::w},
    {"potential_temperature", &Case::potential_temperature},
    {"vapour", &Case::vapour},
    {"total_water", &Case::total_water},
    {"cloud_water", &Case::cloud_water},
    {"exner_perturbation", &Case::exner_perturbation},
    {"tke", &Case::tke},
    {"density", &Case::density},
    {"exner", &Case::base_exner},
    {"horizontal_deformation", &Case::horizontal_deformation},
    {"vertical_deformation", &Case::vertical_deformation},
    {"buoyancy", &Case::buoyancy},
}};

const std::array<Named<Array<const float> StepFields::*>, 9> step_inputs{{
    {"u", &StepFields::u},
    {"v", &StepFields::v},
    {"w", &StepFields::w},
    {"potential_temperature", &StepFields::potential_temperature},
    {"vapour", &StepFields::vapour},
    {"total_water", &StepFields::total_water},
    {"cloud_water", &StepFields::cloud_water},
    {"exner_perturbation", &StepFields::exner_perturbation},
    {"tke", &StepFields::tke},
}};

const std::array<Named<Array<float> StepFields::*>, reference::output_count> step_outputs{{
    {"horizontal_momentum", &StepFields::horizontal_momentum},
    {"vertical_momentum", &StepFields::vertical_momentum},
    {"vertical_scalar", &StepFields::vertical_scalar},
    {"vertical_tke", &StepFields::vertical_tke},
    {"tke_tendency", &StepFields::tke_tendency},
    {"richardson", &StepFields::richardson},
    {"horizontal_deformation", &StepFields::horizontal_deformation},
    {"vertical_deformation", &StepFields::vertical_deformation},
    {"buoyancy", &StepFields::buoyancy},
}};

namespace {

reference::Outputs views(const Results& results) {
  reference::Outputs all;
  std::copy(results.begin(), results.end(), all.begin());
  return all;
}

}  // namespace

OutputSet outputs_of(const Case& problem) {
  OutputSet set;
  set[Output::horizontal_momentum] = problem.mxdefm || problem.tracer || problem.klbnd;
  set[Output::vertical_momentum] = set[Output::vertical_scalar] =
      problem.vertical() || problem.tkemy;
  set[Output::vertical_tke] = set[Output::tke_tendency] = problem.tkemy;
  set[Output::richardson] = problem.vertical();
  set[Output::horizontal_deformation] = set[Output::vertical_deformation] = problem.strain;
  set[Output::buoyancy] = problem.bruvais;
  return set;
}

Results initial(const Case& problem) {
  Results results;
  const auto written = outputs_of(problem);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (written[i]) results.at(i) = Random{i}.reals<float>(problem.cells(), -9000, -1000);
  }
  if (problem.tkemy) results[Output::tke_tendency] = problem.tke_tendency;
  if (!problem.coefficient.empty()) results[Output::horizontal_momentum] = problem.coefficient;
  return results;
}

Layout Layout::mixed(Random& random) {
  Layout layout;
  layout.places.resize(case_inputs.size() + step_outputs.size());
  for (auto& place : layout.places) place = static_cast<Place>(random.integer(0, 4));
  return layout;
}

FieldSet::FieldSet(Context& context, const Case& problem, const Layout& layout)
    : problem_{problem} {
  std::size_t turn = 0;
  const auto place = [&] { return layout.places[turn++ % layout.places.size()]; };
  for (const auto& each : case_inputs) inputs_.emplace_back(context, problem.*each.member, place());
  const auto before = initial(problem);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto where = place();
    if (layout.wanted[i] && !before.at(i).empty()) {
      outputs_.at(i).emplace(context, before.at(i), where);
    }
  }
}

Array<const float> FieldSet::input(std::vector<float> Case::*member) {
  if ((problem_.*member).empty()) return {};
  std::size_t i = 0;
  while (case_inputs.at(i).member != member) ++i;
  return inputs_[i].array<const float>();
}

Array<const float> FieldSet::fed(Output earlier, std::vector<float> Case::*member) {
  auto& array = outputs_.at(earlier);
  return array ? array->array<const float>() : input(member);
}

Array<float> FieldSet::output(Output which) {
  auto& array = outputs_.at(which);
  return array ? array->array() : Array<float>{};
}

StrainFields FieldSet::strain() {
  return {input(&Case::u), input(&Case::v), input(&Case::w), output(Output::horizontal_deformation),
          output(Output::vertical_deformation)};
}

BuoyancyFields FieldSet::bruvais() {
  return {input(&Case::potential_temperature),
          input(&Case::vapour),
          input(&Case::total_water),
          input(&Case::cloud_water),
          input(&Case::exner_perturbation),
          input(&Case::base_exner),
          output(Output::buoyancy)};
}

MixingFields FieldSet::mxdefm() {
  return {fed(Output::horizontal_deformation, &Case::horizontal_deformation),
          input(&Case::density),
          fed(Output::vertical_deformation, &Case::vertical_deformation),
          fed(Output::buoyancy, &Case::buoyancy),
          output(Output::horizontal_momentum),
          output(Output::vertical_momentum),
          output(Output::vertical_scalar),
          output(Output::richardson)};
}

TkeFields FieldSet::tkemy() {
  return {input(&Case::tke),
          fed(Output::vertical_deformation, &Case::vertical_deformation),
          fed(Output::buoyancy, &Case::buoyancy),
          input(&Case::density),
          output(Output::vertical_momentum),
          output(Output::vertical_scalar),
          output(Output::vertical_tke),
          output(Output::tke_tendency)};
}

BaseState FieldSet::base() { return {input(&Case::density), input(&Case::base_exner)}; }

StepFields FieldSet::step() {
  StepFields fields;
  for (std::size_t i = 0; i < step_inputs.size(); ++i) {
    fields.*step_inputs.at(i).member = input(case_inputs.at(i).member);
  }
  for (std::size_t i = 0; i < step_outputs.size(); ++i) {
    fields.*step_outputs.at(i).member = output(static_cast<Output>(i));
  }
  return fields;
}

Results FieldSet::results() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const auto& [name, member] = case_inputs.at(i);
    EXPECT_TRUE(same_bits(inputs_[i].values(), problem_.*member)) << name << " has changed";
  }
  Results results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (auto& array = outputs_.at(i)) results.at(i) = array->values();
  }
  return results;
}

void run_routines(Context& context, const Case& problem, FieldSet& fields) {
  const auto grid = problem.grid();
  const auto& settings = problem.settings;
  if (problem.strain) Strain{context, grid, settings}.run(fields.strain());
  if (problem.bruvais) Bruvais{context, grid, settings}.run(fields.bruvais());
  if (problem.mxdefm || problem.tracer) make_routine(context, problem).run(fields.mxdefm());
  if (problem.tkemy) Tkemy{context, grid, settings}.run(fields.tkemy());
  if (!problem.klbnd) return;
  Klbnd klbnd{context, grid, settings};
  const auto all = fields.mxdefm();
  for (const auto& each : {all.horizontal_momentum, all.vertical_momentum, all.vertical_scalar}) {
    if (each.size() != 0) klbnd.run(each, all.density);
  }
}

Results run_routines(Context& context, const Case& problem, const Layout& layout) {
  FieldSet fields{context, problem, layout};
  run_routines(context, problem, fields);
  return fields.results();
}

void run(Context& context, const Case& problem, FieldSet& fields) {
  if (problem.whole_step()) {
    TurbulenceStep{context, problem.grid(), problem.settings, fields.base()}.run(fields.step());
  } else {
    run_routines(context, problem, fields);
  }
}

Results run(Context& context, const Case& problem, const Layout& layout) {
  FieldSet fields{context, problem, layout};
  run(context, problem, fields);
  return fields.results();
}

std::array<reference::Verdict, reference::output_count> judge(const Case& problem,
                                                              const Results& results) {
  const auto before = initial(problem);
  auto posed = reference::problem_of(problem);
  posed.before = views(before);
  return reference::check(posed, views(results));
}

testing::AssertionResult agrees(const Case& problem, const Results& results) {
  const auto verdicts = judge(problem, results);
  std::size_t computed = 0;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    computed += verdicts.at(i).computed;
    if (const auto& wrong = verdicts.at(i).mismatch) {
      const auto column = wrong->cell / problem.nz;
      return testing::AssertionFailure()
             << step_outputs.at(i).name << '(' << wrong->cell % problem.nz + 1 << ", "
             << column % problem.nx + 1 << ", " << column / problem.nx + 1 << ") is "
             << wrong->found << ", not " << wrong->expected.value << " (" << wrong->expected.low
             << " to " << wrong->expected.high << "): " << describe(problem);
    }
  }
  return computed > 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << "no output";
}

Results reference_results(const Case& problem) {
  const auto before = initial(problem);
  auto posed = reference::problem_of(problem);
  posed.before = views(before);
  auto results = before;
  for (std::size_t column = 0; column < problem.nx * problem.ny; ++column) {
    const auto profiles = reference::evaluate(posed, column);
    for (std::size_t i = 0; i < results.size(); ++i) {
      for (std::size_t k = 0; k < problem.nz && !results.at(i).empty(); ++k) {
        const auto cell = column * problem.nz + k;
        const auto unwritten = posed.unwritten(static_cast<Output>(i), cell);
        results.at(i)[cell] = static_cast<float>(profiles.at(i)[k].value_or(unwritten).value);
      }
    }
  }
  return results;
}

testing::AssertionResult identical(const Results& found, const Results& expected) {
  const auto same = [](float a, float b) {
    return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
  };
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto& ours = found.at(i);
    const auto& theirs = expected.at(i);
    if (ours.empty() || same_bits(ours, theirs)) continue;
    auto failure = testing::AssertionFailure() << step_outputs.at(i).name;
    if (ours.size() != theirs.size()) return failure << " has the wrong size";
    const auto [a, b] = std::mismatch(ours.begin(), ours.end(), theirs.begin(), same);
    return failure << ", cell " << a - ours.begin() << " is " << *a << ", not " << *b;
  }
  return testing::AssertionSuccess();
}

}  // namespace crosskern::test
