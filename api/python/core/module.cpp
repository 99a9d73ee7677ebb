// crosskern._core: errors, devices, contexts and buffers.
#include <nanobind/stl/shared_ptr.h>

#include <array>

#include "api/python/core/operand.hpp"
#include "api/python/core/options.hpp"

namespace crosskern::python {
namespace {

void raise_as(const char* type, const Error& error) {
  PyErr_SetObject(nb::module_::import_("crosskern._errors").attr(type).ptr(),
                  to_python(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Unsupported& error) {
    raise_as("Unsupported", error);
  } catch (const CompileError& error) {
    raise_as("CompileError", error);
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const OutOfMemory& error) {
    raise_as("OutOfMemory", error);
  } catch (const DeviceLost& error) {
    raise_as("DeviceLost", error);
  } catch (const DeviceError& error) {
    raise_as("DeviceError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

nb::tuple discover_devices() {
  const auto found = [] {
    const WithoutGil released;
    return discover();
  }();
  nb::list devices;
  for (const auto& device : found.devices) devices.append(describe(device));
  nb::dict unavailable;
  for (const auto& [backend, reason] : found.unavailable) {
    unavailable[backend.c_str()] = to_python(reason);
  }
  return nb::make_tuple(devices, unavailable);
}

Timing timing_of(nb::handle name) {
  return choice<Timing>(name, "timing",
                        {{"off", Timing::off}, {"host", Timing::host}, {"device", Timing::device}});
}

void open_session(Session* place, const nb::kwargs& given) {
  const Options options{given};
  const auto device = options.text("device");
  const ContextOptions settings{
      .timing = timing_of(options["timing"]),
      .math = math_of(options["math"]),
      .caching = options.choice<Caching>("caching", {{"disk", Caching::disk},
                                                     {"memory", Caching::memory},
                                                     {"driver", Caching::driver},
                                                     {"none", Caching::none}}),
      .pooling = options.flag("pooling"),
      .prebuilt = options.flag("prebuilt"),
      .cpu_threads = options.whole("cpu_threads"),
      .transfer_threads = options.whole("transfer_threads")};
  const WithoutGil released;
  new (place) Session{Context{device, settings}};
}

nb::tuple phases_of(Session& session) {
  const auto report = session.run([](Context& context) { return context.phases(); });
  nb::dict host;
  nb::dict device;
  for (const auto phase : all_phases) {
    host[name(phase)] = report.host[phase].count();
    device[name(phase)] = report.device[phase].count();
  }
  nb::dict kernels;
  for (const auto& [kernel, time] : report.kernels) kernels[to_python(kernel)] = time.count();
  return nb::make_tuple(report.context.count(), host, device, kernels);
}

/// Between a buffer and any array of its shape and type.
void transfer(const SharedSession& session, nb::handle buffer, nb::handle array, bool upward) {
  Operands operands{session};
  const auto& ours = operands.add(buffer, "the buffer", Use::write);
  const auto& theirs = operands.add(array, "the array", upward ? Use::read : Use::write);
  theirs.require_like(ours);
  session->run([&](Context& context) {
    auto& queue = context.queue();
    if (!theirs.on_host()) {
      queue.copy((upward ? theirs : ours).device(), (upward ? ours : theirs).device());
    } else if (upward) {
      queue.upload(theirs.host(), ours.device());
    } else {
      queue.download(ours.device(), theirs.host());
    }
    operands.wait_if_shared(context);
  });
}

void bind_session(nb::module_& module) {
  nb::class_<Session>(module, "Session")
      .def("__init__", &open_session)
      .def("describe", [](const Session& session) { return describe(session.device()); })
      .def_prop_ro("device_id", [](const Session& session) { return session.device().id; })
      .def("stream", &Session::stream)
      .def(
          "finish",
          [](Session& session) { session.run([](Context& context) { context.queue().finish(); }); })
      .def("trim", [](Session& session) { session.run(std::mem_fn(&Context::trim)); })
      .def("phases", &phases_of)
      .def("reset_phases",
           [](Session& session) { session.run(std::mem_fn(&Context::reset_phases)); })
      .def(
          "set_timing",
          [](Session& session, nb::handle name) {
            session.run(
                [timing = timing_of(name)](Context& context) { context.set_timing(timing); });
          },
          nb::arg().none())
      .def("transfer", &transfer, nb::arg(), nb::arg().none(), nb::arg());
}

void bind_buffer(nb::module_& module) {
  nb::class_<DeviceArray>(module, "DeviceArray")
      .def("__init__",
           [](DeviceArray* place, SharedSession session, nb::handle shape, char kind,
              std::size_t bytes) {
             new (place)
                 DeviceArray{std::move(session), wholes(shape, "shape", 0, 32), {kind, bytes}};
           })
      .def("_share", &DeviceArray::share);
}

}  // namespace

nb::dict describe(const DeviceInfo& device) {
  constexpr std::array types{"gpu", "accelerator", "cpu"};
  nb::dict record;
  record["id"] = device.id;
  record["backend"] = device.backend;
  record["name"] = to_python(device.name);
  record["type"] = types.at(static_cast<std::size_t>(device.type));
  record["driver"] = to_python(device.driver);
  record["uuid"] = device.uuid;
  record["pci_address"] = device.pci_address;
  record["memory_bytes"] = device.memory_bytes;
  record["max_buffer_bytes"] = device.max_buffer_bytes;
  record["local_memory_bytes"] = device.local_memory_bytes;
  record["compute_units"] = device.compute_units;
  record["max_group_size"] = device.max_group_size;
  record["has_double"] = device.has_double;
  return record;
}

}  // namespace crosskern::python

// NOLINTNEXTLINE: the macro's own names and casts
NB_MODULE(_core, module) {
  namespace python = crosskern::python;
  // A daemon thread's objects outlive the interpreter, through no fault of ours.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::translate);
  module.attr("version") = CROSSKERN_VERSION;
  module.def("discover", &python::discover_devices);
  python::bind_session(module);
  python::bind_buffer(module);
  python::bind_compare(module);
  python::bind_kernels(module);
  python::bind_hartree(module);
  python::bind_turbulence(module);
}
