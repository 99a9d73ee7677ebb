#include "crosskern/program.hpp"

#include <fmt/format.h>

#include "runtime/kernel_text.hpp"
#include "runtime/state.hpp"
#include "runtime/symbols.hpp"

namespace crosskern {
namespace {

using detail::ContextState;
using detail::ProgramState;

/// The caller's hold on a program. Unlike the cache's, it keeps the device open.
class Hold {
 public:
  template <class Make>
  Hold(std::shared_ptr<ContextState> context, Make make) : context_{std::move(context)} {
    context_->measure(Phase::compile, [&] { program_ = make(context_->programs); });
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() {
    if (program_.use_count() > 1) return;
    context_->release([&] {
      context_->drain();
      program_.reset();
    });
  }

  [[nodiscard]] ProgramState* get() const { return program_.get(); }

 private:
  std::shared_ptr<ContextState> context_;
  std::shared_ptr<ProgramState> program_;
};

template <class Make>
std::shared_ptr<ProgramState> hold(const Context& context, Make make) {
  const auto& state = detail::Access::state(context);
  const auto held = state->backend.share(std::make_unique<Hold>(state, make));
  return {held, held->get()};
}

void require_dialect(const Source& source, const DeviceInfo& device) {
  const auto require = [&](Dialect dialect, bool missing, const char* what) {
    if (device.dialect != dialect || !missing) return;
    throw Unsupported{fmt::format("{} has no {}, which {} needs", source.name, what, device.id)};
  };
  require(Dialect::cuda, source.cuda.empty(), "CUDA source");
  require(Dialect::opencl, source.opencl.empty(), "OpenCL source");
  require(Dialect::host, source.host.empty(), "host kernels");
}

}  // namespace

std::size_t Kernel::max_group_size() const {
  return state_ == nullptr ? 0 : state_->max_group_size;
}

Program::Program(Context& context, const Source& source)
    : state_{hold(context, [&](detail::ProgramCache& programs) {
        require_dialect(source, context.device());
        const auto dialect = context.device().dialect;
        if (dialect == Dialect::host) return programs.wrap(source.host);
        return programs.build(source.name, detail::kernel_text(source, dialect),
                              detail::build_options(source, dialect));
      })} {}

Program::Program(Context& context, std::span<const std::byte> binary)
    : state_{hold(context, [&](detail::ProgramCache& programs) {
        if (binary.empty()) throw InputError{"the program's binary is empty"};
        return programs.load({.image = {binary.begin(), binary.end()}});
      })} {}

Kernel Program::kernel(const std::string& name) const {
  Kernel kernel;
  kernel.program_ = state_;
  kernel.state_ = state_->kernel(name);
  if (kernel.state_ != nullptr) return kernel;

  auto& program = *state_->program;
  const auto symbols = state_->owner.guard([&] { return program.kernel_names(); });
  kernel.state_ = state_->kernel(detail::symbol_named(name, symbols, program.instances()));
  if (kernel.state_ == nullptr) throw InputError{fmt::format("'{}' is not a kernel", name)};
  return kernel;
}

Program detail::Access::load(Context& context, seam::Binary binary) {
  Program program;
  program.state_ =
      hold(context, [&](ProgramCache& programs) { return programs.load(std::move(binary)); });
  return program;
}

std::vector<std::byte> Program::binary() const {
  std::vector<std::byte> bytes;
  auto& context = state_->owner;
  context.measure(Phase::compile,
                  [&] { context.compile([&] { bytes = state_->program->binary().image; }); });
  return bytes;
}

}  // namespace crosskern
