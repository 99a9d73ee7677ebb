#pragma once
// What the C functions share: exceptions become status codes, and callers' pointers and structs are
// checked. It needs only what the library exports, so that other libraries of ours can use it.

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <new>
#include <span>
#include <string>

#include "crosskern/crosskern.h"
#include "crosskern/error.hpp"
#include "crosskern/hartree.hpp"

// NOLINTBEGIN(readability-identifier-naming): they are the C header's names
struct crosskern_context {
  crosskern::Context value;
  std::string report{};
};

struct crosskern_buffer {
  crosskern::Context context;            ///< A view alone would not keep the device open
  crosskern::Buffer<std::byte> owned{};  ///< Empty if the memory is borrowed
  crosskern::BufferView<std::byte> view{};
};
// NOLINTEND(readability-identifier-naming)

namespace crosskern::edge {

/// Suspends the floating-point traps that Fortran programs are often built with. A driver's
/// compiler sets them off, and the threads that it starts would inherit them.
class TrapsOff {
 public:
  TrapsOff() {
    if (were_on_) std::feholdexcept(&callers_);
  }
  TrapsOff(const TrapsOff&) = delete;
  TrapsOff& operator=(const TrapsOff&) = delete;
  ~TrapsOff() {
    if (were_on_) std::fesetenv(&callers_);
  }

 private:
  bool were_on_ = fegetexcept() != 0;
  std::fenv_t callers_{};
};

/// Runs the body of a C function.
template <class Work>
crosskern_status guard(Work&& work) noexcept {
  const TrapsOff traps_off;
  try {
    work();
    return CROSSKERN_OK;
  } catch (const CompileError& error) {
    return crosskern_fail(CROSSKERN_COMPILE_ERROR, error.what());
  } catch (const Unsupported& error) {
    return crosskern_fail(CROSSKERN_UNSUPPORTED, error.what());
  } catch (const InputError& error) {
    return crosskern_fail(CROSSKERN_INPUT_ERROR, error.what());
  } catch (const OutOfMemory& error) {
    return crosskern_fail(CROSSKERN_OUT_OF_MEMORY, error.what());
  } catch (const DeviceLost& error) {
    return crosskern_fail(CROSSKERN_DEVICE_LOST, error.what());
  } catch (const DeviceError& error) {
    return crosskern_fail(CROSSKERN_DEVICE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return crosskern_fail(CROSSKERN_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return crosskern_fail(CROSSKERN_SYSTEM_ERROR, error.what());
  } catch (...) {
    return crosskern_fail(CROSSKERN_SYSTEM_ERROR, "an exception of an unknown type was thrown");
  }
}

template <class T>
T& require(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError{fmt::format("{} is null", name)};
  return *pointer;
}

inline std::string text(const char* string, const char* name) { return &require(string, name); }
inline std::string text_or(const char* string, const char* fallback) {
  return string == nullptr || *string == '\0' ? fallback : string;
}

/// The body of a C function that gives out the handle which `make` returns.
template <class Handle, class Make>
crosskern_status create(Handle** result, Make&& make) noexcept {
  return guard([&] {
    require(result, "the address for the new handle") = nullptr;
    *result = new Handle(make());  // NOLINT(bugprone-unhandled-exception-at-new): guard does
  });
}

/// The C++ value of a C constant, where those count from 0 in the order of `values`.
template <class T>
T choose(std::int32_t constant, std::initializer_list<T> values, const char* name) {
  if (constant < 0 || static_cast<std::size_t>(constant) >= values.size()) {
    throw InputError{
        fmt::format("{} must be from 0 to {}, not {}", name, values.size() - 1, constant)};
  }
  return values.begin()[constant];
}

template <class T>
std::span<T> list(T* first, std::size_t count, const char* name) {
  return count == 0 ? std::span<T>{} : std::span{&require(first, name), count};
}

/// The size of the caller's version of a struct that may grow. No version has padding.
template <class Struct>
std::size_t stated_size(const Struct* given, const char* name) {
  constexpr std::size_t most = 4096;  // More is taken for a size that was never set.
  std::size_t size = 0;
  std::memcpy(&size, &require(given, name), sizeof size);
  if (size == 0 || size > most || size % alignof(Struct) != 0) {
    throw InputError{
        fmt::format("the size of {} is {}; set it to the struct's sizeof", name, size)};
  }
  return size;
}

[[noreturn]] inline void refuse_newer(const char* name) {
  throw Unsupported{
      fmt::format("crosskern {} does not know a member that is set in {}; zero the struct before "
                  "filling it, or use a newer crosskern",
                  crosskern_version(), name)};
}

/// Members that an older caller lacks come from `result`. A newer caller's further ones must be 0.
template <class Struct>
Struct read(const Struct* given, const char* name, Struct result = {}) {
  const std::span bytes{reinterpret_cast<const char*>(given), stated_size(given, name)};
  const std::size_t known = std::min(bytes.size(), sizeof(Struct));
  if (std::any_of(bytes.begin() + known, bytes.end(), [](char byte) { return byte != 0; })) {
    refuse_newer(name);
  }
  std::memcpy(&result, given, known);
  return result;
}

/// Fills as much as the caller has, with zeros for a newer one's further members.
template <class Struct>
void write(Struct value, Struct* target, const char* name) {
  value.size = stated_size(target, name);
  std::memset(target, 0, value.size);
  std::memcpy(target, &value, std::min(value.size, sizeof(Struct)));
}

template <class T>
Array<T> array(const crosskern_array& given, const char* name) {
  const auto* const buffer = given.buffer;
  if (buffer != nullptr && (given.host != nullptr || given.bytes != 0)) {
    throw InputError{
        fmt::format("{} is given as both a host array and a buffer; set only one", name)};
  }
  const std::size_t bytes = buffer == nullptr ? given.bytes : buffer->view.size();
  if (bytes % sizeof(T) != 0) {
    throw InputError{
        fmt::format("{} has {} bytes, and each of its values takes {}", name, bytes, sizeof(T))};
  }
  if (buffer != nullptr) return BufferView<T>{buffer->view.raw()};
  if (reinterpret_cast<std::uintptr_t>(given.host) % alignof(T) != 0) {
    throw InputError{fmt::format("{} is not aligned to {} bytes", name, alignof(T))};
  }
  return list(static_cast<T*>(const_cast<void*>(given.host)), bytes / sizeof(T), name);
}

inline ContextOptions context_options(const crosskern_context_options* given) {
  if (given == nullptr) return {};
  const auto options = read(given, "the options");
  if (options.reserved != 0) refuse_newer("the options");
  return {.timing = choose(options.timing, {Timing::off, Timing::host, Timing::device}, "timing"),
          .math = choose(options.math, {Math::matched, Math::strict, Math::fast}, "math"),
          .caching =
              choose(options.caching,
                     {Caching::disk, Caching::memory, Caching::driver, Caching::none}, "caching"),
          .pooling = options.no_pooling == 0,
          .prebuilt = options.prebuilt != 0,
          .cpu_threads = options.cpu_threads,
          .transfer_threads = options.transfer_threads};
}

inline Matrix3 matrix(const double* values) {
  Matrix3 result{};
  std::memcpy(result.data(), &require(values, "the cell"), sizeof result);
  return result;
}

inline bool is_single(const crosskern_hartree_options& options) {
  return choose(options.precision, {false, true}, "precision");
}

/// `options` has been through read().
inline HartreeOptions hartree_options(const crosskern_hartree_options& options) {
  if (options.cutoff != 0 && options.no_cutoff != 0) {
    throw InputError{"cutoff and no_cutoff are both on; set one of them, or neither"};
  }
  const bool is_stated = options.cutoff != 0 || options.no_cutoff != 0;
  return {.cell = matrix(options.cell),
          .mesh = {options.mesh[0], options.mesh[1], options.mesh[2]},
          .layout = choose(options.layout, {Layout::dense, Layout::padded}, "layout"),
          .fft = text_or(options.fft, "auto"),
          .tune = options.tune != 0,
          .boundary = choose(options.boundary,
                             {Boundary::periodic, Boundary::slab, Boundary::isolated}, "boundary"),
          .cutoff = is_stated ? std::optional{options.cutoff != 0} : std::nullopt,
          .dipole_correction = options.dipole_correction != 0,
          .recentre = options.recentre != 0};
}

/// The result points into `warnings`.
inline crosskern_hartree_result hartree_result(const HartreeResult& given, std::string& warnings) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  warnings.clear();
  for (const auto& warning : given.warnings) warnings += (warnings.empty() ? "" : "\n") + warning;
  const auto dipole = given.dipole.value_or(Dipole{none, none});
  crosskern_hartree_result result{.size = 0,
                                  .charge = given.charge,
                                  .energy = given.energy,
                                  .stress = {},
                                  .dipole_moment = dipole.moment,
                                  .dipole_jump = dipole.jump,
                                  .warnings = warnings.c_str(),
                                  .corner = {given.corner[0], given.corner[1], given.corner[2]},
                                  .cutoff = given.cutoff ? 1 : 0,
                                  .reserved = 0};
  std::ranges::fill(result.stress, none);
  if (given.stress) std::memcpy(result.stress, given.stress->data(), sizeof result.stress);
  return result;
}

}  // namespace crosskern::edge
