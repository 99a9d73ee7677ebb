// The known answer that every new library plan must give, and the memory of the outcome.
#include <complex>
#include <numbers>

#include "runtime/known_transform.hpp"
#include "runtime/plan_verdicts.hpp"
#include "runtime/state.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"
#include "tests/workloads/hartree_reference.hpp"

namespace crosskern::test {
namespace {

/// The transform by its definition, on host arrays of doubles.
class DirectPlan final : public seam::FftPlan {
 public:
  explicit DirectPlan(const seam::FftShape& shape) : shape_{shape} {}

  void forward(seam::Handle real, seam::Handle spectrum) override {
    std::vector<std::complex<double>> sums(shape_.spectrum_row() * shape_.rows());
    each_term([&](std::size_t slot, std::size_t point, double angle, double) {
      sums[slot] += static_cast<double*>(real)[point] * std::polar(1.0, -sign * angle);
    });
    sums.back() += forward_slip;
    if (writes) std::ranges::copy(sums, static_cast<std::complex<double>*>(spectrum));
  }

  void inverse(seam::Handle spectrum, seam::Handle real) override {
    std::vector<double> sums(shape_.real_row() * shape_.rows());
    each_term([&](std::size_t slot, std::size_t point, double angle, double copies) {
      const auto value = static_cast<std::complex<double>*>(spectrum)[slot];
      sums[point] += copies * (value * std::polar(1.0, sign * angle)).real();
    });
    sums.front() += inverse_slip;
    std::ranges::copy(sums, static_cast<double*>(real));
  }

  double sign = 1;
  double forward_slip = 0;
  double inverse_slip = 0;
  bool writes = true;

 private:
  template <class Add>
  void each_term(Add add) const {
    const auto& mesh = shape_.mesh;
    const Mesh half{shape_.spectrum_row(), mesh[1], mesh[2]};
    for (std::size_t slot = 0; slot < points(half); ++slot) {
      const auto k = coordinates(half, slot);
      for (std::size_t at = 0; at < points(mesh); ++at) {
        const auto j = coordinates(mesh, at);
        if (shape_.planes_only && j[2] != k[2]) continue;
        double turns = 0;
        for (std::size_t axis = 0; axis < (shape_.planes_only ? 2 : 3); ++axis) {
          turns += static_cast<double>(j[axis] * k[axis]) / static_cast<double>(mesh[axis]);
        }
        add(slot, at / mesh[0] * shape_.real_row() + j[0], 2 * std::numbers::pi * turns,
            2 * k[0] % mesh[0] == 0 ? 1 : 2);
      }
    }
  }

  seam::FftShape shape_;
};

class KnownTransform : public testing::Test {
 protected:
  double error_of(DirectPlan& plan, const seam::FftShape& shape) {
    real_.resize(shape.real_bytes() / sizeof(double));
    spectrum_.resize(shape.spectrum_bytes() / sizeof(double));
    return detail::KnownTransform{shape}.error_of(plan, *detail::Access::state(cpu_.queue()).queue,
                                                  (shape.in_place() ? spectrum_ : real_).data(),
                                                  spectrum_.data());
  }

 private:
  Context cpu_{"cpu"};
  Field real_;
  Field spectrum_;
};

TEST_F(KnownTransform, IsWhatTheDefinitionGivesInEveryShape) {
  for (const Mesh mesh : {Mesh{1, 1, 1}, {2, 1, 1}, {1, 5, 2}, {6, 4, 3}, {7, 3, 4}, {4, 4, 4}}) {
    for (const auto layout : {Layout::dense, Layout::padded}) {
      for (const bool planes_only : {false, true}) {
        const seam::FftShape shape{mesh, layout, true, false, planes_only};
        DirectPlan plan{shape};
        EXPECT_LT(error_of(plan, shape), 1e-13) << testing::PrintToString(mesh) << planes_only;
      }
    }
  }
}

TEST_F(KnownTransform, ShowsFaultsThatTheChargeOrARoundTripWouldMiss) {
  const seam::FftShape shape{{4, 4, 4}, Layout::dense, true};
  const auto error_with = [&](auto member, auto value) {
    DirectPlan plan{shape};
    plan.*member = value;
    return error_of(plan, shape);
  };
  EXPECT_GT(error_with(&DirectPlan::sign, -1), 0.5);
  EXPECT_NEAR(error_with(&DirectPlan::forward_slip, 0.8), 0.1, 1e-12);
  EXPECT_NEAR(error_with(&DirectPlan::inverse_slip, 6.4), 0.1, 1e-12);
  EXPECT_EQ(error_with(&DirectPlan::inverse_slip, NAN), INFINITY);
  EXPECT_EQ(error_with(&DirectPlan::writes, false), INFINITY) << "the last spectrum was left";
}

TEST(PlanVerdict, BelongsToOneLibraryShapeAndSettingOfTheCompiler) {
  const TemporaryCache cache;
  const Context cpu{"cpu"};
  const seam::FftShape shape{{3, 5, 7}};
  const auto recall = [&](const std::string& library, const seam::FftShape& asked) {
    return detail::PlanVerdict{cpu, library, asked}.recall();
  };
  detail::PlanVerdict{cpu, "made-up 1", shape}.remember("it is wrong");
  EXPECT_EQ(recall("made-up 1", shape), "it is wrong");
  EXPECT_EQ(recall("made-up 2", shape), std::nullopt);
  EXPECT_EQ(recall("made-up 1", {{3, 7, 5}}), std::nullopt);
  EXPECT_EQ(recall("made-up 1", {.mesh = shape.mesh, .is_double = true}), std::nullopt);
  const EnvironmentGuard method{"POCL_WORK_GROUP_METHOD", "made-up"};
  EXPECT_EQ(recall("made-up 1", shape), std::nullopt);
}

}  // namespace
}  // namespace crosskern::test
