#pragma once
/// @file
/// Copies, launches, and their order.

#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>

#include "crosskern/buffer.hpp"
#include "crosskern/export.hpp"
#include "crosskern/kernel_arguments.hpp"
#include "crosskern/program.hpp"

namespace crosskern {

namespace seam {
class Event;
}
namespace detail {
struct QueueState;
}

/// A point in a queue, from Queue::record(). A default-constructed event has already happened.
class CROSSKERN_API Event {
 public:
  /// Waits until the commands before this point have finished.
  void wait() const;

  /// Returns whether the commands before this point have finished, without waiting.
  [[nodiscard]] bool done() const;

 private:
  friend class Queue;

  std::shared_ptr<detail::ContextState> context_;
  std::shared_ptr<seam::Event> event_;
};

/// Runs commands in order. Copies share the queue, and destroying the last one waits for it.
///
/// A host array is any contiguous range of the buffer's element type, and an offset counts
/// elements of the buffer. A range that does not fit and a buffer of another context throw
/// InputError, as does a wrong kernel argument, and a driver's failure throws DeviceError.
/// On the CPU backend every command has finished when its call returns.
///
/// On a GPU with its own memory, a copy of pageable memory is staged through pinned buffers where
/// that is quicker: see ContextOptions::transfer_threads. Staging reads or writes your array
/// during the call, so even an asynchronous copy may wait for the queue's earlier work. To
/// overlap copies with other work, use pinned memory.
class CROSSKERN_API Queue {
 public:
  /// Makes a further queue, whose work may overlap with that of the context's other queues.
  explicit Queue(Context& context);

  /// Uses your own `CUstream` or in-order `cl_command_queue` as a further queue. It must belong to
  /// the context's driver context, and outlive the result. See also Context::borrow().
  static Queue borrow(Context& context, void* native_queue);

  /// Copies all of `host` into `device` from `offset` on, and waits for the copy.
  template <class Range, DeviceMemory B>
  void upload(const Range& host, B&& device, std::size_t offset = 0) {
    upload_typed(host, detail::view_of(device), offset, true);
  }

  /// Fills all of `host` from `device`, starting at `offset`, and waits for the copy.
  template <DeviceMemory B, class Range>
  void download(const B& device, Range&& host, std::size_t offset = 0) {
    download_typed(detail::view_of(device), host, offset, true);
  }

  /// Does as upload(), but does not wait if `host` is pinned. Keep `host` alive and unchanged until
  /// the queue has finished the copy.
  template <class Range, DeviceMemory B>
  void upload_async(const Range& host, B&& device, std::size_t offset = 0) {
    upload_typed(host, detail::view_of(device), offset, false);
  }

  /// Does as download(), but does not wait if `host` is pinned. Keep `host` alive, and do not use
  /// it, until the queue has finished the copy.
  template <DeviceMemory B, class Range>
  void download_async(const B& device, Range&& host, std::size_t offset = 0) {
    download_typed(detail::view_of(device), host, offset, false);
  }

  /// Copies all of `from` to the start of `to`, without waiting. Throws InputError if they overlap
  /// in part.
  template <DeviceMemory From, DeviceMemory To>
  void copy(const From& from, To&& to) {
    copy_typed(detail::view_of(from), detail::view_of(to));
  }

  /// Runs `kernel`, without waiting. A shape with no groups does nothing.
  ///
  /// An argument is a Buffer, a BufferView, LocalMemory, a Constant, a plain struct, or a number of
  /// the parameter's exact type: `3.0` does not pass for a `float`. Numbers and structs are copied
  /// during the call.
  ///
  /// The arguments' count, kinds and sizes are checked as far as the API tells them. CUDA cannot
  /// tell a 64-bit integer from a pointer, and a driver may tell little or nothing about a binary
  /// that you load. NVIDIA's OpenCL tells only the count in a program that has a kernel with no
  /// parameters.
  ///
  /// Throws InputError for a wrong argument, or for a group that is empty or exceeds
  /// Kernel::max_group_size(). Throws Unsupported if a group needs more local memory than the
  /// device has.
  template <class... Arguments>
  void launch(const Kernel& kernel, const LaunchShape& shape, const Arguments&... arguments) {
    const std::array<detail::Argument, sizeof...(Arguments)> list{detail::argument(arguments)...};
    launch_list(kernel, shape, list);
  }

  /// Sends the commands queued so far to the device, and returns an event for their end.
  [[nodiscard]] Event record();

  /// Makes later commands wait for `event`, which may be of another queue of the same context. The
  /// host does not wait.
  void wait_for(const Event& event);

  /// Waits until all commands in the queue have finished.
  void finish();

  /// Returns the `CUstream` or `cl_command_queue`, or null on the CPU backend. The queue then
  /// counts as shared with your code, as a borrowed one does.
  [[nodiscard]] void* native() const;

 private:
  friend detail::Access;
  Queue() = default;

  template <class Range, class T>
  void upload_typed(const Range& host, BufferView<T> device, std::size_t offset, bool wait) {
    static_assert(!std::is_const_v<T>);
    upload_bytes(std::as_bytes(std::span<const T>{host}), device.raw(), {offset, sizeof(T)}, wait);
  }
  template <class T, class Range>
  void download_typed(BufferView<T> device, Range& host, std::size_t offset, bool wait) {
    download_bytes(device.raw(), std::as_writable_bytes(std::span<std::remove_const_t<T>>{host}),
                   {offset, sizeof(T)}, wait);
  }
  template <class From, class To>
  void copy_typed(BufferView<From> from, BufferView<To> to) {
    static_assert(std::is_same_v<std::remove_const_t<From>, To>);
    copy_bytes(from.raw(), to.raw());
  }

  struct Offset {
    std::size_t elements;
    std::size_t element_bytes;
  };
  void upload_bytes(std::span<const std::byte> host, const detail::RawView& device, Offset offset,
                    bool wait);
  void download_bytes(const detail::RawView& device, std::span<std::byte> host, Offset offset,
                      bool wait);
  void copy_bytes(const detail::RawView& from, const detail::RawView& to);
  void launch_list(const Kernel& kernel, const LaunchShape& shape,
                   std::span<const detail::Argument> arguments);

  std::shared_ptr<detail::ContextState> context_;
  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace crosskern
