#include "runtime/program_cache.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/cache_folder.hpp"
#include "runtime/state.hpp"

namespace crosskern::detail {
namespace {

constexpr std::size_t most_programs = 256;

/// As the preprocessor sees it: a backslash at a line's end joins the next.
std::string joined(std::string_view text) {
  std::string result;
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    const auto next = text.find_first_not_of(" \t\r", at + 1);
    const bool joins = next != std::string_view::npos && text[next] == '\n';
    result += text.substr(0, joins ? at : at + 1);
    text.remove_prefix(joins ? next + 1 : at + 1);
  }
  return result += text;
}

/// The key cannot cover a file that only the compiler opens.
bool includes_files(std::string_view source) {
  const auto text = joined(source);
  for (const std::string_view hash : {"#", "%:", "?\?="}) {
    for (auto at = text.find(hash); at != std::string::npos; at = text.find(hash, at + 1)) {
      const auto rest = std::string_view{text}.substr(
          std::min(text.find_first_not_of(" \t\f\v", at + hash.size()), text.size()));
      // A comment may hide the directive's name.
      for (const auto* const start : {"include", "import", "embed", "/*"}) {
        if (rest.starts_with(start)) return true;
      }
    }
  }
  return text.find("__has_include") != std::string::npos;
}

}  // namespace

KernelState* ProgramState::kernel(const std::string& name) {
  if (const auto known = kernels.find(name); known != kernels.end()) return &known->second;
  KernelState* result = nullptr;
  owner.measure(Phase::compile, [&] {
    std::unique_ptr<seam::Kernel> loaded;
    owner.compile([&] { loaded = program->kernel(name); });
    if (!loaded) return;
    const auto stored = signatures.find(name);
    auto signature = stored != signatures.end() ? stored->second : loaded->signature();
    const auto max_group_size = loaded->max_group_size();
    result = &(kernels[name] = {name, std::move(loaded), std::move(signature), max_group_size});
  });
  return result;
}

std::shared_ptr<ProgramState> ProgramCache::own(std::unique_ptr<seam::Program> program) {
  return std::make_shared<ProgramState>(ProgramState{context_, std::move(program)});
}

std::shared_ptr<ProgramState> ProgramCache::wrap(const std::vector<HostKernel>& kernels) {
  return own(context_.device->build({"", "", kernels, context_.options.math, false}));
}

std::shared_ptr<ProgramState> ProgramCache::load(std::span<const std::byte> binary) {
  std::shared_ptr<ProgramState> program;
  context_.compile([&] { program = own(context_.device->load(binary)); });
  ++binary_loads_;
  return program;
}

std::shared_ptr<ProgramState> ProgramCache::compile(const std::string& name,
                                                    const std::string& text) {
  const auto& options = context_.options;
  const bool bypasses_cache = options.caching == Caching::none;
  std::shared_ptr<ProgramState> program;
  context_.compile([&] {
    program = own(context_.device->build({name, text, {}, options.math, bypasses_cache}));
  });
  ++compiles_;
  return program;
}

std::shared_ptr<ProgramState> ProgramCache::build(const std::string& name,
                                                  const std::string& text) {
  const auto& options = context_.options;
  if (options.caching < Caching::memory || includes_files(text)) return compile(name, text);

  const auto& device = context_.info();
  const auto key =
      cache_key(fmt::format("{}\n{}\n{}\n{}\n{}", device.backend, device.name, device.driver,
                            context_.device->compiler_flags(options.math), text));
  const auto known = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& entry) { return entry.key == key; });
  if (known != entries_.end()) {
    entries_.splice(entries_.end(), entries_, known);
    return known->program;
  }
  auto program =
      options.caching == Caching::disk ? through_disk(key, name, text) : compile(name, text);
  entries_.push_back({key, program});
  shrink_to(most_programs);
  return program;
}

std::shared_ptr<ProgramState> ProgramCache::through_disk(const std::string& key,
                                                         const std::string& name,
                                                         const std::string& text) {
  if (auto stored = read_binary(key)) {
    try {
      auto program = load(stored->image);
      program->signatures = std::move(stored->signatures);
      return program;
    } catch (const InputError&) {
      stored.reset();  // The driver has changed under the same version. Compile again.
    }
  }
  auto program = compile(name, text);
  if (!cache_folder::is_writable()) return program;  // PoCL takes long to give out a binary.
  try {
    StoredBinary binary;
    context_.compile([&] { binary.image = program->program->binary(); });
    for (const auto& kernel_name : program->program->kernel_names()) {
      const auto* const kernel = program->kernel(kernel_name);
      if (kernel != nullptr && kernel->signature) {
        binary.signatures[kernel_name] = *kernel->signature;
      }
    }
    write_binary(key, binary);
  } catch (const Unsupported&) {
    return program;  // This driver gives out no binaries.
  }
  return program;
}

void ProgramCache::shrink_to(std::size_t count) {
  for (auto entry = entries_.begin(); entry != entries_.end() && entries_.size() > count;) {
    if (entry->program.use_count() > 1) {
      ++entry;
    } else {
      context_.drain();
      entry = entries_.erase(entry);
    }
  }
}

}  // namespace crosskern::detail
