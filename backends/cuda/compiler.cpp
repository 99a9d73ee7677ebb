#include "backends/cuda/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <clocale>
#include <memory>
#include <mutex>
#include <sstream>
#include <string_view>

#include "backends/seam/signals.hpp"

namespace crosskern::cuda {
namespace {

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    throw DeviceError{fmt::format("NVRTC failed: {}", nvrtcGetErrorString(status))};
  }
}

int version_number() {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return major * 100 + minor;
}

template <class Size, class Get>
std::string fetch(nvrtcProgram program, Size size_of, Get get) {
  std::size_t size = 0;
  check(size_of(program, &size));
  std::string text(size, '\0');
  if (size > 0) check(get(program, text.data()));
  return text;
}

using OwnedProgram = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, void (*)(nvrtcProgram)>;

OwnedProgram create(const char* text, const char* name) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, text, name, 0, nullptr, nullptr));
  return {program, [](nvrtcProgram owned) { nvrtcDestroyProgram(&owned); }};
}

/// Before 12.6.2, NVRTC leaves "C" as the thread's locale and as the process's LC_NUMERIC.
nvrtcResult compile_keeping_locale(nvrtcProgram program, const std::vector<const char*>& options) {
  const int count = static_cast<int>(options.size());
  if (version_number() >= 1207) return nvrtcCompileProgram(program, count, options.data());
  static std::mutex mutex;  // Or one thread would keep what another's compile has set.
  const std::scoped_lock lock{mutex};
  auto* const threads = uselocale(nullptr);
  const std::string numeric = std::setlocale(LC_NUMERIC, nullptr);
  const auto status = nvrtcCompileProgram(program, count, options.data());
  std::setlocale(LC_NUMERIC, numeric.c_str());
  uselocale(threads);
  return status;
}

/// During its first compile, NVRTC exits the process on a SIGINT or SIGTERM that any thread takes.
/// So the first is one that ends at once, on a bad macro name.
void start_compiler() {
  const auto program = create("", "start");
  const seam::HostSignalGuard signals;
  compile_keeping_locale(program.get(), {"-D1"});
}

/// Reads ".param .f32 name" or ".param .align 8 .b8 name[24]".
detail::Parameter parse_parameter(const std::string& declaration) {
  if (const auto bracket = declaration.find('['); bracket != std::string::npos) {
    return {detail::aggregate, std::stoul(declaration.substr(bracket + 1))};
  }
  std::istringstream words{declaration};
  std::string type;
  words >> type >> type;
  const std::size_t bytes = std::stoul(type.substr(2)) / 8;
  if (type[1] == 'f') return {detail::real, bytes};
  unsigned kinds = detail::integer;
  if (type[1] == 'b') kinds |= detail::real;
  if (bytes == sizeof(void*)) kinds |= detail::buffer;  // PTX declares a pointer as an integer.
  return {static_cast<std::uint8_t>(kinds), bytes};
}

/// The driver knows only the parameters' sizes; the PTX also tells integers from floats.
std::map<std::string, seam::Signature> parse_signatures(const std::string& ptx) {
  constexpr std::string_view entry = ".entry ";
  std::map<std::string, seam::Signature> signatures;
  for (auto at = ptx.find(entry); at != std::string::npos; at = ptx.find(entry, at + 1)) {
    const auto name = at + entry.size();
    const auto open = ptx.find('(', name);
    auto& signature = signatures[ptx.substr(name, open - name)];
    std::istringstream list{ptx.substr(open + 1, ptx.find(')', open) - open - 1)};
    for (std::string declaration; std::getline(list, declaration, ',');) {
      if (declaration.find(".param") != std::string::npos) {
        signature.push_back(parse_parameter(declaration));
      }
    }
  }
  return signatures;
}

}  // namespace

std::string compiler_version() {
  return fmt::format("NVRTC {}.{}", version_number() / 100, version_number() % 100);
}

int nearest_supported(int architecture) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(known.data()));
  const auto above = std::upper_bound(known.begin(), known.end(), architecture);
  if (above == known.begin()) {
    throw DeviceError{
        fmt::format("{} does not support compute capability {}.{}; use an older toolkit",
                    compiler_version(), architecture / 10, architecture % 10)};
  }
  return *(above - 1);
}

std::vector<std::string> compiler_flags(int architecture, Math math) {
  const int target = nearest_supported(architecture);
  std::vector<std::string> flags{
      fmt::format("--gpu-architecture={}_{}", target == architecture ? "sm" : "compute", target),
      "--std=c++17"};
  if (math == Math::strict) flags.emplace_back("--fmad=false");
  if (math == Math::fast) flags.emplace_back("--use_fast_math");
  return flags;
}

Compiled compile(const seam::BuildRequest& request, int architecture) {
  auto flags = compiler_flags(architecture, request.math);
  // NVRTC has had a cache of its own since 12.9.
  if (request.bypass_compiler_cache && version_number() >= 1209) flags.emplace_back("--no-cache");
  std::vector<const char*> options;
  options.reserve(flags.size());
  for (const auto& flag : flags) options.push_back(flag.c_str());

  static std::once_flag started;
  std::call_once(started, start_compiler);
  const auto owner = create(request.text.c_str(), request.name.c_str());
  auto* const program = owner.get();
  if (const auto status = compile_keeping_locale(program, options); status != NVRTC_SUCCESS) {
    const auto log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    if (status == NVRTC_ERROR_COMPILATION) {
      throw CompileError{
          fmt::format("{} does not compile as CUDA:\n{}", request.name, log.c_str())};
    }
    // Only the log names a missing libnvrtc-builtins.
    throw DeviceError{
        fmt::format("NVRTC failed: {}\n{}", nvrtcGetErrorString(status), log.c_str())};
  }

  const auto ptx = fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
  const auto cubin = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  const auto image = std::as_bytes(std::span{cubin.empty() ? ptx : cubin});
  return {{image.begin(), image.end()}, parse_signatures(ptx)};
}

}  // namespace crosskern::cuda
