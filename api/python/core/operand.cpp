#include "api/python/core/operand.hpp"

#include <nanobind/stl/shared_ptr.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "api/python/core/options.hpp"

namespace crosskern::python {
namespace {

/// The kinds of Element, each at its DLPack type code.
constexpr std::string_view dlpack_kinds = "iufVVcb";

std::string describe(Element element) {
  const auto bits = 8 * element.bytes;
  switch (element.kind) {
    case 'b':
      return "bool";
    case 'i':
      return fmt::format("int{}", bits);
    case 'u':
      return fmt::format("uint{}", bits);
    case 'f':
      return fmt::format("float{}", bits);
    case 'c':
      return fmt::format("complex{}", bits);
    default:
      return fmt::format("another type of {} bytes", element.bytes);
  }
}

std::string describe(std::span<const std::size_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

/// Extents are never negative, so they may be read as unsigned.
template <class Signed>
std::span<const std::size_t> shape_at(const Signed* extents, int count) {
  static_assert(std::is_same_v<std::make_unsigned_t<Signed>, std::size_t>);
  return {reinterpret_cast<const std::size_t*>(extents), static_cast<std::size_t>(count)};
}

/// From a format of Python's struct module.
char kind_of(std::string_view format, const std::string& name) {
  const std::string_view swapped = std::endian::native == std::endian::little ? ">!" : "<";
  bool in_label = false;  // A struct's members are named between colons.
  for (const char letter : format) {
    in_label = in_label != (letter == ':');
    if (in_label) continue;
    if (swapped.find(letter) != std::string_view::npos) {
      throw nb::type_error(
          fmt::format("{} has the other byte order; convert it with astype()", name).c_str());
    }
    if (letter == 'O' || letter == 'w') {
      throw nb::type_error(fmt::format("{} holds objects or text, not numbers", name).c_str());
    }
  }
  if (format.find_first_of("@=<>!") == 0) format.remove_prefix(1);
  if (format.starts_with('Z')) return 'c';
  if (format == "?") return 'b';
  if (format.size() != 1) return 'V';
  if (format.find_first_of("efdg") == 0) return 'f';
  if (format.find_first_of("bhilqn") == 0) return 'i';
  return format.find_first_of("BHILQN") == 0 ? 'u' : 'V';
}

}  // namespace

DeviceArray::DeviceArray(SharedSession session, Shape shape, Element element)
    : session_{std::move(session)}, shape_{std::move(shape)}, element_{element} {
  std::size_t bytes = element.bytes;
  for (const auto extent : shape_) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      throw OutOfMemory{"no device holds a buffer of shape " + describe(shape_)};
    }
  }
  session_->run([&](Context& context) { memory_ = {context, bytes}; });
}

DeviceArray::~DeviceArray() {
  session_->release([&](Context& context) {
    memory_ = {};
    if (!shared_ || context.device().addresses_host_memory) return;
    // A consumer lets go while its stream may still use the memory. Our pool would hand that out
    // at once, where the driver waits before it frees.
    try {
      context.trim();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call reports a lost device
    }
  });
}

nb::ndarray<nb::array_api> DeviceArray::share(int type, int number) {
  shared_ = true;
  const nb::dlpack::dtype dtype{static_cast<std::uint8_t>(dlpack_kinds.find(element_.kind)),
                                static_cast<std::uint8_t>(8 * element_.bytes), 1};
  return {memory_.native(), shape_.size(), shape_.data(), nb::find(this),
          nullptr,          dtype,         type,          number};
}

Operand::Operand(const SharedSession& session, nb::handle object, std::string name, Use use,
                 TensorImporter& importer, const OrderAdvice& advice)
    : session_{session.get()}, name_{std::move(name)}, advice_{advice} {
  if (nb::isinstance<DeviceArray>(object)) {
    take_buffer(nb::cast<const DeviceArray&>(object));
  } else if (auto tensor = importer.take_from_framework(object, name_)) {
    take_tensor(std::move(*tensor));
  } else if (PyObject_CheckBuffer(object.ptr()) != 0 &&
             PyObject_GetBuffer(object.ptr(), &view_, PyBUF_RECORDS_RO) == 0) {
    take_view();
  } else {
    PyErr_Clear();  // CuPy and JAX refuse a view of what is on a GPU.
    take_tensor(importer.take(object, name_));
  }
  if (use == Use::write && !writable_) {
    throw InputError{name_ + " is read-only, and so cannot take a result"};
  }
}

void Operand::take_buffer(const DeviceArray& buffer) {
  if (&buffer.session() != session_) throw InputError{name_ + " belongs to another context"};
  place_ = Place::ours;
  element_ = buffer.element_;
  shape_ = buffer.shape_;
  ours_ = buffer.memory_.raw();
  shared_ = buffer.shared_;
}

void Operand::take_view() {
  element_ = {kind_of(view_.format != nullptr ? view_.format : "B", name_),
              static_cast<std::size_t>(view_.itemsize)};
  shape_ = shape_at(view_.shape, view_.ndim);
  data_ = static_cast<std::byte*>(view_.buf);
  writable_ = view_.readonly == 0;
  check_memory({view_.strides, view_.strides != nullptr ? shape_.size() : 0}, 1);
}

void Operand::take_tensor(Tensor tensor) {
  capsule_ = std::move(tensor.capsule);
  shared_ = tensor.on_device;
  writable_ = tensor.writable;
  place_ = tensor.on_device ? Place::foreign : Place::host;

  const auto& fields = *tensor.fields;
  const auto [code, bits, lanes] = fields.dtype;
  element_ = {lanes == 1 && code < dlpack_kinds.size() ? dlpack_kinds[code] : 'V',
              std::size_t{bits} * lanes / 8};
  shape_ = shape_at(fields.shape, fields.ndim);
  data_ = static_cast<std::byte*>(fields.data) + fields.byte_offset;
  check_memory({fields.strides, fields.strides != nullptr ? shape_.size() : 0}, element_.bytes);
}

void Operand::check_memory(std::span<const std::int64_t> strides, std::size_t stride_bytes) {
  bytes_ = element_.bytes;
  for (const auto extent : shape_) bytes_ *= extent;
  if (bytes_ == 0) return;

  const auto is_dense = [&](bool last_axis_fastest) {
    std::size_t step = element_.bytes;
    for (std::size_t passed = 0; passed < strides.size(); ++passed) {
      const auto axis = last_axis_fastest ? strides.size() - 1 - passed : passed;
      if (shape_[axis] > 1 && strides[axis] * stride_bytes != step) return false;
      step *= shape_[axis];
    }
    return true;
  };
  if (!is_dense(true)) {
    throw InputError{
        is_dense(false)
            ? fmt::format("{} is in Fortran order, and must be in C order. {}", name_,
                          advice_.on_fortran_order)
            : fmt::format("{} is not contiguous: its strides are ({}) {} for the shape {}. Pass a "
                          "contiguous copy",
                          name_, fmt::join(strides, ", "), stride_bytes == 1 ? "bytes" : "values",
                          describe(shape_))};
  }
  const auto alignment = element_.kind == 'c' ? element_.bytes / 2 : element_.bytes;
  if (element_.kind != 'V' && reinterpret_cast<std::uintptr_t>(data_) % alignment != 0) {
    throw InputError{fmt::format("{} is not aligned to {} bytes. Pass a copy", name_, alignment)};
  }
}

void Operand::require(Element element, std::span<const std::size_t> shape) const {
  if (element_ != element) {
    throw nb::type_error(
        fmt::format("{} must hold {}, not {}", name_, describe(element), describe(element_))
            .c_str());
  }
  if (std::ranges::equal(shape_, shape)) return;
  const bool reversed = std::equal(shape.begin(), shape.end(), shape_.rbegin(), shape_.rend());
  throw InputError{fmt::format("{} must have the shape {}, not {}{}", name_, describe(shape),
                               describe(shape_),
                               reversed ? fmt::format(": {}", advice_.on_reversed_shape) : "")};
}

BufferView<std::byte> Operand::device() const {
  if (place_ == Place::ours) return BufferView<std::byte>{ours_};
  return session_->borrow(data_, bytes_);
}

void Operands::wait_if_shared(Context& context) const {
  if (std::any_of(begin(), end(), std::mem_fn(&Operand::is_shared))) context.queue().finish();
}

}  // namespace crosskern::python
