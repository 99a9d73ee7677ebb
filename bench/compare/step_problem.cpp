// `compare turbulence`.
#include <deque>
#include <limits>

#include "bench/compare/column_problem.hpp"
#include "bench/compare/step_check.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"
#include "formats/input_file.hpp"

namespace crosskern::bench {
namespace {

using formats::TurbulenceCase;

constexpr std::array input_members{&StepFields::u,           &StepFields::v,
                                   &StepFields::w,           &StepFields::potential_temperature,
                                   &StepFields::vapour,      &StepFields::total_water,
                                   &StepFields::cloud_water, &StepFields::exner_perturbation,
                                   &StepFields::tke};

/// Those that the model goes on with, by reference::Output.
constexpr std::array output_members{
    &StepFields::horizontal_momentum, &StepFields::vertical_momentum, &StepFields::vertical_scalar,
    &StepFields::vertical_tke,        &StepFields::tke_tendency,      &StepFields::richardson};

enum class Place { pageable, pinned, device };

class StepJob final : public Job {
 public:
  StepJob(const TurbulenceCase& input, StepOutputs& outputs, Context& context, Place place)
      : outputs_{outputs},
        context_{context},
        step_{context, input.grid(), input.step_settings(), input.base()},
        place_{place},
        fields_{input.step_inputs()} {
    for (std::size_t index = 0; index < output_members.size(); ++index) {
      auto& host = outputs.at(index);
      const bool own = place != Place::pageable && !host.empty();
      fields_.*output_members.at(index) = own ? allocate(host.size()) : host;
    }
    for (const auto member : input_members) {
      const auto host = (fields_.*member).host();
      if (place == Place::pageable || host.empty()) continue;
      const auto own = allocate(host.size());
      fill(own, host);
      fields_.*member = own.on_device() ? Array<const float>{own.device()} : own.host();
    }
  }

  void run() override {
    if (place_ == Place::device) {
      context_.measure(Phase::execute, [&] { step_.run(fields_); });
    } else {
      step_.run(fields_);
    }
  }

  [[nodiscard]] bool overlaps() const override {
    return place_ != Place::device && !context_.device().addresses_host_memory;
  }

  void upload_outputs() override {
    for (std::size_t index = 0; index < output_members.size(); ++index) {
      fill(fields_.*output_members.at(index), outputs_.at(index));
    }
  }

  void download_outputs() override {
    for (std::size_t index = 0; index < output_members.size(); ++index) {
      const auto own = fields_.*output_members.at(index);
      if (own.on_device()) {
        context_.queue().download(own.device(), outputs_.at(index));
      } else {
        std::ranges::copy(own.host(), outputs_.at(index).begin());
      }
    }
  }

 private:
  Array<float> allocate(std::size_t count) {
    if (place_ == Place::device) return buffers_.emplace_back(context_, count);
    return pinned_.emplace_back(context_, count);
  }

  void fill(Array<float> own, std::span<const float> host) {
    if (own.on_device()) {
      context_.queue().upload(host, own.device());
    } else {
      std::ranges::copy(host, own.host().begin());
    }
  }

  StepOutputs& outputs_;
  Context& context_;
  TurbulenceStep step_;
  Place place_;
  std::deque<Buffer<float>> buffers_;
  std::deque<PinnedBuffer<float>> pinned_;
  StepFields fields_;
};

TurbulenceCase read_step(const std::filesystem::path& folder) {
  auto input = formats::read_turbulence_case(folder);
  if (input.whole_step()) return input;
  formats::refuse(folder,
                  "is no whole step, which is strain, bruvais and mxdefm under idiffk 2 or 3, or "
                  "those and tkemy under idiffk 1");
}

class StepProblem final : public ColumnProblem {
 public:
  /// The smallest synthetic grid tells which fields there are, until `prepare` makes the real one.
  explicit StepProblem(const Task& task)
      : ColumnProblem{task},
        input_{folder.empty() ? synthetic_step(4, 3, 3, task.closure) : read_step(folder)} {
    if (!folder.empty()) size = {input_.nz, input_.nx, input_.ny};
  }

  /// Host arrays pass through in slabs. Two fields stand for those and for the base state.
  [[nodiscard]] Footprint footprint(Scenario scenario) const override {
    const auto whole = whole_fields();
    if (scenario == Scenario::resident) return whole;
    return {.host = whole.host, .device = 2 * whole.largest};
  }

  void prepare() override {
    if (input_.cells() == cells()) return;
    input_ = synthetic_step(size[0], size[1], size[2], input_.settings.closure);
  }

  std::unique_ptr<Job> start(Context& context, const Contender& contender, bool resident) override {
    const auto on_host = contender.pinned ? Place::pinned : Place::pageable;
    return std::make_unique<StepJob>(input_, outputs_, context, resident ? Place::device : on_host);
  }

  /// The tendency is added to, so it goes back to the case's instead.
  void poison() override {
    using namespace reference;
    for (const auto output : {horizontal_momentum, vertical_momentum, vertical_scalar,
                              input_.tkemy ? vertical_tke : richardson}) {
      outputs_.at(output).assign(cells(), std::numeric_limits<float>::quiet_NaN());
    }
    outputs_[tke_tendency].assign(input_.tke_tendency.begin(), input_.tke_tendency.end());
  }

  Check check() override { return check_step(input_, outputs_); }

 private:
  [[nodiscard]] std::size_t fields() const override {
    const auto inputs = input_.step_inputs();
    const auto changing = std::ranges::count_if(
        input_members, [&](const auto member) { return (inputs.*member).size() > 0; });
    return changing + (input_.base_exner.empty() ? 1 : 2) + (input_.tkemy ? 6 : 4);
  }

  [[nodiscard]] std::string routine() const override {
    return fmt::format("option {}", static_cast<int>(input_.settings.closure));
  }

  TurbulenceCase input_;
  StepOutputs outputs_;
};

}  // namespace

std::unique_ptr<Problem> make_step_problem(const Task& task) {
  return std::make_unique<StepProblem>(task);
}

}  // namespace crosskern::bench
