#pragma once
// Runs a case's routines, or the step, with the fields in any places, and judges the outputs.

#include <array>
#include <bitset>
#include <optional>

#include "crosskern/turbulence_step.hpp"
#include "tests/workloads/guarded_array.hpp"
#include "tests/workloads/turbulence_cases.hpp"
#include "workloads/turbulence/benchmark/reference/check.hpp"

namespace crosskern::test {

using reference::Output;

/// By Output. One that was not asked for is empty.
using Results = std::array<std::vector<float>, reference::output_count>;
using OutputSet = std::bitset<reference::output_count>;

template <class Member>
struct Named {
  const char* name;
  Member member;
};

/// The fields that a case may give, beside the tendency: those of StepFields in its order first.
extern const std::array<Named<std::vector<float> TurbulenceCase::*>, 14> case_inputs;
extern const std::array<Named<Array<const float> StepFields::*>, 9> step_inputs;
extern const std::array<Named<Array<float> StepFields::*>, reference::output_count> step_outputs;

/// Those that the case's routines write.
OutputSet outputs_of(const TurbulenceCase& problem);

/// What they hold before a run: in each cell a value of its own, unless the case gives it.
Results initial(const TurbulenceCase& problem);

struct Layout {
  std::vector<Place> places{Place::host};  ///< The fields take these in turn
  OutputSet wanted = ~OutputSet{};

  static Layout all(Place place) { return {.places = {place}}; }
  static Layout mixed(Random& random);
};

/// A case's fields. An input that an earlier routine computes is that routine's output.
class FieldSet {
 public:
  FieldSet(Context& context, const TurbulenceCase& problem, const Layout& layout = {});

  StrainFields strain();
  BuoyancyFields bruvais();
  MixingFields mxdefm();
  TkeFields tkemy();
  BaseState base();
  StepFields step();

  /// Also checks the guards, and that the inputs are as they were.
  Results results();

 private:
  Array<const float> input(std::vector<float> TurbulenceCase::*member);
  Array<const float> fed(Output earlier, std::vector<float> TurbulenceCase::*member);
  Array<float> output(Output which);

  const TurbulenceCase& problem_;
  std::vector<GuardedArray<float>> inputs_;
  std::array<std::optional<GuardedArray<float>>, reference::output_count> outputs_;
};

/// Each of the case's routines in turn, as an object of its own.
void run_routines(Context& context, const TurbulenceCase& problem, FieldSet& fields);
Results run_routines(Context& context, const TurbulenceCase& problem, const Layout& layout = {});

/// A TurbulenceStep if the case is a whole one, and else its routines.
void run(Context& context, const TurbulenceCase& problem, FieldSet& fields);
Results run(Context& context, const TurbulenceCase& problem, const Layout& layout = {});

/// What the reference makes of `results`, for outputs that began as `initial` gives them.
std::array<reference::Verdict, reference::output_count> judge(const TurbulenceCase& problem,
                                                              const Results& results);
testing::AssertionResult agrees(const TurbulenceCase& problem, const Results& results);

/// The reference's own values.
Results reference_results(const TurbulenceCase& problem);

/// Each output that `found` has must have the bits of that in `expected`.
testing::AssertionResult identical(const Results& found, const Results& expected);

}  // namespace crosskern::test
