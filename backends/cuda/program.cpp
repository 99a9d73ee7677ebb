#include "backends/cuda/program.hpp"

#if CUDA_VERSION >= 12040
// The driver may be of an earlier minor version than the toolkit, and the module must load there.
#pragma weak cuFuncGetParamInfo
#endif

namespace crosskern::cuda {
namespace {

/// The sizes alone, which drivers give from CUDA 12.4 on.
std::optional<seam::Signature> query_signature([[maybe_unused]] CUfunction function) {
#if CUDA_VERSION >= 12040
  if (&cuFuncGetParamInfo != nullptr) {
    seam::Signature signature;
    std::size_t offset = 0;
    std::size_t bytes = 0;
    while (cuFuncGetParamInfo(function, signature.size(), &offset, &bytes) == CUDA_SUCCESS) {
      signature.push_back({detail::any_kind, bytes});
    }
    return signature;
  }
#endif
  return std::nullopt;
}

class Program final : public seam::Program {
 public:
  Program(CUcontext context, Compiled compiled)
      : context_{context}, compiled_{std::move(compiled)} {
    auto terminated = compiled_.image;  // PTX read from a file lacks the closing zero.
    terminated.push_back(std::byte{0});
    const Current current{context_};
    const auto status = cuModuleLoadData(&module_, terminated.data());
    if (status == CUDA_ERROR_INVALID_IMAGE || status == CUDA_ERROR_INVALID_PTX ||
        status == CUDA_ERROR_NO_BINARY_FOR_GPU || status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
        status == CUDA_ERROR_INVALID_SOURCE) {
      throw InputError{"CUDA rejects the program's binary: " + describe(status)};
    }
    check(status, "load a program");
  }

  ~Program() override {
    const Current current{context_};
    cuModuleUnload(module_);
  }

  std::unique_ptr<seam::Kernel> kernel(const std::string& name) override {
    const Current current{context_};
    CUfunction function = nullptr;
    // Under lazy loading, this call is what loads the kernel.
    const auto status = cuModuleGetFunction(&function, module_, name.c_str());
    if (status == CUDA_ERROR_NOT_FOUND) return nullptr;
    check(status, "load a kernel");
    const auto known = compiled_.signatures.find(name);
    return std::make_unique<Kernel>(
        context_, function,
        known != compiled_.signatures.end() ? known->second : query_signature(function));
  }

  std::vector<std::string> kernel_names() override {
    std::vector<std::string> names;
    names.reserve(compiled_.signatures.size());
    for (const auto& entry : compiled_.signatures) names.push_back(entry.first);
    return names;
  }

  seam::Bytes binary() override { return compiled_.image; }
  [[nodiscard]] void* native() const override { return module_; }

 private:
  CUcontext context_;
  Compiled compiled_;
  CUmodule module_ = nullptr;
};

}  // namespace

Kernel::Kernel(CUcontext context, CUfunction function, std::optional<seam::Signature> signature)
    : context_{context}, function_{function}, signature_{std::move(signature)} {
  int threads = 0;
  check(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
        "describe a kernel");
  max_group_size_ = static_cast<std::size_t>(threads);
}

void Kernel::configure(const seam::LaunchOptions& options) {
  const Current current{context_};
  check(cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           static_cast<int>(options.local_bytes)),
        "give a kernel its shared memory");
  options_ = options;
}

std::unique_ptr<seam::Program> load_program(CUcontext context, Compiled compiled) {
  return std::make_unique<Program>(context, std::move(compiled));
}

}  // namespace crosskern::cuda
