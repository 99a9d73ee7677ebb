#pragma once
/// @file
/// Compiling and loading your own kernels.

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "crosskern/export.hpp"
#include "crosskern/kernel_arguments.hpp"

namespace crosskern {

namespace detail {
struct KernelState;
struct ProgramState;
}  // namespace detail

/// The same kernels in up to three dialects. A device needs only its own dialect.
struct Source {
  std::string name = "program";  ///< The file name that compiler messages show.

  /// CUDA C++ for NVRTC, with no host code.
  ///
  /// The host's C++ library, such as `<vector>`, is not available. These headers need no setting:
  /// - Substitutes for `assert.h`, `float.h`, `inttypes.h`, `limits.h`, `math.h`, `stdbool.h`,
  ///   `stddef.h`, `stdint.h`, `stdio.h`, `stdlib.h`, `string.h` and `time.h`, and for their C++
  ///   forms such as `<cmath>`. They have the usual constants, types and names in `std` that device
  ///   code can use. `int64_t` is `long long`, as in libcu++.
  /// - The installed headers of the toolkit that the loaded NVRTC belongs to: `cuda_fp16.h`,
  ///   `cuda_bf16.h`, `mma.h`, `cuComplex.h`, `math_constants.h` and `cuda_runtime.h`.
  /// - Its `cooperative_groups.h`, `curand_kernel.h`, `<cuda/atomic>`, `<cuda/std/...>` and CUB's
  ///   block and warp headers, which slow a compile markedly. NVRTC cannot compile the CUB of CUDA
  ///   12.1.
  /// - Substitutes for `cub/cub.cuh` and `cuda.h` without the host's part. They give CUB's block,
  ///   warp and thread algorithms, and the integer types.
  std::string cuda{};

  std::string opencl{};            ///< OpenCL C 1.2.
  std::vector<HostKernel> host{};  ///< The functions for the CPU backend.

  /// Macros for both texts, as names and one-line values. On NVIDIA's OpenCL,
  /// `CROSSKERN_MOST_REGISTERS` also limits an item's registers, as `__launch_bounds__` does in
  /// CUDA.
  std::map<std::string, std::string> defines{};

  /// The folders that the compilers search for headers, in order. A name in quotes is first looked
  /// for beside the header that includes it. The cache notices edits: see Caching.
  std::vector<std::filesystem::path> include_folders{};

  /// The instances of CUDA templates to compile, such as `scale<float, 4>`. They may use typedefs
  /// and macros. Other dialects ignore them.
  std::vector<std::string> instances{};

  /// Options for NVRTC, one in each string. They follow the context's flags, and replace one that
  /// has the same name or sets the language's version. An unknown option throws CompileError.
  std::vector<std::string> cuda_flags{};

  /// Options for the OpenCL compiler, one in each string. They follow the context's flags, and one
  /// that sets the language's version replaces the library's. An unknown option throws
  /// CompileError.
  std::vector<std::string> opencl_flags{};

  /// Whether to leave out the flags for the context's Math, and on OpenCL `-cl-std=CL1.2`, so that
  /// the compiler's own defaults hold.
  bool own_math = false;
};

/// One entry point of a Program, for Queue::launch(). It keeps its program loaded.
class CROSSKERN_API Kernel {
 public:
  /// Makes an empty kernel, which a launch refuses.
  Kernel() = default;

  /// Returns the most items that a group of this kernel may have, or 0 if the kernel is empty.
  [[nodiscard]] std::size_t max_group_size() const;

 private:
  friend detail::Access;
  friend class Program;

  std::shared_ptr<detail::ProgramState> program_;
  detail::KernelState* state_ = nullptr;
};

/// Kernels that are loaded on a device. Copies share them, and keep the device open.
class CROSSKERN_API Program {
 public:
  /// Compiles `source`, or takes it from the cache. It keeps no reference to `source`.
  ///
  /// Throws CompileError if the text does not compile, and Unsupported if the source lacks the
  /// device's dialect.
  Program(Context& context, const Source& source);

  /// Loads a cubin, a fatbin, PTX or an OpenCL binary, such as binary() returns.
  ///
  /// Drivers trust these bytes, so a truncated binary can end the process. Throws InputError if the
  /// binary is empty or the driver rejects it.
  Program(Context& context, std::span<const std::byte> binary);

  /// Returns the kernel that has `name` in the source. A CUDA kernel needs no `extern "C"`.
  ///
  /// - A kernel in a namespace is `filter::blur`, or `blur` if no other has that name.
  /// - An overloaded kernel is `sum(const float*, unsigned int)`, with no typedef in the types.
  /// - A template's instance is named as Source::instances lists it.
  ///
  /// Throws InputError, with the choices, if the name fits no kernel or several.
  [[nodiscard]] Kernel kernel(const std::string& name) const;

  /// Returns the compiled program, for the constructor that takes a binary.
  ///
  /// If the source changes the options of NVIDIA's OpenCL, a last line holds those options, since
  /// the driver needs them again at each load. Throws Unsupported on the CPU backend.
  [[nodiscard]] std::vector<std::byte> binary() const;

 private:
  friend detail::Access;
  Program() = default;

  std::shared_ptr<detail::ProgramState> state_;
};

}  // namespace crosskern
