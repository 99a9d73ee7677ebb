#include "bench/kernel/sources.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "formats/input_file.hpp"
#include "formats/text_file.hpp"
#include "runtime/includes.hpp"
#include "runtime/prelude.hpp"

namespace crosskern::user {
namespace {

namespace fs = std::filesystem;

/// The usual constants of C, which OpenCL C builds in.
std::string nvrtc_constants() {
  static const std::map<std::string, std::string> values{{"M_PI", "3.14159265358979323846"},
                                                         {"INFINITY", "__int_as_float(0x7f800000)"},
                                                         {"NAN", "__int_as_float(0x7fffffff)"},
                                                         {"FLT_MAX", "0x1.fffffep127f"},
                                                         {"FLT_MIN", "0x1p-126f"},
                                                         {"FLT_EPSILON", "0x1p-23f"},
                                                         {"DBL_MAX", "0x1.fffffffffffffp1023"},
                                                         {"DBL_MIN", "0x1p-1022"},
                                                         {"DBL_EPSILON", "0x1p-52"},
                                                         {"INT_MAX", "2147483647"},
                                                         {"INT_MIN", "(-2147483647 - 1)"},
                                                         {"UINT_MAX", "4294967295u"}};
  std::string text;
  for (const auto& [name, value] : values) {
    text += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
  }
  return text;
}

/// NVRTC has no system headers. It builds in their functions, but no constants, few types, and none
/// of them in `std`.
std::optional<std::string> nvrtc_substitute(const std::string& header) {
  static const std::set<std::string> needless{
      "cuda.h",   "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h",
      "stdio.h",  "cstdio",         "stdlib.h",           "cstdlib",
      "assert.h", "cassert"};
  if (needless.contains(header)) return "";
  if (header == "float.h" || header == "cfloat" || header == "limits.h" || header == "climits") {
    return nvrtc_constants();
  }
  if (header == "stddef.h" || header == "cstddef") {
    return "namespace std { using ::size_t; using ::ptrdiff_t; }";
  }
  if (header == "math.h" || header == "cmath") {
    return nvrtc_constants() +
           "namespace std { using ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::fmod, ::floor, ::ceil, "
           "::round, ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::log, ::log2, ::log10, ::sin, ::cos, "
           "::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc, "
           "::isnan, ::isinf, ::isfinite; }";
  }
  if (header != "stdint.h" && header != "cstdint") return std::nullopt;
  return "namespace std { typedef signed char int8_t; typedef unsigned char uint8_t; "
         "typedef short int16_t; typedef unsigned short uint16_t; typedef int int32_t; "
         "typedef unsigned uint32_t; typedef long int64_t; typedef unsigned long uint64_t; "
         "typedef long intptr_t; typedef unsigned long uintptr_t; } using namespace std;";
}

std::optional<fs::path> identify(const fs::path& file) {
  if (std::error_code error; !fs::is_regular_file(file, error)) return std::nullopt;
  return fs::canonical(file);
}

std::string read(const fs::path& file) {
  return fs::is_empty(file) ? "" : formats::read_text(file, detail::most_kernel_bytes);
}

}  // namespace

Sources read_sources(const Spec& spec) {
  Sources all{{.name = spec.kernel}, {}};
  const auto text_of = [&](const fs::path& own, Dialect dialect) -> std::string {
    const auto& file = own.empty() ? spec.portable : own;
    if (file.empty()) return {};
    formats::input_size(file);  // Only a header may be empty.
    const auto expanded = detail::expand_includes(
        file, {.folders = spec.include_folders,
               .identify = identify,
               .read = read,
               .substitute = dialect == Dialect::cuda ? nvrtc_substitute : nullptr});
    all.files.insert(all.files.end(), expanded.files.begin(), expanded.files.end());
    if (!own.empty()) return expanded.text;
    return fmt::format("{}{}{}", dialect == Dialect::cuda ? nvrtc_constants() : "",
                       detail::prelude(dialect), expanded.text);
  };
  all.source.cuda = text_of(spec.cuda, Dialect::cuda);
  all.source.opencl = text_of(spec.opencl, Dialect::opencl);
  return all;
}

}  // namespace crosskern::user
