#pragma once
// Vectors to the device and back, in one expression.

#include <type_traits>
#include <vector>

#include "crosskern/context.hpp"

namespace crosskern::test {

template <class T>
Buffer<T> to_device(Context& context, const std::vector<T>& values) {
  Buffer<T> buffer{context, values.size()};
  context.queue().upload(values, buffer);
  return buffer;
}

template <class T>
std::vector<std::remove_const_t<T>> to_host(Queue& queue, BufferView<T> view) {
  std::vector<std::remove_const_t<T>> values(view.size());
  queue.download(view, values);
  return values;
}

template <class T>
std::vector<T> to_host(Queue& queue, const Buffer<T>& buffer) {
  return to_host(queue, buffer.view());
}

}  // namespace crosskern::test
