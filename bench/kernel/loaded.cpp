#include "bench/kernel/loaded.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/kernel/builds.hpp"
#include "bench/kernel/nvcc.hpp"
#include "runtime/state.hpp"

namespace crosskern::user {
namespace {

/// CUDA's kernels have no parameter for a constant, so their lists of arguments need not name it.
std::vector<std::size_t> unlisted_constants_of(const Spec& spec, const CallSpec& call,
                                               const Kernel& kernel) {
  std::set<std::string> symbols;
  const auto is_constant = [&](std::size_t at) {
    return spec.arguments[at].role == Role::constant;
  };
  for (const auto& passed : call.arguments) {
    if (passed.argument && is_constant(*passed.argument))
      symbols.insert(spec.arguments[*passed.argument].symbol);
  }
  std::vector<std::size_t> constants;
  for (std::size_t at = 0; at < spec.arguments.size(); ++at) {
    const auto& symbol = spec.arguments[at].symbol;
    if (is_constant(at) && symbols.insert(symbol).second &&
        detail::Access::program(kernel)->variable(symbol) != nullptr) {
      constants.push_back(at);
    }
  }
  return constants;
}

}  // namespace

LoadedKernels::LoadedKernels(const Problem& to_solve, Context open_device)
    : problem{to_solve},
      context{std::move(open_device)},
      schedule{problem.schedule(context.device().dialect)},
      kernels(problem.spec().calls.size()),
      unlisted_constants(kernels.size()) {
  const auto& spec = problem.spec();
  for (std::size_t build = 0; build < spec.builds.size(); ++build) {
    if (spec.builds[build].api != context.device().dialect) continue;
    const auto program = load_program(problem.shared(), problem.setting(), build, context);
    for (std::size_t at = 0; at < kernels.size(); ++at) {
      if (spec.calls[at].build != build) continue;
      kernels[at] = program.kernel(spec.calls[at].kernel);
      unlisted_constants[at] = unlisted_constants_of(spec, spec.calls[at], kernels[at]);
    }
  }
}

bool LoadedKernels::takes_as_buffer(std::size_t argument) const {
  const auto& own = problem.spec().arguments[argument];
  if (!schedule.is_used[argument]) return false;
  if (own.role != Role::constant) return own.is_buffer();
  return std::ranges::none_of(kernels, [&](const Kernel& kernel) {
    const auto& program = detail::Access::program(kernel);
    return program && program->variable(own.symbol) != nullptr;
  });
}

BoundSchedule::BoundSchedule(LoadedKernels& loaded, std::vector<Place> places, const Arrays& inputs)
    : loaded_{loaded}, places_{std::move(places)}, inputs_{inputs} {}

void BoundSchedule::send_constants() {
  const auto& spec = loaded_.problem.spec();
  for (std::size_t at = 0; at < spec.arguments.size(); ++at) {
    if (spec.arguments[at].role != Role::constant) continue;
    const auto has_it = [&](const auto& list) { return std::ranges::count(list, at) > 0; };
    if (!loaded_.schedule.is_used[at] && std::ranges::none_of(loaded_.unlisted_constants, has_it))
      continue;
    const auto [constant, is_new] =
        constants_.try_emplace(at, loaded_.context, spec.arguments[at].symbol, inputs_[at]);
    if (!is_new) constant->second.set(inputs_[at]);
  }
}

void BoundSchedule::run() {
  auto& queue = loaded_.context.queue();
  for (const auto& [call, shape, bindings, copied_bytes] : loaded_.schedule.commands) {
    if (!call) {
      copy(bindings[0], bindings[1], copied_bytes);
      continue;
    }
    arguments_.clear();
    for (const auto& binding : bindings) arguments_.push_back(argument_for(binding));
    for (const auto at : loaded_.unlisted_constants[*call]) {
      arguments_.push_back(detail::argument(constants_.at(at)));
    }
    detail::Access::launch(queue, loaded_.kernels[*call], shape, arguments_);
  }
}

/// A copy needs no part of a buffer, and so takes any offset.
void BoundSchedule::copy(const Binding& from, const Binding& to, std::size_t bytes) {
  const auto position = [&](const Binding& buffer) {
    const auto& [whole, start, size] = places_[buffer.slot];
    return seam::Position{whole.handle, start + buffer.bytes};
  };
  auto& queue = detail::Access::state(loaded_.context.queue());
  detail::Access::state(loaded_.context)->command(queue, Phase::execute, {}, [&] {
    queue.queue->copy(position(from), position(to), bytes);
  });
}

const detail::RawView& BoundSchedule::view_of(const Binding& buffer) {
  const auto& [whole, start, bytes] = places_[buffer.slot];
  const std::size_t offset = start + buffer.bytes;
  if (offset == 0) return whole;
  auto& part = parts_[{buffer.slot, offset}];
  if (part.memory) return part.view;
  try {
    part.memory = detail::Access::state(loaded_.context)
                      ->device->part_of(whole.handle, offset, bytes - buffer.bytes);
  } catch (const DeviceError& error) {
    if (buffer.bytes == 0) throw;
    throw Unsupported{fmt::format(
        "a kernel cannot take '{}' from byte {} on, since that offset is not a multiple of the "
        "device's alignment: {}",
        loaded_.problem.spec().arguments[buffer.slot].name, buffer.bytes, error.what())};
  }
  part.view = {part.memory->handle(),
               bytes - buffer.bytes,
               whole.owner,
               {whole.location.buffer, whole.location.offset + offset}};
  return part.view;
}

detail::Argument BoundSchedule::argument_for(const Binding& binding) {
  using Kind = Binding::Kind;
  if (binding.kind == Kind::local) return detail::argument(LocalMemory{binding.bytes});
  const bool is_constant = binding.kind == Kind::constant;
  if (is_constant && places_[binding.slot].bytes == 0)
    return detail::argument(constants_.at(binding.slot));
  if (binding.kind == Kind::texture) {
    const auto& view = view_of(binding);
    const std::array content{TextureBinding{view.handle, view.bytes}};
    return detail::argument(textures_
                                .try_emplace({*binding.texture, view.handle}, loaded_.context,
                                             *binding.texture, content)
                                .first->second);
  }
  if (binding.kind == Kind::buffer || is_constant) {
    const auto& view = view_of(binding);
    return {detail::buffer, sizeof(void*), &view.handle, view.owner};
  }
  const auto value =
      binding.kind == Kind::scalar ? inputs_[binding.slot] : std::span{binding.value};
  return {binding.value_kinds, value.size(), value.data(), nullptr};
}

}  // namespace crosskern::user
