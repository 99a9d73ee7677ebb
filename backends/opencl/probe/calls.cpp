// The calls whose role says all, and the functions of extensions, which have none.
#include <mutex>
#include <utility>

#include "backends/opencl/probe/hook.hpp"

namespace crosskern::probe::opencl {
namespace {

/// No function of an extension takes more arguments, or a floating-point one, so on 64-bit Linux
/// passing on this many words serves for any.
constexpr std::size_t most_words = 16;
constexpr std::size_t most_extensions = 256;

struct Extension {
  void* real = nullptr;
  TextId id = 0;
};

std::array<Extension, most_extensions> extensions;
std::mutex extensions_mutex;

template <std::size_t>
using Word = std::uintptr_t;

template <std::size_t... Argument>
[[gnu::noinline]] std::uintptr_t call_extension(const Extension& extension,
                                                Word<Argument>... words) {
  begin_call(extension.id, Role::unclassified);
  const auto result =
      reinterpret_cast<std::uintptr_t (*)(Word<Argument>...)>(extension.real)(words...);
  end_call({});
  return result;
}

template <std::size_t Place, std::size_t... Argument>
void* stand_in(std::index_sequence<Argument...> /*words*/) {
  return reinterpret_cast<void*>(+[](Word<Argument>... words) {
    return call_extension<Argument...>(extensions[Place], words...);
  });
}

template <std::size_t... Place>
void* stand_in_at(std::size_t place, std::index_sequence<Place...> /*all*/) {
  return std::array{stand_in<Place>(std::make_index_sequence<most_words>{})...}.at(place);
}

constexpr auto finds_extension = [](const auto& real, auto... arguments) -> void* {
  void* const function = record({.role = Role::start}, real, arguments...);
  if (function == nullptr) return nullptr;
  const auto id = function_id(api, std::get<const char*>(std::tuple{arguments...}));
  const std::scoped_lock lock{extensions_mutex};
  for (std::size_t place = 0; place < most_extensions; ++place) {
    auto& extension = extensions.at(place);
    if (extension.real == nullptr) extension = {function, id};
    if (extension.real == function) {
      return stand_in_at(place, std::make_index_sequence<most_extensions>{});
    }
  }
  refuse("it asks for over 256 functions of OpenCL's extensions, and the rest are not counted");
  return function;
};

}  // namespace

CROSSKERN_HOOK(clGetExtensionFunctionAddress, 1, finds_extension)
CROSSKERN_HOOK(clGetExtensionFunctionAddressForPlatform, 2, finds_extension)

CROSSKERN_HOOK(clCreateSubDevices, 5, plain(Role::start))
CROSSKERN_HOOK(clGetDeviceIDs, 5, plain(Role::start))
CROSSKERN_HOOK(clGetDeviceInfo, 5, plain(Role::start))
CROSSKERN_HOOK(clGetPlatformIDs, 3, plain(Role::start))
CROSSKERN_HOOK(clGetPlatformInfo, 5, plain(Role::start))

CROSSKERN_HOOK(clEnqueueBarrier, 1, plain(Role::submit))
CROSSKERN_HOOK(clEnqueueBarrierWithWaitList, 4, plain(Role::submit))
CROSSKERN_HOOK(clEnqueueMarker, 2, plain(Role::submit))
CROSSKERN_HOOK(clEnqueueMarkerWithWaitList, 4, plain(Role::submit))
CROSSKERN_HOOK(clEnqueueWaitForEvents, 3, plain(Role::submit))
CROSSKERN_HOOK(clFlush, 1, plain(Role::submit))

CROSSKERN_HOOK(clCreateSampler, 5, plain(Role::query))
CROSSKERN_HOOK(clCreateSamplerWithProperties, 3, plain(Role::query))
CROSSKERN_HOOK(clCreateUserEvent, 2, plain(Role::query))
CROSSKERN_HOOK(clGetContextInfo, 5, plain(Role::query))
CROSSKERN_HOOK(clGetDeviceAndHostTimer, 3, plain(Role::query))
CROSSKERN_HOOK(clGetHostTimer, 2, plain(Role::query))
CROSSKERN_HOOK(clGetImageInfo, 5, plain(Role::query))
CROSSKERN_HOOK(clGetKernelArgInfo, 6, plain(Role::query))
CROSSKERN_HOOK(clGetKernelInfo, 5, plain(Role::query))
CROSSKERN_HOOK(clGetKernelSubGroupInfo, 8, plain(Role::query))
CROSSKERN_HOOK(clGetKernelWorkGroupInfo, 6, plain(Role::query))
CROSSKERN_HOOK(clGetMemObjectInfo, 5, plain(Role::query))
CROSSKERN_HOOK(clGetPipeInfo, 5, plain(Role::query))
CROSSKERN_HOOK(clGetProgramBuildInfo, 6, plain(Role::query))
CROSSKERN_HOOK(clGetSamplerInfo, 5, plain(Role::query))
CROSSKERN_HOOK(clGetSupportedImageFormats, 6, plain(Role::query))
CROSSKERN_HOOK(clReleaseDevice, 1, plain(Role::query))
CROSSKERN_HOOK(clReleaseEvent, 1, plain(Role::query))
CROSSKERN_HOOK(clReleaseSampler, 1, plain(Role::query))
CROSSKERN_HOOK(clRetainDevice, 1, plain(Role::query))
CROSSKERN_HOOK(clRetainEvent, 1, plain(Role::query))
CROSSKERN_HOOK(clRetainSampler, 1, plain(Role::query))
CROSSKERN_HOOK(clSetContextDestructorCallback, 3, plain(Role::query))
CROSSKERN_HOOK(clSetDefaultDeviceCommandQueue, 3, plain(Role::query))
CROSSKERN_HOOK(clSetEventCallback, 4, plain(Role::query))
CROSSKERN_HOOK(clSetMemObjectDestructorCallback, 3, plain(Role::query))
CROSSKERN_HOOK(clSetProgramReleaseCallback, 3, plain(Role::query))
CROSSKERN_HOOK(clSetUserEventStatus, 2, plain(Role::query))

CROSSKERN_HOOK(clCreateEventFromEGLSyncKHR, 4, plain(Role::unclassified))
CROSSKERN_HOOK(clCreateEventFromGLsyncKHR, 3, plain(Role::unclassified))
CROSSKERN_HOOK(clCreateFromEGLImageKHR, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clCreateFromGLBuffer, 4, plain(Role::unclassified))
CROSSKERN_HOOK(clCreateFromGLRenderbuffer, 4, plain(Role::unclassified))
CROSSKERN_HOOK(clCreateFromGLTexture, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clCreateFromGLTexture2D, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clCreateFromGLTexture3D, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clEnqueueAcquireEGLObjectsKHR, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clEnqueueAcquireGLObjects, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clEnqueueReleaseEGLObjectsKHR, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clEnqueueReleaseGLObjects, 6, plain(Role::unclassified))
CROSSKERN_HOOK(clGetGLContextInfoKHR, 5, plain(Role::unclassified))
CROSSKERN_HOOK(clGetGLObjectInfo, 3, plain(Role::unclassified))
CROSSKERN_HOOK(clGetGLTextureInfo, 5, plain(Role::unclassified))

}  // namespace crosskern::probe::opencl
