#pragma once
// A context's programs: from memory, else from disk, else from the compiler.

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/seam/backend.hpp"
#include "runtime/disk_cache.hpp"

namespace crosskern::detail {

struct KernelState {
  std::string name;
  std::unique_ptr<seam::Kernel> kernel;
  std::optional<seam::Signature> signature;
  std::size_t max_group_size;
  std::vector<LaunchShape> shapes{};  ///< Those that a driver has compiled for at launch
};

struct ProgramState {
  ContextState& owner;
  std::unique_ptr<seam::Program> program;
  Signatures signatures{};  ///< From the source build, where a binary would tell less
  std::map<std::string, KernelState> kernels{};

  /// Null where there is no such kernel.
  KernelState* kernel(const std::string& name);
};

class ProgramCache {
 public:
  explicit ProgramCache(ContextState& context) : context_{context} {}

  std::shared_ptr<ProgramState> build(const std::string& name, const std::string& text);
  std::shared_ptr<ProgramState> load(std::span<const std::byte> binary);
  std::shared_ptr<ProgramState> wrap(const std::vector<HostKernel>& kernels);

  /// Unloads the programs that nothing uses.
  void trim() { shrink_to(0); }

  [[nodiscard]] std::size_t compiles() const { return compiles_; }
  [[nodiscard]] std::size_t binary_loads() const { return binary_loads_; }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<ProgramState> program;
  };

  std::shared_ptr<ProgramState> own(std::unique_ptr<seam::Program> program);
  std::shared_ptr<ProgramState> compile(const std::string& name, const std::string& text);
  std::shared_ptr<ProgramState> through_disk(const std::string& key, const std::string& name,
                                             const std::string& text);
  void shrink_to(std::size_t count);

  ContextState& context_;
  std::list<Entry> entries_;  // Least recently used first
  std::size_t compiles_ = 0;
  std::size_t binary_loads_ = 0;
};

}  // namespace crosskern::detail
