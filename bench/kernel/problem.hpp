#pragma once
// A user's kernel in one setting, as `compare` takes a workload.

#include <filesystem>
#include <optional>
#include <string>

#include "bench/compare/problem.hpp"
#include "bench/kernel/data.hpp"
#include "bench/kernel/tolerance.hpp"

namespace crosskern::user {

/// What lies where a kernel must not read.
enum class Poison {
  invalid,  ///< For real numbers a signalling NaN, which any arithmetic changes
  highest,  ///< The type's finite extremes, which pass a maximum or a minimum that drops a NaN
  lowest,
};

/// Each argument has an invalid value of its own.
void fill_with_poison(std::span<std::byte> bytes, Element type, std::size_t argument,
                      Poison poison = Poison::invalid);

class KernelProblem final : public bench::Problem {
 public:
  /// Gives each argument's sensitivity, by running the kernel.
  using Probe = std::function<std::vector<Sensitivity>(const KernelProblem&)>;

  /// The spec must outlive it. `folder` holds the reference for each output, as raw bytes.
  KernelProblem(const Spec& spec, Setting setting, Source source, std::filesystem::path folder,
                Probe probe = {});

  [[nodiscard]] std::string description() const override;
  [[nodiscard]] bench::Parameters parameters() const override { return setting_.parameters; }
  [[nodiscard]] bench::Footprint footprint(bench::Scenario scenario) const override;
  [[nodiscard]] std::size_t bytes() const override;
  void prepare() override;
  std::unique_ptr<bench::Job> start(Context& context, const bench::Contender& contender,
                                    bool resident) override;
  void poison() override;

  /// An output that has no reference yet passes. It needs the probe, which it calls at most once.
  [[nodiscard]] bench::Check check() override;

  /// What the last check found wrong.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  /// Makes the references of the outputs that the spec states.
  void write_expected(bool are_current, const Listener& listener);

  /// The outputs become the reference where there is none, for other devices to agree with.
  void adopt_outputs() const;

  /// Removes the references that the spec does not state.
  void forget_outputs() const;

  /// How an output differs from another setting's in `file`; empty if it agrees. Where there is no
  /// such file, the output becomes it.
  std::string difference_from(const std::filesystem::path& file, std::size_t argument);

  [[nodiscard]] const Spec& spec() const { return spec_; }
  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] std::size_t bytes_of(std::size_t argument) const;
  [[nodiscard]] const Bytes& input(std::size_t argument) const { return inputs_[argument]; }
  [[nodiscard]] const std::vector<Bytes>& inputs() const { return inputs_; }
  [[nodiscard]] Bytes& output(std::size_t argument) { return outputs_[argument]; }

  /// `buffers` has a view for each argument, which is empty for a scalar. `inputs` gives the
  /// scalars.
  void launch(Queue& queue, const Kernel& kernel, const std::vector<detail::RawView>& buffers,
              const std::vector<Bytes>& inputs) const;

 private:
  [[nodiscard]] std::filesystem::path reference(std::size_t argument) const;
  Judgement judge_against(const std::filesystem::path& file, std::size_t argument);
  double rounding_of(std::size_t argument, std::size_t element);

  const Spec& spec_;
  Setting setting_;
  Source source_;
  std::filesystem::path folder_;
  std::vector<Bytes> inputs_;
  std::vector<Bytes> outputs_;
  Probe probe_;
  std::vector<Sensitivity> sensitivities_;  ///< Empty until an output needs one
  std::map<std::pair<std::size_t, std::size_t>, Column> roundings_;  ///< By argument and element
  std::string fault_;
};

}  // namespace crosskern::user
