#include "bench/compare/step_check.hpp"

#include <fmt/format.h>

#include <numeric>

#include "workloads/turbulence/benchmark/reference/case.hpp"
#include "workloads/turbulence/benchmark/reference/check.hpp"
#include "crosskern/error.hpp"

namespace crosskern::bench {
namespace {

using formats::TurbulenceCase;

constexpr std::size_t cells_to_judge = 100'000;

Check judge(const reference::Verdict& verdict) {
  if (verdict.largest > std::numeric_limits<float>::max()) {
    throw InputError{
        fmt::format("a result comes out as {:.3g}, which a float cannot hold; check the sizes and "
                    "units of the inputs",
                    verdict.largest)};
  }
  if (!verdict.mismatch) return {relative(verdict.difference, verdict.largest)};
  const double miss = deviation(verdict.mismatch->found, verdict.mismatch->expected.value);
  return {relative(std::max(verdict.difference, miss), verdict.largest), false};
}

}  // namespace

std::size_t column_stride(const TurbulenceCase& input) {
  const auto most = std::max<std::size_t>(1, input.nx / 3);
  auto stride = std::clamp<std::size_t>(input.cells() / cells_to_judge, 1, most);
  while (std::gcd(stride, input.nx) != 1) --stride;
  return stride;
}

Check check_step(const TurbulenceCase& input, const StepOutputs& outputs) {
  reference::Outputs found;
  std::copy(outputs.begin(), outputs.end(), found.begin());
  auto problem = reference::problem_of(input);
  problem.routines = reference::Routines::of_step(input.step_settings());
  Check check;
  for (const auto& verdict : reference::check(problem, found, column_stride(input))) {
    check.merge(judge(verdict));
  }
  for (const auto& field : outputs) {
    if (std::all_of(field.begin(), field.end(), [](float x) { return std::isfinite(x); })) continue;
    return {std::numeric_limits<double>::infinity(), false};
  }
  return check;
}

}  // namespace crosskern::bench
