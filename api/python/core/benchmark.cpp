#include "api/python/core/benchmark.hpp"

#include <nanobind/stl/shared_ptr.h>

#include "api/python/core/options.hpp"
#include "api/python/core/session.hpp"

namespace crosskern::python {
namespace {

Options fields_in(nb::handle dictionary) { return Options{nb::borrow<nb::dict>(dictionary)}; }

Parameters parameters_of(nb::handle given) {
  Parameters parameters;
  for (const auto [key, value] : nb::borrow<nb::dict>(given)) {
    const auto name = text(key, "a parameter's name");
    const auto title = "the parameter " + name;
    if (nb::isinstance<nb::str>(value)) {
      parameters[name] = text(value, title);
    } else if (PySequence_Check(value.ptr()) != 0) {
      parameters[name] = wholes(value, title, 1, 32);
    } else {
      parameters[name] = whole(value, title);
    }
  }
  return parameters;
}

std::function<void()> action_of(nb::object function, const Caller& caller) {
  if (function.is_none()) return {};
  return [held = share(std::move(function)), caller] { caller([&] { (*held)(); }); };
}

std::function<Check()> check_of(nb::object function, const Caller& caller) {
  if (function.is_none()) return {};
  return [held = share(std::move(function)), caller] {
    return caller([&] {
      const auto check = fields_in((*held)());
      return Check{check.flag("right"), check.real<double>("error"), check.text("reason")};
    });
  };
}

Setup setup_of(nb::handle function, const Caller& caller) {
  return [held = share(nb::borrow(function)), caller](Context& context, Scenario scenario) {
    const auto session = std::make_shared<Session>(context);
    return caller([&] {
      const auto job = fields_in((*held)(session, name(scenario)));
      return Job{.run = action_of(job["run"], caller),
                 .check = check_of(job["check"], caller),
                 .poison = action_of(job["poison"], caller),
                 .restore = action_of(job["restore"], caller),
                 .overlaps = job.flag("overlaps"),
                 .checks_timed_calls = job.flag("checks_timed_calls")};
    });
  };
}

/// The engine's own reason speaks of `main`, and cannot know of notebooks.
void explain_missing_workers(std::vector<Record>& records, const std::string& reason) {
  for (auto& record : records) {
    const bool needs_worker =
        record.scenario == name(Scenario::cold) || record.scenario == name(Scenario::cached);
    if (needs_worker && record.outcome == Outcome::unsupported) record.reason = reason;
  }
}

}  // namespace

SharedObject share(nb::object object) {
  const auto drop = [](const nb::object* held) {
    // What serve_workers() keeps outlives the interpreter.
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire gil;
    delete held;
  };
  return {new nb::object{std::move(object)}, drop};
}

void Caller::stop(const nb::python_error& error) const {
  if (!*stopped_by_) *stopped_by_ = share(nb::borrow(error.value()));
}

void Caller::rethrow(const nb::python_error& error) const {
  if (!error.matches(PyExc_Exception)) stop(error);
  std::string reason;
  nb::object errors;
  try {
    errors = nb::module_::import_("crosskern._errors");
    const auto reason_of = nb::module_::import_("crosskern._benchmark").attr("reason_of");
    reason = text(reason_of(error.value()), "a reason");
  } catch (const nb::python_error& next) {
    if (!next.matches(PyExc_Exception)) stop(next);
    throw Error{nb::inst_name(error.value()).c_str()};
  }
  const auto is = [&](const char* type) { return error.matches(errors.attr(type)); };
  if (is("WrongResult")) throw WrongResult{reason};
  if (is("Unsupported")) throw Unsupported{reason};
  if (is("CompileError")) throw CompileError{reason};
  if (is("InputError")) throw InputError{reason};
  if (error.matches(PyExc_MemoryError)) throw OutOfMemory{reason};
  if (is("DeviceLost")) throw DeviceLost{reason};
  if (is("DeviceError")) throw DeviceError{reason};
  throw Error{reason};
}

std::vector<Scenario> scenarios_of(nb::handle names) {
  const auto named = [](Scenario scenario) { return std::pair{name(scenario), scenario}; };
  std::vector<Scenario> scenarios;
  for (const auto each : names) {
    scenarios.push_back(
        choice<Scenario>(each, "a scenario",
                         {named(Scenario::cold), named(Scenario::cached), named(Scenario::per_call),
                          named(Scenario::warm), named(Scenario::resident)}));
  }
  return scenarios;
}

Benchmark benchmark_of(nb::handle fields, const Caller& caller) {
  const auto given = fields_in(fields);
  std::vector<Variant> variants;
  for (const auto [label, setup] : nb::borrow<nb::dict>(given["setups"])) {
    variants.push_back(
        {.label = text(label, "a variant's label"), .setup = setup_of(setup, caller)});
  }
  Benchmark benchmark{.name = given.text("name"),
                      .parameters = parameters_of(given["parameters"]),
                      .description = given.text("description"),
                      .bytes = given.whole("bytes"),
                      .scenarios = scenarios_of(given["scenarios"]),
                      .variants = [variants](const DeviceInfo&, Scenario) { return variants; },
                      .recipe = given.text("recipe")};
  if (given.has("prepare")) {
    benchmark.prepare = [held = share(given["prepare"]), caller](const DeviceInfo& device) {
      caller([&] { (*held)(describe(device)); });
    };
  }
  if (benchmark.recipe.empty()) {
    benchmark.review = [reason = given.text("why_not_served")](std::vector<Record>& records) {
      explain_missing_workers(records, reason);
    };
  }
  return benchmark;
}

}  // namespace crosskern::python
