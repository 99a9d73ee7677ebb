// `compare mxdefm`.
#include <limits>

#include "bench/compare/column_problem.hpp"
#include "bench/compare/mxdefm_check.hpp"
#include "bench/compare/mxdefm_pinned.hpp"
#include "workloads/turbulence/benchmark/synthetic.hpp"
#include "formats/input_file.hpp"

namespace crosskern::bench {
namespace {

using formats::TurbulenceCase;

class MxdefmJob final : public Job {
 public:
  MxdefmJob(const TurbulenceCase& input, MixingOutputs& outputs, Context& context, bool resident)
      : outputs_{outputs},
        context_{context},
        routine_{input.mxdefm ? Mxdefm{context, input.grid(), input.settings}
                              : Mxdefm{context, input.grid(), input.settings, *input.tracer}},
        resident_{resident} {
    const auto in = [&](const std::vector<float>& host) -> Array<const float> {
      if (!resident) return host;
      auto& buffer = device_inputs_.emplace_back(context, host.size());
      context.queue().upload(host, buffer);
      return buffer;
    };
    const auto out = [&](std::vector<float>& host) -> Array<float> {
      if (!resident) return host;
      return device_outputs_.emplace_back(context, host.size());
    };
    fields_.horizontal_deformation = in(input.horizontal_deformation);
    fields_.density = in(input.density);
    fields_.horizontal_momentum = out(outputs[0]);
    if (outputs.size() == 1) return;
    fields_.vertical_deformation = in(input.vertical_deformation);
    fields_.buoyancy = in(input.buoyancy);
    fields_.vertical_momentum = out(outputs[1]);
    fields_.vertical_scalar = out(outputs[2]);
    fields_.richardson = out(outputs[3]);
  }

  void run() override {
    if (resident_) {
      context_.measure(Phase::execute, [&] { routine_.run(fields_); });
    } else {
      routine_.run(fields_);
    }
  }

  void upload_outputs() override {
    for (std::size_t field = 0; field < outputs_.size(); ++field) {
      context_.queue().upload(outputs_[field], device_outputs_[field]);
    }
  }

  void download_outputs() override {
    for (std::size_t field = 0; field < outputs_.size(); ++field) {
      context_.queue().download(device_outputs_[field], outputs_[field]);
    }
  }

 private:
  MixingOutputs& outputs_;
  Context& context_;
  Mxdefm routine_;
  bool resident_;
  std::vector<Buffer<float>> device_inputs_;
  std::vector<Buffer<float>> device_outputs_;
  MixingFields fields_;
};

class MxdefmProblem final : public ColumnProblem {
 public:
  explicit MxdefmProblem(const Task& task) : ColumnProblem{task} {
    if (folder.empty()) {
      input_.mxdefm = true;
      input_.settings.closure = task.closure;
    } else {
      input_ = formats::read_turbulence_case(folder);
      size = {input_.nz, input_.nx, input_.ny};
      if (input_.horizontal_deformation.empty() || (input_.vertical() && input_.bruvais)) {
        formats::refuse(folder,
                        "does not run MXDEFM from its own inputs; `compare turbulence` takes a "
                        "whole step, and `crosskern turbulence` any case");
      }
    }
    outputs_.resize(output_count(input_));
  }

  [[nodiscard]] Footprint footprint(Scenario /*scenario*/) const override { return whole_fields(); }

  void prepare() override {
    if (!input_.density.empty()) return;
    input_ = synthetic_turbulence(size[0], size[1], size[2], input_.settings.closure);
  }

  std::unique_ptr<Job> start(Context& context, const Contender& contender, bool resident) override {
    if (contender.pinned)
      return make_pinned_mxdefm_job(input_, outputs_, context, contender.banded);
    return std::make_unique<MxdefmJob>(input_, outputs_, context, resident);
  }

  void poison() override {
    for (auto& field : outputs_) field.assign(cells(), std::numeric_limits<float>::quiet_NaN());
  }

  Check check() override { return check_mxdefm(input_, outputs_); }

 private:
  [[nodiscard]] std::size_t fields() const override { return outputs_.size() == 1 ? 3 : 8; }

  [[nodiscard]] std::string routine() const override {
    if (!input_.mxdefm) return "tracer";
    return fmt::format("option {}", static_cast<int>(input_.settings.closure));
  }

  TurbulenceCase input_;
  MixingOutputs outputs_;
};

}  // namespace

std::unique_ptr<Problem> make_mxdefm_problem(const Task& task) {
  return std::make_unique<MxdefmProblem>(task);
}

}  // namespace crosskern::bench
