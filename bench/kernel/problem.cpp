#include "bench/kernel/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "formats/input_file.hpp"
#include "formats/output_file.hpp"
#include "runtime/state.hpp"

namespace crosskern::user {
namespace {

class KernelJob final : public bench::Job {
 public:
  KernelJob(KernelProblem& problem, Context& context, bool resident)
      : problem_{problem},
        arguments_{problem.spec().arguments},
        context_{context},
        kernel_{Program{context, problem.source()}.kernel(problem.spec().kernel)},
        resident_{resident} {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      const Role role = arguments_[at].role;
      views_.push_back(
          buffers_.emplace_back(context, role == Role::scalar ? 0 : problem.bytes_of(at)).raw());
      const bool is_restored = resident && role == Role::inout;
      auto& original = originals_.emplace_back(context, is_restored ? problem.bytes_of(at) : 0);
      if (is_restored) context.queue().upload(problem.input(at), original);
    }
    if (resident) upload_inputs();
  }

  void run() override {
    if (!resident_) upload_inputs();
    problem_.launch(context_.queue(), kernel_, views_, problem_.inputs());
    if (!resident_) return download_outputs();
    // With timing on, the launch has waited.
    if (context_.options().timing == Timing::off) context_.queue().finish();
  }

  void restore() override {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      if (originals_[at].size() > 0) context_.queue().copy(originals_[at], buffers_[at]);
    }
  }
  [[nodiscard]] bool overwrites_input() const override {
    return std::ranges::count(arguments_, Role::inout, &ArgumentSpec::role) > 0;
  }

  void upload_outputs() override {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      if (arguments_[at].role == Role::out)
        context_.queue().upload(problem_.output(at), buffers_[at]);
    }
  }
  void download_outputs() override {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      if (arguments_[at].is_output()) context_.queue().download(buffers_[at], problem_.output(at));
    }
  }

 private:
  void upload_inputs() {
    context_.measure(Phase::copy, [&] {
      for (std::size_t at = 0; at < arguments_.size(); ++at) {
        if (arguments_[at].is_input())
          context_.queue().upload_async(problem_.input(at), buffers_[at]);
      }
    });
  }

  KernelProblem& problem_;
  const std::vector<ArgumentSpec>& arguments_;
  Context context_;
  Kernel kernel_;
  bool resident_;
  std::vector<Buffer<std::byte>> buffers_;
  std::vector<Buffer<std::byte>> originals_;
  std::vector<detail::RawView> views_;
};

void write(const std::filesystem::path& path, const Bytes& bytes) {
  formats::OutputFile file{path};
  file.write(bytes);
  file.commit();
}

}  // namespace

void fill_with_poison(std::span<std::byte> bytes, Element type, std::size_t argument,
                      Poison poison) {
  if (poison != Poison::invalid) {
    return with_type(type, [&]<class T>(T) {
      using Limits = std::numeric_limits<T>;
      std::ranges::fill(as_writable_values<T>(bytes),
                        poison == Poison::highest ? Limits::max() : Limits::lowest());
    });
  }
  const auto word = static_cast<std::uint32_t>(
      (type == Element::float64 ? 0x7FF4A580U : 0x7FA5A580U) + argument % 128);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof word) {
    std::memcpy(&bytes[at], &word, std::min(sizeof word, bytes.size() - at));
  }
}

KernelProblem::KernelProblem(const Spec& spec, Setting setting, Source source,
                             std::filesystem::path folder, Probe probe)
    : spec_{spec},
      setting_{std::move(setting)},
      source_{std::move(source)},
      folder_{std::move(folder)},
      probe_{std::move(probe)} {
  source_.defines = setting_.defines;
}

std::string KernelProblem::description() const { return spec_.kernel + ", " + setting_.label(); }

std::size_t KernelProblem::bytes_of(std::size_t argument) const {
  return setting_.lengths[argument] * size_of(spec_.arguments[argument].type);
}

std::size_t KernelProblem::bytes() const {
  std::size_t sum = 0;
  for (std::size_t at = 0; at < spec_.arguments.size(); ++at) {
    if (spec_.arguments[at].is_input()) sum += bytes_of(at);
    if (spec_.arguments[at].is_output()) sum += bytes_of(at);
  }
  return sum;
}

bench::Footprint KernelProblem::footprint(bench::Scenario /*scenario*/) const {
  // Each device's process has the arrays of its own, and they share the references.
  bench::Footprint need{.host = 4 * static_cast<double>(bytes()),
                        .device = static_cast<double>(bytes())};
  for (std::size_t at = 0; at < spec_.arguments.size(); ++at) {
    need.largest = std::max(need.largest, static_cast<double>(bytes_of(at)));
  }
  return need;
}

void KernelProblem::prepare() {
  if (inputs_.empty()) inputs_ = make_inputs(spec_, setting_);
}

std::unique_ptr<bench::Job> KernelProblem::start(Context& context,
                                                 const bench::Contender& /*contender*/,
                                                 bool resident) {
  return std::make_unique<KernelJob>(*this, context, resident);
}

void KernelProblem::poison() {
  outputs_.resize(spec_.arguments.size());
  for (std::size_t at = 0; at < outputs_.size(); ++at) {
    if (!spec_.arguments[at].is_output()) continue;
    outputs_[at].resize(bytes_of(at));
    fill_with_poison(outputs_[at], spec_.arguments[at].type, at);
  }
}

bench::Check KernelProblem::check() {
  fault_.clear();
  bench::Check all;
  for (std::size_t at = 0; at < outputs_.size(); ++at) {
    const auto& argument = spec_.arguments[at];
    if (!argument.is_output() || !std::filesystem::exists(reference(at))) continue;
    const auto [error, mismatch] = judge_against(reference(at), at);
    all.merge({error, !mismatch});
    if (!mismatch) continue;
    fault_ = fmt::format("{}, and {} {}: {}", mismatch->found,
                         argument.expected ? "the spec expects" : "this setting's first run gave",
                         mismatch->expected, mismatch->excess);
  }
  return all;
}

std::string KernelProblem::difference_from(const std::filesystem::path& file,
                                           std::size_t argument) {
  if (!std::filesystem::exists(file)) {
    write(file, outputs_[argument]);
    return {};
  }
  const auto mismatch = judge_against(file, argument).mismatch;
  if (!mismatch) return {};
  return fmt::format("{} against {}, {}", mismatch->found, mismatch->expected, mismatch->excess);
}

Judgement KernelProblem::judge_against(const std::filesystem::path& file, std::size_t argument) {
  const formats::InputFile stored{file};
  const auto expected = std::as_bytes(std::span{stored.bytes()});
  if (expected.size() != outputs_[argument].size())
    formats::refuse(spec_.path, "has changed during the run");
  return judge(
      spec_.arguments[argument], outputs_[argument], expected,
      [&]() -> const Sensitivity& {
        if (sensitivities_.empty()) sensitivities_ = probe_(*this);
        return sensitivities_[argument];
      },
      [&](std::size_t element) { return rounding_of(argument, element); });
}

/// It is worked out a block at a time, since the first element that is wrong ends the search.
double KernelProblem::rounding_of(std::size_t argument, std::size_t element) {
  constexpr std::size_t block = 256;
  const std::size_t first = element / block * block;
  auto& errors = roundings_[{argument, first}];
  if (errors.empty()) {
    errors = expected_rounding(spec_, setting_, argument, inputs_, first,
                               std::min(block, setting_.lengths[argument] - first));
  }
  return errors[element - first];
}

void KernelProblem::write_expected(bool are_current, const Listener& listener) {
  for (std::size_t at = 0; at < spec_.arguments.size(); ++at) {
    if (!spec_.arguments[at].expected || are_current) continue;
    prepare();
    write(reference(at), make_expected(spec_, setting_, at, inputs_, listener));
  }
  inputs_.clear();
}

void KernelProblem::adopt_outputs() const {
  for (std::size_t at = 0; at < outputs_.size(); ++at) {
    if (spec_.arguments[at].is_output() && !std::filesystem::exists(reference(at)))
      write(reference(at), outputs_[at]);
  }
}

void KernelProblem::forget_outputs() const {
  for (std::size_t at = 0; at < spec_.arguments.size(); ++at) {
    if (!spec_.arguments[at].expected) std::filesystem::remove(reference(at));
  }
}

void KernelProblem::launch(Queue& queue, const Kernel& kernel,
                           const std::vector<detail::RawView>& buffers,
                           const std::vector<Bytes>& inputs) const {
  std::vector<detail::Argument> list(buffers.size());
  for (std::size_t at = 0; at < list.size(); ++at) {
    const auto& argument = spec_.arguments[at];
    list[at] = argument.role == Role::scalar
                   ? detail::Argument{is_real(argument.type) ? detail::real : detail::integer,
                                      inputs[at].size(), inputs[at].data(), nullptr}
                   : detail::Argument{detail::buffer, sizeof(void*), &buffers[at].handle,
                                      buffers[at].owner};
  }
  detail::Access::launch(queue, kernel, setting_.shape, list);
}

std::filesystem::path KernelProblem::reference(std::size_t argument) const {
  return folder_ / fmt::format("reference-{}", argument);
}

}  // namespace crosskern::user
