// crosskern._core: the user's own programs and kernels.
#include <nanobind/stl/shared_ptr.h>

#include <algorithm>

#include "api/python/core/operand.hpp"
#include "api/python/core/options.hpp"
#include "runtime/state.hpp"

namespace crosskern::python {
namespace {

std::vector<std::string> texts(const Options& options, const char* name) {
  std::vector<std::string> result;
  for (const auto each : options[name])
    result.push_back(text(each, fmt::format("each of {}", name)));
  return result;
}

std::span<const std::byte> span_of(const nb::bytes& bytes) {
  return std::as_bytes(std::span{bytes.c_str(), bytes.size()});
}

void compile(Owned<Program>* place, SharedSession session, const nb::dict& defines,
             const nb::kwargs& given) {
  const Options options{given};
  Source source{.name = options.text("name"),
                .cuda = options.text("cuda"),
                .opencl = options.text("opencl"),
                .instances = texts(options, "instances"),
                .cuda_flags = texts(options, "cuda_flags"),
                .opencl_flags = texts(options, "opencl_flags"),
                .own_math = options.flag("own_math")};
  for (const auto folder : options["include_folders"]) {
    source.include_folders.emplace_back(nb::cast<nb::bytes>(folder).c_str());
  }
  for (const auto [name, value] : defines) {
    source.defines[text(name, "a define's name")] = text(value, "a define");
  }
  new (place) Owned<Program>{std::move(session), [&](Context& context) {
                               return Program{context, source};
                             }};
}

Extent extent_of(nb::handle given, std::string_view name) {
  if (PySequence_Check(given.ptr()) == 0) return {whole(given, name)};
  auto sides = wholes(given, name, 1, 3);
  sides.resize(3, 1);
  return {sides[0], sides[1], sides[2]};
}

LaunchShape shape_of(nb::handle items, nb::handle groups, nb::handle group) {
  if (items.is_none() == groups.is_none()) {
    throw nb::type_error("a launch takes either items or groups");
  }
  const auto size = extent_of(group, "group");
  if (items.is_none()) return {extent_of(groups, "groups"), size};
  const auto all = extent_of(items, "items");
  const auto cover = [](std::size_t count, std::size_t side) {
    return LaunchShape::cover(count, side).groups.x;
  };
  return {{cover(all.x, size.x), cover(all.y, size.y), cover(all.z, size.z)}, size};
}

detail::Argument scalar(const Operand& value) {
  const char kind = value.element().kind;
  const auto otherwise = kind == 'V' || kind == 'c' ? detail::aggregate : detail::integer;
  return {kind == 'f' ? detail::real : otherwise, value.host().size(), value.host().data(),
          nullptr};
}

/// The device's copies of a launch's host arrays.
class Staging {
 public:
  explicit Staging(Context& context) : context_{context} {}

  /// An array that is given twice has one copy, as it would have one address in C.
  BufferView<std::byte> upload(const Operand& array) {
    const auto host = array.host();
    for (auto& [other, buffer] : copies_) {
      const auto held = other->host();
      if (held.data() == host.data() && held.size() == host.size()) {
        if (array.is_writable()) other = &array;
        return buffer.view();
      }
      const bool overlap = std::max(held.data(), host.data()) <
                           std::min(held.data() + held.size(), host.data() + host.size());
      if (overlap && (array.is_writable() || other->is_writable())) {
        throw InputError{fmt::format("{} and {} overlap, without being the same array",
                                     other->name(), array.name())};
      }
    }
    auto& buffer = copies_.emplace_back(&array, Buffer<std::byte>{context_, host.size()}).second;
    context_.queue().upload(host, buffer);
    return buffer.view();
  }

  void download() {
    for (const auto& [array, buffer] : copies_) {
      if (array->is_writable()) context_.queue().download(buffer, array->host());
    }
  }

 private:
  Context& context_;
  std::vector<std::pair<const Operand*, Buffer<std::byte>>> copies_;
};

/// A LocalMemory or a Constant, which is no array. The result points into `value`.
std::optional<detail::Argument> ready_argument(nb::handle value) {
  if (nb::isinstance<LocalMemory>(value)) return detail::argument(nb::cast<LocalMemory>(value));
  if (!nb::isinstance<Owned<Constant>>(value)) return std::nullopt;
  return detail::argument(nb::cast<const Owned<Constant>&>(value).constant());
}

void launch(Owned<Kernel>& owned, const nb::tuple& given, nb::handle items, nb::handle groups,
            nb::handle group) {
  const auto shape = shape_of(items, groups, group);
  Operands operands{owned.session()};
  std::vector<std::optional<detail::Argument>> ready;  // Empty for each of the operands
  for (const auto value : given) {
    if (ready.emplace_back(ready_argument(value))) continue;
    auto name = fmt::format("argument {}", ready.size());
    if (PyFloat_CheckExact(value.ptr()) || PyLong_Check(value.ptr())) {
      refuse_type(name, "a number of the parameter's exact type, such as numpy.float32(2)", value);
    }
    operands.add(value, std::move(name), Use::read);
  }

  owned.run([&](Context& context, const Kernel& kernel) {
    Staging staging{context};
    std::vector<BufferView<std::byte>> views;
    views.reserve(operands.size());  // The arguments point into it.
    std::vector<detail::Argument> arguments;
    arguments.reserve(ready.size());
    auto next = operands.begin();
    for (const auto& argument : ready) {
      if (argument) {
        arguments.push_back(*argument);
        continue;
      }
      const auto& operand = *next++;
      if (operand.is_scalar()) {
        arguments.push_back(scalar(operand));
      } else {
        views.push_back(operand.on_host() ? staging.upload(operand) : operand.device());
        arguments.push_back(detail::argument(views.back()));
      }
    }
    detail::Access::launch(context.queue(), kernel, shape, arguments);
    staging.download();
    operands.wait_if_shared(context);
  });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<Owned<Program>>(module, "Program").def("__init__", &compile);
  nb::class_<LocalMemory>(module, "LocalMemory")
      .def(
          "__init__",
          [](LocalMemory* place, nb::handle bytes) {
            new (place) LocalMemory{whole(bytes, "nbytes")};
          },
          nb::arg().none())
      .def_ro("nbytes", &LocalMemory::bytes);
  nb::class_<Owned<Constant>>(module, "Constant")
      .def("__init__",
           [](Owned<Constant>* place, SharedSession session, const nb::bytes& values,
              const nb::kwargs& given) {
             const auto name = Options{given}.text("name");
             const auto bytes = span_of(values);
             new (place) Owned<Constant>{std::move(session), [&](Context& context) {
                                           return Constant{context, name, bytes};
                                         }};
           })
      .def("_set", [](Owned<Constant>& owned, const nb::bytes& values) {
        const auto bytes = span_of(values);
        owned.run([&](Context&, Constant& constant) { constant.set(bytes); });
      });
  nb::class_<Owned<Kernel>>(module, "Kernel")
      .def("__init__",
           [](Owned<Kernel>* place, const Owned<Program>& program, const nb::kwargs& given) {
             const auto name = Options{given}.text("name");
             new (place) Owned<Kernel>{program.session(),
                                       [&](Context&) { return program.constant().kernel(name); }};
           })
      .def_prop_ro("max_group_size",
                   [](const Owned<Kernel>& kernel) { return kernel.constant().max_group_size(); })
      .def("launch", &launch, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none());
}

}  // namespace crosskern::python
