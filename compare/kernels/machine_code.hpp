#pragma once
// The machine code of a program for one of NVIDIA's GPUs, by the toolkit's ptxas and nvdisasm.

#include <cstddef>
#include <span>
#include <string>

namespace crosskern::inspection {

/// Whether the image of a seam::Binary for one of NVIDIA's GPUs is machine code, and not PTX.
bool is_cubin(std::span<const std::byte> image);

struct Disassembly {
  std::string text;    ///< Of all the program's kernels
  std::string reason;  ///< Why there is none
};

/// `image` is that of a seam::Binary: a cubin, or PTX from either API, which is assembled first.
/// `architecture` is 90 for sm_90. It takes half a second or more, and any thread may call it.
Disassembly disassemble(std::span<const std::byte> image, std::size_t architecture);

}  // namespace crosskern::inspection
