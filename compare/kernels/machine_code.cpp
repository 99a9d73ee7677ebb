#include "compare/kernels/machine_code.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

#include "compare/engine/run_folder.hpp"
#include "compare/engine/tool.hpp"
#include "crosskern/error.hpp"

namespace crosskern::inspection {
namespace {

constexpr const char* ptx_file = "program.ptx";
constexpr const char* cubin_file = "program.cubin";

std::filesystem::path required_tool(const char* name, const char* package) {
  auto path = engine::find_tool(name);
  if (!path.empty()) return path;
  throw Unsupported{fmt::format(
      "{} is neither in the CUDA toolkit nor on PATH; NVIDIA's package {} on PyPI has it", name,
      package)};
}

void put_file(const std::filesystem::path& path, std::string_view bytes) {
  if (!(std::ofstream{path, std::ios::binary} << bytes << std::flush)) {
    throw InputError{fmt::format("cannot write {}", path.string())};
  }
}

std::string output_of(const char* tool, engine::ToolResult result) {
  if (result.succeeded) return std::move(result.output);
  throw Unsupported{fmt::format("{} does not take the binary ({})", tool,
                                result.output.substr(0, result.output.find('\n')))};
}

/// The word that follows `lead`; empty if there is no `lead`.
std::string_view word_after(std::string_view text, std::string_view lead) {
  const auto at = text.find(lead);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + lead.size());
  return text.substr(0, text.find_first_of(" \t\r\n,'"));
}

/// NVIDIA's OpenCL assembles with options that the backend has written at the end of the image.
std::vector<std::string> assembler_arguments(std::string_view image, std::size_t architecture) {
  // PTX for one architecture alone, as sm_90a is, assembles only under that name.
  auto target = fmt::format("sm_{}", architecture);
  if (word_after(image, "\n.target ") == target + 'a') target += 'a';
  std::vector<std::string> arguments{ptx_file, "--output-file", cubin_file, "--gpu-name", target};
  // Only OpenCL's PTX has this mode. Its driver keeps address 0 of local memory free, which shifts
  // the arrays there and so decides how wide their loads can be.
  if (image.find(", texmode_independent") != std::string_view::npos)
    arguments.emplace_back("--reserve-null-pointer");
  const auto options =
      image.substr(std::min(image.rfind("\n// crosskern options: "), image.size()));
  for (const std::string name : {"maxrregcount=", "opt-level="}) {
    const auto value = word_after(options, "-cl-nv-" + name);
    if (!value.empty()) arguments.push_back(fmt::format("--{}{}", name, value));
  }
  return arguments;
}

void assemble_in(const std::filesystem::path& folder, std::string_view image,
                 std::size_t architecture) {
  const auto ptxas = required_tool("ptxas", "nvidia-cuda-nvcc");
  std::string ptx{image.substr(0, image.find('\0'))};
  const auto attempt = [&] {
    put_file(folder / ptx_file, ptx);
    return engine::run_tool(ptxas, assembler_arguments(image, architecture), folder);
  };
  auto result = attempt();
  // A driver that is newer than the toolkit marks all its PTX with a version that ptxas refuses.
  const std::string known{word_after(result.output, "current version is '")};
  const auto stated = word_after(ptx, "\n.version ");
  if (!result.succeeded && !known.empty() && !stated.empty()) {
    ptx.replace(stated.data() - ptx.data(), stated.size(), known);
    result = attempt();
  }
  output_of("ptxas", std::move(result));
}

}  // namespace

bool is_cubin(std::span<const std::byte> image) {
  return std::string_view{reinterpret_cast<const char*>(image.data()), image.size()}.starts_with(
      "\177ELF");
}

Disassembly disassemble(std::span<const std::byte> image, std::size_t architecture) try {
  const std::string_view bytes{reinterpret_cast<const char*>(image.data()), image.size()};
  if (!is_cubin(image) &&
      bytes.substr(0, bytes.find('\0')).find(".target") == std::string_view::npos) {
    return {"", "the binary is neither a cubin nor PTX"};
  }
  const auto nvdisasm = required_tool("nvdisasm", "nvidia-cuda-nvdisasm");
  const engine::RunFolder folder;
  if (is_cubin(image)) {
    put_file(folder.path() / cubin_file, bytes);
  } else {
    assemble_in(folder.path(), bytes, architecture);
  }
  return {output_of("nvdisasm", engine::run_tool(nvdisasm, {"-c", cubin_file}, folder.path())), ""};
} catch (const Error& error) {
  return {"", error.what()};
}

}  // namespace crosskern::inspection
