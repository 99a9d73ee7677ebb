#pragma once
/// @file
/// A launch's shape, its special arguments, and the kernels of the CPU backend.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "crosskern/buffer.hpp"

namespace crosskern {

/// Three counts or indices, one for each dimension of a launch.
struct Extent {
  std::size_t x = 1;  ///< The first dimension.
  std::size_t y = 1;  ///< The second dimension.
  std::size_t z = 1;  ///< The third dimension.

  /// Compares all three dimensions.
  friend bool operator==(const Extent&, const Extent&) = default;
};

/// The number of groups in a launch, and of items in each group.
struct LaunchShape {
  Extent groups;      ///< The number of work-groups, or CUDA blocks. It does not count items.
  Extent group_size;  ///< The number of work-items, or CUDA threads, in each group.

  /// Returns the one-dimensional shape with the fewest groups of `group_size` that hold `items`.
  /// The last group may reach past `items`, so the kernel must check its index.
  static constexpr LaunchShape cover(std::size_t items, std::size_t group_size) {
    if (group_size == 0) return {.groups = {}, .group_size = {0}};  // Which a launch refuses
    return {.groups = {items / group_size + (items % group_size > 0 ? 1 : 0)},
            .group_size = {group_size}};
  }
};

/// The part of a launch that one call of a HostKernel does: all the items of one group.
struct WorkGroup {
  Extent index;       ///< The group's place among the groups, counted from 0.
  LaunchShape shape;  ///< The shape of the whole launch.
};

/// A kernel's argument that gives each group uninitialised local memory, sized at the launch.
///
/// OpenCL takes it as a `local` pointer, and a host kernel as a pointer. On CUDA it is not a
/// parameter: the bytes of all such arguments, with no padding, are the `extern __shared__` array.
///
/// A group may have all that a CUDA block can opt into, which is over 48 KiB;
/// DeviceInfo::local_memory_bytes on OpenCL; and 4 MiB on the CPU backend. More throws Unsupported.
/// So does too large a static array, unless the compiler has already refused it.
struct LocalMemory {
  std::size_t bytes = 0;  ///< The size for each group. A launch refuses 0.
};

namespace detail {
struct ConstantState;
}

/// A kernel's argument for a table that kernels only read. Copies share the table.
///
/// If the kernel's program has a `__constant__` variable of the table's name, the launch copies the
/// table there, and the kernel has no parameter for it. Otherwise the kernel takes it as a pointer,
/// which on OpenCL is `constant` or `global`.
///
/// - The variable may be `static` or in a namespace, as in `filter::weights`. A shorter table fills
///   its start, and a launch with a longer one throws InputError.
/// - A launch copies the table only if the variable holds another. If the context has several
///   queues, that copy waits for all of them.
/// - The variable keeps the last table, and the programs that a context makes from equal sources
///   share it. So pass the constant to each launch that reads it.
class CROSSKERN_API Constant {
 public:
  /// Copies `values`, a contiguous range of numbers or plain structs, to the device. Throws
  /// InputError if the range is empty, and OutOfMemory if the device has no room.
  template <class Range>
  Constant(Context& context, std::string name, const Range& values) {
    create(context, std::move(name), bytes_of(values));
  }

  /// Replaces the table for later launches, in the order of the context's queue.
  ///
  /// Where kernels take the table as a pointer, first wait for other queues that read it. Throws
  /// InputError unless `values` has as many bytes as the table.
  template <class Range>
  void set(const Range& values) {
    set_bytes(bytes_of(values));
  }

 private:
  friend detail::Access;

  template <class Range>
  static std::span<const std::byte> bytes_of(const Range& values) {
    const std::span all{values};
    static_assert(std::is_trivially_copyable_v<typename decltype(all)::value_type>,
                  "a constant holds numbers or plain structs");
    return std::as_bytes(all);
  }

  void create(Context& context, std::string name, std::span<const std::byte> bytes);
  void set_bytes(std::span<const std::byte> bytes);

  std::shared_ptr<detail::ConstantState> state_;
};

namespace detail {

/// Bits, so that a parameter can accept several where the API cannot tell them apart.
enum Kind : std::uint8_t {
  buffer = 1,
  integer = 2,
  real = 4,
  aggregate = 8,
  local = 16,
  any_kind = 31,
  constant = 32,  ///< Of an argument only, which the runtime turns into a buffer or a copy
};

template <class T>
constexpr Kind kind_of() {
  if (std::is_pointer_v<T>) return buffer;
  if (std::is_floating_point_v<T>) return real;
  return std::is_integral_v<T> || std::is_enum_v<T> ? integer : aggregate;
}

struct Parameter {
  std::uint8_t kinds = any_kind;
  std::size_t bytes = 0;  ///< 0 where the API cannot tell
};

struct Argument {
  Kind kind;
  std::size_t bytes;
  const void* value;  ///< For a buffer, the address of its handle; null for local memory
  const ContextState* owner;
};

template <class T>
Argument argument(const T& value) {
  if constexpr (DeviceMemory<T>) {
    return {buffer, sizeof(void*), &value.raw().handle, value.raw().owner};
  } else if constexpr (std::is_same_v<T, LocalMemory>) {
    return {local, value.bytes, nullptr, nullptr};
  } else if constexpr (std::is_same_v<T, Constant>) {
    return {constant, sizeof(void*), &value, nullptr};
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>,
                  "a kernel takes buffers, numbers and plain structs");
    return {kind_of<T>(), sizeof(T), &value, nullptr};
  }
}

template <class T>
T unpack(const Argument& argument) {
  T value;
  std::memcpy(&value, argument.value, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

/// A HostKernel, with its types erased.
struct HostEntry {
  std::string name;
  std::vector<Parameter> parameters;
  void (*function)();
  void (*call)(void (*)(), const WorkGroup&, const Argument*);
};

}  // namespace detail

/// A C++ function as a kernel of the CPU backend.
///
/// The function takes the WorkGroup, then a pointer for each buffer, Constant and LocalMemory, and
/// a value for each other argument. One call does all the items of a group, and groups run in
/// parallel. The function must not throw.
class HostKernel {
 public:
  /// Wraps the function `kernel`, which Program::kernel() then finds under `kernel_name`.
  template <class... P>
  HostKernel(std::string kernel_name, void (*kernel)(const WorkGroup&, P...))
      : entry_{std::move(kernel_name),
               // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer's size is meant
               {detail::Parameter{detail::kind_of<P>(), sizeof(P)}...},
               reinterpret_cast<void (*)()>(kernel),
               [](void (*erased)(), const WorkGroup& group, const detail::Argument* arguments) {
                 invoke(reinterpret_cast<void (*)(const WorkGroup&, P...)>(erased), group,
                        arguments, std::index_sequence_for<P...>{});
               }} {}

  /// Wraps a function whose types are erased. The library's C API uses this.
  explicit HostKernel(detail::HostEntry entry) : entry_{std::move(entry)} {}

  [[nodiscard]] const detail::HostEntry& raw() const { return entry_; }

 private:
  template <class... P, std::size_t... I>
  static void invoke(void (*kernel)(const WorkGroup&, P...), const WorkGroup& group,
                     [[maybe_unused]] const detail::Argument* arguments,
                     std::index_sequence<I...> /*indices*/) {
    kernel(group, detail::unpack<P>(arguments[I])...);
  }

  detail::HostEntry entry_;
};

}  // namespace crosskern
