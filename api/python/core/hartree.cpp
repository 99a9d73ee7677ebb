// crosskern._core: the Hartree solver.
#include "crosskern/hartree.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>

#include "api/python/core/operand.hpp"
#include "api/python/core/options.hpp"
#include "workloads/hartree/axis_order.hpp"

namespace crosskern::python {
namespace {

HartreeOptions hartree_options(const Matrix3& cell, const Options& options) {
  const auto mesh = wholes(options["mesh"], "mesh", 3, 3);
  return {.cell = cell,
          .mesh = {mesh[0], mesh[1], mesh[2]},
          .layout = options.choice<Layout>("layout",
                                           {{"dense", Layout::dense}, {"padded", Layout::padded}}),
          .fft = options.text("fft"),
          .tune = options.flag("tune"),
          .boundary = options.choice<Boundary>("boundary", {{"periodic", Boundary::periodic},
                                                            {"slab", Boundary::slab},
                                                            {"isolated", Boundary::isolated}}),
          .cutoff = options.has("cutoff") ? std::optional{options.flag("cutoff")} : std::nullopt,
          .dipole_correction = options.flag("dipole_correction"),
          .recentre = options.flag("recentre"),
          .axis_order = options.choice<AxisOrder>(
              "axis_order", {{"zyx", AxisOrder::zyx}, {"xyz", AxisOrder::xyz}})};
}

/// A transpose has the other order. Advice that left this out would lead to a transposed solve.
OrderAdvice advice_for(AxisOrder order) {
  if (order == AxisOrder::xyz) {
    return {"an array of shape (N3, N2, N1) needs axis_order='zyx'",
            "If its axes are (N1, N2, N3), pass its transpose (.T), which copies nothing, to a "
            "solver with axis_order='zyx'"};
  }
  return {"the axes are in the reverse of Fortran's order, unless the solver has axis_order='xyz'",
          "If its axes are Fortran's (N1, N2, N3), pass its transpose (.T), which copies nothing"};
}

template <class Real>
class Solver {
 public:
  Solver(SharedSession session, const HartreeOptions& options)
      : owned_{std::move(session),
               [&](Context& context) {
                 return HartreeSolver<Real>{context, options};
               }},
        advice_{advice_for(options.axis_order)} {
    const auto mesh = hartree::reordered(options.mesh, options.axis_order);
    const auto size = owned_.run([](Context&, const auto& solver) { return solver.size(); });
    shape_ = {mesh[2], mesh[1], size / mesh[2] / mesh[1]};
  }

  [[nodiscard]] nb::tuple shape() const { return nb::make_tuple(shape_[0], shape_[1], shape_[2]); }

  std::string fft() {
    return owned_.run([](Context&, const auto& solver) { return solver.fft(); });
  }

  void set_cell(const Matrix3& cell) {
    owned_.run([&](Context&, auto& solver) { solver.set_cell(cell); });
  }

  nb::tuple solve(nb::handle density_array, nb::handle potential_array) {
    Operands operands{owned_.session(), advice_};
    const auto& density = operands.add(density_array, "density", Use::read);
    density.require(Element::of<Real>(), shape_);
    const auto& potential = operands.add(potential_array, "potential", Use::write);
    potential.require(Element::of<Real>(), shape_);
    const auto result = owned_.run([&](Context&, auto& solver) {
      return solver.solve(density.array<const Real>(), potential.array<Real>());
    });

    nb::object dipole = nb::none();
    if (result.dipole) dipole = nb::make_tuple(result.dipole->moment, result.dipole->jump);
    nb::list warnings;
    for (const auto& warning : result.warnings) warnings.append(warning);
    const auto corner = nb::make_tuple(result.corner[0], result.corner[1], result.corner[2]);
    return nb::make_tuple(result.charge, result.energy, result.stress, dipole, warnings,
                          result.cutoff, corner);
  }

 private:
  Owned<HartreeSolver<Real>> owned_;
  OrderAdvice advice_;
  Shape shape_;
};

template <class Real>
void bind_solver(nb::module_& module, const char* name) {
  using Bound = Solver<Real>;
  nb::class_<Bound>(module, name)
      .def("__init__",
           [](Bound* place, SharedSession session, const Matrix3& cell, const nb::kwargs& given) {
             new (place) Bound{std::move(session), hartree_options(cell, Options{given})};
           })
      .def_prop_ro("shape", &Bound::shape)
      .def_prop_ro("fft", &Bound::fft)
      .def("set_cell", &Bound::set_cell)
      .def("solve", &Bound::solve, nb::arg().none(), nb::arg());
}

}  // namespace

void bind_hartree(nb::module_& module) {
  bind_solver<float>(module, "SingleSolver");
  bind_solver<double>(module, "DoubleSolver");
}

}  // namespace crosskern::python
