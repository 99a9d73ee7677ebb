#pragma once
// Python's arrays as arguments of a call, checked and never copied.

#include <nanobind/ndarray.h>

#include <array>
#include <deque>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/python/core/dlpack.hpp"
#include "api/python/core/session.hpp"
#include "crosskern/array.hpp"

namespace crosskern::python {

using Shape = std::vector<std::size_t>;

/// The type of an array's values.
struct Element {
  char kind = 'V';  ///< As NumPy's: b, i, u, f or c, and V for a struct or any other
  std::size_t bytes = 0;

  template <class T>
  static constexpr Element of() {
    return {std::is_floating_point_v<T> ? 'f' : 'i', sizeof(T)};
  }
  friend bool operator==(const Element&, const Element&) = default;
};

/// What Python knows as Buffer.
class DeviceArray {
 public:
  DeviceArray(SharedSession session, Shape shape, Element element);
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray();

  /// For a DLPack consumer, on the device that DLPack calls (`type`, `number`).
  nb::ndarray<nb::array_api> share(int type, int number);

  [[nodiscard]] Session& session() const { return *session_; }

 private:
  friend class Operand;

  SharedSession session_;
  Shape shape_;
  Element element_;
  Buffer<std::byte> memory_;
  bool shared_ = false;
};

enum class Use { read, write };

/// What an error advises for an array whose axes seem to be reversed.
struct OrderAdvice {
  std::string_view on_reversed_shape = "the axes are in the reverse of Fortran's order";
  std::string_view on_fortran_order =
      "If its axes are Fortran's, pass its transpose (.T), which copies nothing";
};

/// One array, held for the length of a call. Make and destroy it with the GIL.
class Operand {
 public:
  /// Throws TypeError for what is no array, and InputError for one that cannot be used in place.
  Operand(const SharedSession& session, nb::handle object, std::string name, Use use,
          TensorImporter& importer, const OrderAdvice& advice);

  /// Throws TypeError for another element, and InputError for another shape.
  void require(Element element, std::span<const std::size_t> shape) const;
  void require_like(const Operand& other) const { require(other.element_, other.shape_); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] bool is_scalar() const { return on_host() && shape_.empty(); }
  [[nodiscard]] bool is_writable() const { return writable_; }
  [[nodiscard]] bool on_host() const { return place_ == Place::host; }

  /// Whether another library holds this device memory too. DLPack cannot order that library's
  /// later work after ours, so the call has to wait.
  [[nodiscard]] bool is_shared() const { return shared_; }

  [[nodiscard]] std::span<std::byte> host() const { return {data_, bytes_}; }
  [[nodiscard]] BufferView<std::byte> device() const;

  template <class T>
  [[nodiscard]] std::span<T> values() const {
    return {reinterpret_cast<T*>(data_), bytes_ / sizeof(T)};
  }
  template <class T>
  [[nodiscard]] Array<T> array() const {
    if (on_host()) return values<T>();
    return BufferView<T>{device().raw()};
  }

 private:
  enum class Place { host, ours, foreign };

  struct View : Py_buffer {
    View() : Py_buffer{} {}
    View(const View&) = delete;
    View& operator=(const View&) = delete;
    ~View() { PyBuffer_Release(this); }
  };

  void take_buffer(const DeviceArray& buffer);
  void take_view();
  void take_tensor(Tensor tensor);
  void check_memory(std::span<const std::int64_t> strides, std::size_t stride_bytes);

  Session* session_;
  std::string name_;
  const OrderAdvice& advice_;
  Place place_ = Place::host;
  Element element_;
  std::span<const std::size_t> shape_;  // The array's own
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
  bool writable_ = true;
  bool shared_ = false;
  detail::RawView ours_;
  View view_;
  nb::object capsule_;
};

/// The arrays of one call.
class Operands {
 public:
  explicit Operands(SharedSession session, OrderAdvice advice = {})
      : session_{std::move(session)}, advice_{advice} {}
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the allocator hides the move from it
  const Operand& add(nb::handle object, std::string name, Use use) {
    return all_.emplace_back(session_, object, std::move(name), use, importer_, advice_);
  }

  /// Ends a call whose work may still be on the queue.
  void wait_if_shared(Context& context) const;

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] const Operand& operator[](std::size_t at) const { return all_[at]; }
  [[nodiscard]] auto begin() const { return all_.begin(); }
  [[nodiscard]] auto end() const { return all_.end(); }

 private:
  SharedSession session_;
  OrderAdvice advice_;
  TensorImporter importer_{session_};
  std::array<std::byte, 4096> room_;  // NOLINT(*-member-init): for a dozen operands, which fill it
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::deque<Operand> all_{&memory_};
};

}  // namespace crosskern::python
