// crosskern._core: the turbulence routines.
#include <nanobind/stl/shared_ptr.h>

#include <algorithm>
#include <functional>

#include "api/python/core/operand.hpp"
#include "api/python/core/options.hpp"
#include "crosskern/terrain.hpp"
#include "crosskern/turbulence_step.hpp"

namespace crosskern::python {
namespace {

#define NAMED(member) \
  { #member, &Struct::member }

template <class Struct>
using Table = std::vector<std::pair<const char*, std::span<const float> Struct::*>>;

/// A struct's arrays with a value for each level, and those with one for each column.
template <class Struct>
struct Metrics {
  Table<Struct> profiles;
  Table<Struct> maps;
};

Metrics<TurbulenceGrid> grid_metrics() {
  using Struct = TurbulenceGrid;
  return {{NAMED(centre_heights), NAMED(face_heights), NAMED(inverse_thickness),
           NAMED(inverse_spacing_z), NAMED(face_tilt), NAMED(centre_tilt)},
          {NAMED(floor_factor), NAMED(jacobian), NAMED(jacobian_u), NAMED(jacobian_v),
           NAMED(jacobian_m), NAMED(inverse_spacing_x), NAMED(inverse_spacing_x_u),
           NAMED(inverse_spacing_x_m), NAMED(inverse_spacing_y), NAMED(inverse_spacing_y_v),
           NAMED(inverse_spacing_y_m), NAMED(slope_x), NAMED(slope_x_u), NAMED(slope_x_m),
           NAMED(slope_y), NAMED(slope_y_v), NAMED(slope_y_m)}};
}

Metrics<Terrain> terrain_metrics() {
  using Struct = Terrain;
  return {{NAMED(centre_heights), NAMED(face_heights)},
          {NAMED(elevation), NAMED(map_factor), NAMED(map_factor_u), NAMED(map_factor_v),
           NAMED(map_factor_m)}};
}

/// The Python side has made each of these a NumPy array.
template <class T>
std::span<const T> metric(const Options& options, const char* name, const Shape& shape,
                          Operands& held) {
  if (!options.has(name)) return {};
  const auto& operand = held.add(options[name], name, Use::read);
  operand.require(Element::of<T>(), shape);
  return operand.values<const T>();
}

template <class Struct>
void read_metrics(Struct& into, const Metrics<Struct>& metrics, const Options& options,
                  Operands& held) {
  const auto nz = options.whole("nz");
  into.nx = options.whole("nx");
  into.ny = options.whole("ny");
  for (const auto& [name, member] : metrics.profiles) {
    into.*member = metric<float>(options, name, {nz}, held);
  }
  for (const auto& [name, member] : metrics.maps) {
    into.*member = metric<float>(options, name, {into.ny, into.nx}, held);
  }
}

TurbulenceGrid read_grid(const Options& options, Operands& held) {
  TurbulenceGrid grid{.nz = options.whole("nz")};
  read_metrics(grid, grid_metrics(), options, held);
  grid.lowest_level = metric<std::int32_t>(options, "lowest_level", {grid.ny, grid.nx}, held);
  if (options.has("active")) {
    const auto bounds = wholes(options["active"], "active", 4, 4);
    grid.active = {bounds[0], bounds[1], bounds[2], bounds[3]};
  }
  return grid;
}

/// A TurbulenceGrid's arrays, by name.
nb::dict over_terrain(const nb::dict& given) {
  const Options options{given};
  Operands held{nullptr};
  Terrain terrain{.spacing_x = options.real("spacing_x"), .spacing_y = options.real("spacing_y")};
  read_metrics(terrain, terrain_metrics(), options, held);
  const auto built = [&] {
    const WithoutGil released;
    return TerrainMetrics{terrain};
  }();

  nb::dict arrays;
  const auto add = [&](const Table<TurbulenceGrid>& table, const Shape& shape) {
    for (const auto& [name, member] : table) {
      const auto values = built.grid().*member;
      if (values.empty()) continue;
      arrays[name] =
          nb::ndarray<nb::numpy, const float>{values.data(), shape.size(), shape.data()}.cast(
              nb::rv_policy::copy);
    }
  };
  add(grid_metrics().profiles, {built.grid().nz});
  add(grid_metrics().maps, {terrain.ny, terrain.nx});
  return arrays;
}

DomainEdges read_edges(nb::handle sides) {
  using Struct = DomainEdges;
  if (nb::isinstance<nb::str>(sides) || !nb::isinstance<nb::iterable>(sides)) {
    refuse_type("boundaries", "a collection of sides", sides);
  }
  DomainEdges edges{false, false, false, false};
  for (const auto side : sides) {
    edges.*choice<bool Struct::*>(side, "a side in boundaries",
                                  {NAMED(west), NAMED(east), NAMED(south), NAMED(north)}) = true;
  }
  return edges;
}

MixingSettings read_settings(const Options& options) {
  MixingSettings settings{
      .closure =
          options.choice<Closure>("closure", {{"mellor_yamada", Closure::mellor_yamada},
                                              {"anisotropic", Closure::anisotropic},
                                              {"isotropic", Closure::isotropic},
                                              {"nakanishi_niino", Closure::nakanishi_niino}}),
      .horizontal_constant = options.real("horizontal_constant"),
      .vertical_constant = options.real("vertical_constant"),
      .scalar_ratio = options.real("scalar_ratio"),
      .floor_strength = options.real("floor_strength"),
      .buoyancy = options.choice<Buoyancy>(
          "buoyancy", {{"simple", Buoyancy::simple}, {"moist", Buoyancy::moist}}),
      .moisture_level = options.whole<int>("moisture_level"),
      .ice = options.flag("ice"),
      .grounded = options.flag("grounded"),
      .scan_inputs = options.flag("scan_inputs"),
      .slab_rows = options.whole("slab_rows"),
      .device_bytes = options.whole("device_bytes")};
  if (options.has("fill")) settings.fill = options.real("fill");
  if (options.has("boundaries")) settings.boundaries = read_edges(options["boundaries"]);
  return settings;
}

std::optional<TracerAdvection> read_tracer(const Options& options) {
  if (!options.has("tracer")) return std::nullopt;
  return options.choice<TracerAdvection>("tracer", {{"standard", TracerAdvection::standard},
                                                    {"monotonic", TracerAdvection::monotonic}});
}

template <class Struct>
struct Field {
  Field(const char* label, Array<const float> Struct::*member) : name{label}, input{member} {}
  Field(const char* label, Array<float> Struct::*member) : name{label}, output{member} {}

  std::string_view name;
  Array<const float> Struct::*input = nullptr;
  Array<float> Struct::*output = nullptr;
};

struct KlbndFields {
  Array<float> coefficient{};
  Array<const float> density{};
};

template <class Struct>
const std::vector<Field<Struct>>& fields_of();

#define FIELDS(Type, ...)                                       \
  template <>                                                   \
  const std::vector<Field<Type>>& fields_of() {                 \
    using Struct = Type;                                        \
    static const std::vector<Field<Struct>> table{__VA_ARGS__}; \
    return table;                                               \
  }

FIELDS(StrainFields, NAMED(u), NAMED(v), NAMED(w), NAMED(horizontal_deformation),
       NAMED(vertical_deformation))
FIELDS(BuoyancyFields, NAMED(potential_temperature), NAMED(vapour), NAMED(total_water),
       NAMED(cloud_water), NAMED(exner_perturbation), NAMED(base_exner), NAMED(buoyancy))
FIELDS(MixingFields, NAMED(horizontal_deformation), NAMED(density), NAMED(vertical_deformation),
       NAMED(buoyancy), NAMED(horizontal_momentum), NAMED(vertical_momentum),
       NAMED(vertical_scalar), NAMED(richardson))
FIELDS(TkeFields, NAMED(tke), NAMED(vertical_deformation), NAMED(buoyancy), NAMED(density),
       NAMED(vertical_momentum), NAMED(vertical_scalar), NAMED(vertical_tke), NAMED(tke_tendency))
FIELDS(KlbndFields, NAMED(coefficient), NAMED(density))
FIELDS(BaseState, NAMED(density), NAMED(exner))
FIELDS(StepFields, NAMED(u), NAMED(v), NAMED(w), NAMED(potential_temperature), NAMED(vapour),
       NAMED(total_water), NAMED(cloud_water), NAMED(exner_perturbation), NAMED(tke),
       NAMED(horizontal_momentum), NAMED(vertical_momentum), NAMED(vertical_scalar),
       NAMED(vertical_tke), NAMED(tke_tendency), NAMED(richardson), NAMED(horizontal_deformation),
       NAMED(vertical_deformation), NAMED(buoyancy), NAMED(horizontal_tracer))

/// Calls `work(context, fields)` under the lock, with the arrays that `given` names.
template <class Struct, class Work>
void with_fields(const SharedSession& session, const Shape& shape, const nb::dict& given,
                 const Work& work) {
  const auto& table = fields_of<Struct>();
  Operands operands{session};
  std::vector<const Field<Struct>*> roles;
  roles.reserve(given.size());
  for (const auto [key, array] : given) {
    auto name = text(key, "a field's name");
    const auto field = std::find_if(table.begin(), table.end(),
                                    [&](const auto& each) { return each.name == name; });
    if (field == table.end()) {
      std::vector<std::string_view> names(table.size());
      std::transform(table.begin(), table.end(), names.begin(), std::mem_fn(&Field<Struct>::name));
      throw nb::type_error(fmt::format("{} is no field of this routine, which takes {}", name,
                                       fmt::join(names, ", "))
                               .c_str());
    }
    if (array.is_none()) continue;
    operands.add(array, std::move(name), field->output ? Use::write : Use::read)
        .require(Element::of<float>(), shape);
    roles.push_back(&*field);
  }

  session->run([&](Context& context) {
    Struct fields;
    for (std::size_t at = 0; at < roles.size(); ++at) {
      if (roles[at]->output) {
        fields.*roles[at]->output = operands[at].array<float>();
      } else {
        fields.*roles[at]->input = operands[at].array<const float>();
      }
    }
    work(context, fields);
    operands.wait_if_shared(context);
  });
}

/// Any one of the routines.
class Routine {
 public:
  Routine(SharedSession session, const std::string& name, const nb::dict& grid_options,
          const nb::dict& mixing_options, const nb::dict& base)
      : owned_{std::move(session), [](Context&) { return std::shared_ptr<void>{}; }} {
    Operands held{nullptr};
    const auto grid = read_grid(Options{grid_options}, held);
    const auto settings = read_settings(Options{mixing_options});
    const auto tracer = read_tracer(Options{mixing_options});
    shape_ = {grid.ny, grid.nx, grid.nz};
    if (name == "strain") {
      make<Strain, StrainFields>(grid, settings);
    } else if (name == "bruvais") {
      make<Bruvais, BuoyancyFields>(grid, settings);
    } else if (name == "tkemy") {
      make<Tkemy, TkeFields>(grid, settings);
    } else if (name == "klbnd") {
      make<Klbnd, KlbndFields>(grid, settings);
    } else if (name == "step") {
      make_step(grid, settings, base, tracer);
    } else if (tracer) {
      make<Mxdefm, MixingFields>(grid, settings, *tracer);
    } else {
      make<Mxdefm, MixingFields>(grid, settings);
    }
  }

  void run(const nb::dict& fields) { (this->*run_)(fields); }

 private:
  template <class Kind, class Struct, class... Arguments>
  void make(const Arguments&... arguments) {
    owned_.run([&](Context& context, std::shared_ptr<void>& routine) {
      routine = std::make_shared<Kind>(context, arguments...);
    });
    run_ = &Routine::run_as<Kind, Struct>;
  }

  void make_step(const TurbulenceGrid& grid, const MixingSettings& settings, const nb::dict& base,
                 std::optional<TracerAdvection> tracer) {
    with_fields<BaseState>(
        owned_.session(), shape_, base, [&](Context& context, const auto& state) {
          owned_.locked() =
              std::make_shared<TurbulenceStep>(context, grid, settings, state, tracer);
        });
    run_ = &Routine::run_as<TurbulenceStep, StepFields>;
  }

  template <class Kind, class Struct>
  void run_as(const nb::dict& given) {
    with_fields<Struct>(owned_.session(), shape_, given, [&](Context&, const Struct& fields) {
      auto& routine = *static_cast<Kind*>(owned_.locked().get());
      if constexpr (std::is_same_v<Kind, Klbnd>) {
        routine.run(fields.coefficient, fields.density);
      } else {
        routine.run(fields);
      }
    });
  }

  Owned<std::shared_ptr<void>> owned_;
  Shape shape_;
  void (Routine::*run_)(const nb::dict&) = nullptr;
};

}  // namespace

void bind_turbulence(nb::module_& module) {
  module.def("over_terrain", &over_terrain);
  nb::class_<Routine>(module, "Routine")
      .def(nb::init<SharedSession, const std::string&, const nb::dict&, const nb::dict&,
                    const nb::dict&>())
      .def("run", &Routine::run);
}

}  // namespace crosskern::python
