#include "workloads/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "crosskern/error.hpp"
#include "runtime/includes.hpp"
#include "runtime/prelude.hpp"
#include "runtime/state.hpp"

namespace crosskern::kernels {
namespace {

namespace fs = std::filesystem;

/// The text that both APIs share, or else the one that is native to `dialect`.
std::string file_of(std::string_view name, Dialect dialect) {
  const auto shared = fmt::format("/kernels/{}.h", name);
  for (const auto& [path, text] : texts()) {
    if (path.ends_with(shared)) return std::string{path};
  }
  return fmt::format("{0}_kernels/{1}.{0}", dialect == Dialect::cuda ? "cu" : "cl", name);
}

std::string whole_text(std::string_view name, Dialect dialect) {
  const detail::IncludeSearch embedded{
      .folders = {""},
      .identify =
          [](const fs::path& file) {
            return texts().contains(file.native()) ? std::optional{file} : std::nullopt;
          },
      .read = [](const fs::path& file) { return std::string{texts().at(file.native())}; }};
  return std::string{detail::prelude(dialect)} +
         detail::expand_includes(file_of(name, dialect), embedded).text;
}

}  // namespace

bool has_prebuilt(Dialect dialect) {
  return dialect == Dialect::cuda && !variants().front().prebuilt.empty();
}

std::size_t group_size(const DeviceInfo& device) {
  // A host thread needs some microseconds of work to be worth waking. nvcc builds for 256 too.
  const std::size_t wanted = device.dialect == Dialect::host ? 2048 : 256;
  return std::bit_floor(std::min(wanted, device.max_group_size));
}

Source source(const Variant& variant, Dialect dialect, std::size_t group_size) {
  std::map<std::string, std::string> defines{{"GROUP_SIZE", std::to_string(group_size)}};
  std::istringstream macros{std::string{variant.define}};
  for (std::string macro; std::getline(macros, macro, '+');) defines.emplace(macro, "1");
  return specialised(variant.name, dialect, std::move(defines));
}

Source specialised(std::string_view name, Dialect dialect,
                   std::map<std::string, std::string> defines) {
  Source result{.name = std::string{name}, .defines = std::move(defines)};
  if (dialect == Dialect::cuda) result.cuda = whole_text(name, dialect);
  if (dialect == Dialect::opencl) result.opencl = whole_text(name, dialect);
  return result;
}

Program load(Context& context, std::string_view name, std::string_view define,
             std::vector<HostKernel> host, std::map<std::string, std::string> tuning) {
  const auto variant = std::find_if(variants().begin(), variants().end(), [&](const Variant& each) {
    return each.name == name && each.define == define;
  });
  if (variant == variants().end()) {
    throw Error{fmt::format("the build lists no kernel {} with {}", name, define)};
  }
  const auto& device = context.device();
  const auto& options = context.options();
  if (options.prebuilt && options.math == Math::matched && has_prebuilt(device.dialect)) {
    return Program{context, std::as_bytes(std::span{variant->prebuilt})};
  }
  auto kernels = source(*variant, device.dialect, group_size(device));
  kernels.defines.merge(tuning);
  kernels.host = std::move(host);
  return Program{context, kernels};
}

seam::Extras extras_of(const Context& context) {
  const auto& state = *detail::Access::state(context);
  state.backend.refuse_if_inherited();
  return state.device->extras();
}

Kernel configured(Context& context, const Kernel& kernel, const seam::LaunchOptions& options) {
  detail::Access::state(context)->measure(
      Phase::compile, [&] { detail::Access::state(kernel)->kernel->configure(options); });
  return kernel;
}

}  // namespace crosskern::kernels
