#include "api/python/core/dlpack.hpp"

#include <nanobind/stl/shared_ptr.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "api/python/core/options.hpp"

namespace crosskern::python {
namespace {

/// DLPack's DLManagedTensorVersioned. The older DLManagedTensor starts with its tensor.
struct VersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};
constexpr std::uint64_t read_only_or_copied = 3;

/// Objects that every import needs. They are never released, since the interpreter is gone when
/// statics are destroyed.
struct Names {
  nb::handle take;
  nb::handle busy_test_of;
  nb::handle method;
  nb::handle keywords;
  nb::handle no_wait;
  nb::handle version;
};

/// The GIL guards this. A static's own lock could deadlock with it, since an import gives it up.
const Names& names() {
  static Names made;
  if (made.take.is_valid()) return made;
  const auto module = nb::module_::import_("crosskern._dlpack");
  const auto interned = [](const char* text) {
    return nb::steal(PyUnicode_InternFromString(text));
  };
  made = {.take = nb::object{module.attr("take")}.release(),
          .busy_test_of = nb::object{module.attr("busy_test_of")}.release(),
          .method = interned("__dlpack__").release(),
          .keywords = nb::make_tuple(interned("stream"), interned("max_version")).release(),
          .no_wait = nb::int_{-1}.release(),
          .version = nb::make_tuple(1, 0).release()};
  return made;
}

/// Calls array.__dlpack__(stream=-1, max_version=(1, 0)). Null if that is refused.
nb::object export_unordered(nb::handle array) {
  const auto& name = names();
  const std::array arguments{array.ptr(), name.no_wait.ptr(), name.version.ptr()};
  auto capsule = nb::steal(
      PyObject_VectorcallMethod(name.method.ptr(), arguments.data(), 1, name.keywords.ptr()));
  if (capsule.is_valid()) return capsule;
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw nb::python_error{};
  PyErr_Clear();
  return {};
}

Tensor open_capsule(nb::object capsule, const std::string& name) {
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
    const auto* const versioned =
        static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (versioned->major != 1) {
      throw Unsupported{fmt::format("{} uses DLPack version {}, and crosskern takes only version 1",
                                    name, versioned->major)};
    }
    return {.capsule = std::move(capsule),
            .fields = &versioned->tensor,
            .writable = (versioned->flags & read_only_or_copied) == 0};
  }
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor") == 0) {
    refuse_type("the DLPack export of " + name, "an unused DLPack capsule", capsule);
  }
  const auto* const fields =
      static_cast<nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  return {.capsule = std::move(capsule), .fields = fields};
}

}  // namespace

Tensor TensorImporter::take(nb::handle array, const std::string& name) {
  const auto taken = names().take(array, name, session_);
  auto tensor = open_capsule(taken[0], name);
  tensor.on_device = nb::cast<bool>(taken[1]);
  tensor.writable = tensor.writable && nb::cast<bool>(taken[2]);
  return tensor;
}

std::optional<Tensor> TensorImporter::take_from_framework(nb::handle array,
                                                          const std::string& name) {
  if (!array.type().is(last_type_)) {
    is_busy_ = names().busy_test_of(array.type());
    last_type_ = nb::borrow(array.type());
  }
  if (is_busy_.is_none()) return std::nullopt;

  // An event between two streams costs several times this question, and an idle stream needs none.
  const bool is_ordered =
      std::ranges::any_of(ordered_, [&](nb::handle each) { return each.is(is_busy_); });
  const bool needs_event =
      !is_ordered && session_->cuda_number() && nb::cast<bool>(is_busy_(array));
  auto tensor = needs_event ? take(array, name) : take_unordered(array, name);
  if (!is_ordered && tensor && tensor->on_device) ordered_.push_back(is_busy_);
  return tensor;
}

std::optional<Tensor> TensorImporter::take_unordered(nb::handle array, const std::string& name) {
  auto capsule = export_unordered(array);
  if (!capsule.is_valid()) return std::nullopt;
  auto tensor = open_capsule(std::move(capsule), name);
  const auto [type, number] = tensor.fields->device;
  const bool is_cuda = type == nb::device::cuda::value || type == nb::device::cuda_managed::value;
  tensor.on_device = is_cuda && session_->cuda_number() == number;
  if (!tensor.on_device && type != nb::device::cpu::value) return std::nullopt;
  return tensor;
}

}  // namespace crosskern::python
