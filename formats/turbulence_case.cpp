#include "formats/turbulence_case.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "formats/input_file.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

/// The content of params.json.
class Parameters {
 public:
  explicit Parameters(fs::path path) : path_{std::move(path)} {
    try {
      values_ = nlohmann::json::parse(InputFile{path_}.bytes());
    } catch (const nlohmann::json::exception& error) {
      refuse(path_, "is not valid JSON in UTF-8: {}", error.what());
    }
  }

  [[nodiscard]] const nlohmann::json& at(const char* key) const {
    if (!values_.contains(key)) refuse(path_, "has no '{}', which this case needs", key);
    return values_[key];
  }

  [[noreturn]] void reject(const char* key, std::string_view wanted) const {
    const auto& value = at(key);
    const auto shown =
        value.is_number() ? value.dump() : fmt::format("a JSON {}", value.type_name());
    refuse(path_, "'{}' is {}, but must be {}", key, shown, wanted);
  }

  [[nodiscard]] float real(const char* key) const {
    const double value = number(key);
    if (std::abs(value) > std::numeric_limits<float>::max()) reject(key, "within single precision");
    return static_cast<float>(value);
  }

  [[nodiscard]] std::size_t whole(
      const char* key, std::size_t least,
      std::size_t most = std::numeric_limits<std::int32_t>::max()) const {
    const double value = number(key);
    if (value != std::trunc(value) || value < static_cast<double>(least) ||
        value > static_cast<double>(most)) {
      reject(key, fmt::format("a whole number from {} to {}", least, most));
    }
    return static_cast<std::size_t>(value);
  }

  [[nodiscard]] double number(const char* key) const {
    if (!at(key).is_number()) reject(key, "a number");
    return at(key).get<double>();
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  nlohmann::json values_;
};

void read_routines(const Parameters& parameters, TurbulenceCase& result) {
  const auto& routines = parameters.at("routines");
  constexpr auto wanted = R"(a list of "mxdefm", "mxdefm_tracer" or both)";
  if (!routines.is_array() || routines.empty()) parameters.reject("routines", wanted);
  for (const auto& routine : routines) {
    if (!routine.is_string()) parameters.reject("routines", wanted);
    const auto name = routine.get<std::string>();
    if (name == "mxdefm") {
      result.mxdefm = true;
    } else if (name == "mxdefm_tracer") {
      result.tracer =
          parameters.number("advmnt") > 0 ? TracerAdvection::monotonic : TracerAdvection::standard;
    } else {
      refuse(parameters.path(), "asks for the routine {}; crosskern runs mxdefm and mxdefm_tracer",
             excerpt(name));
    }
  }
}

Closure read_closure(const Parameters& parameters) {
  const double option = parameters.number("idiffk");
  for (const auto closure : {Closure::mellor_yamada, Closure::anisotropic, Closure::isotropic,
                             Closure::nakanishi_niino}) {
    if (option == static_cast<int>(closure)) return closure;
  }
  parameters.reject("idiffk", "1, 2, 3 or 7, the options under which MXDEFM computes anything");
}

ColumnRange every_column(const TurbulenceCase& input) { return {1, input.nx, 1, input.ny}; }

/// Whether a routine forms the horizontal coefficient from the grid spacing.
bool uses_spacing(const TurbulenceCase& input) {
  return input.tracer || input.settings.closure != Closure::isotropic;
}

TurbulenceCase read_parameters(const fs::path& path) {
  const Parameters parameters{path};
  TurbulenceCase result;
  read_routines(parameters, result);
  result.nz = parameters.whole("nz", 4);
  result.nx = parameters.whole("nx", 1);
  result.ny = parameters.whole("ny", 1);

  auto& active = result.active = every_column(result);
  auto& settings = result.settings;
  if (result.mxdefm) {
    active.first_x = parameters.whole("ia", 1, result.nx);
    active.last_x = parameters.whole("iz", active.first_x, result.nx);
    active.first_y = parameters.whole("ja", 1, result.ny);
    active.last_y = parameters.whole("jz", active.first_y, result.ny);
    settings.closure = read_closure(parameters);
  }
  if (uses_spacing(result)) {
    settings.horizontal_constant = parameters.real("csx");
    settings.floor_strength = parameters.real("akmin");
  }
  if (result.vertical()) {
    settings.vertical_constant = parameters.real("csz");
    settings.scalar_ratio = parameters.real("zkhkm");
    if (settings.scalar_ratio <= 0) parameters.reject("zkhkm", "positive");
  }
  settings.fill = parameters.real("fill");
  return result;
}

/// Reads a case's arrays. Halo columns and levels below ground often hold markers, so a range is
/// required only where a routine reads.
class ArrayReader {
 public:
  ArrayReader(fs::path folder, const TurbulenceCase& input)
      : folder_{std::move(folder)},
        input_{input},
        columns_{input.tracer ? every_column(input) : input.active} {}

  [[nodiscard]] std::vector<float> plain(std::string_view name, const Shape& shape) const {
    return read_npy<float>(file(name), shape);
  }

  template <class T, class Rule>
  [[nodiscard]] std::vector<T> map(std::string_view name, Rule valid,
                                   std::string_view wanted) const {
    const Shape shape{input_.ny, input_.nx};
    auto values = read_npy<T>(file(name), shape);
    for_each_column([&](std::size_t column) {
      if (valid(values[column])) return;
      refuse(file(name), "element {} is {}, but must be {}", numpy_index(shape, column),
             values[column], wanted);
    });
    return values;
  }

  [[nodiscard]] std::vector<float> positive_map(std::string_view name) const {
    return map<float>(
        name, [](float value) { return value > 0; }, "positive");
  }

  /// Needs the case's lowest levels.
  [[nodiscard]] std::vector<float> non_negative_field(std::string_view name) const {
    auto values = plain(name, input_.shape());
    for_each_column([&](std::size_t column) {
      const auto lid = (column + 1) * input_.nz - 1;
      for (auto cell = column * input_.nz + input_.lowest_level[column] - 1; cell < lid; ++cell) {
        if (values[cell] >= 0) continue;
        refuse(file(name), "element {} is {}, but must not be negative in an active cell",
               numpy_index(input_.shape(), cell), values[cell]);
      }
    });
    return values;
  }

  /// From here on, leaves out the columns that only the tracer routine reads.
  void keep_to_active_columns() { columns_ = input_.active; }

 private:
  [[nodiscard]] fs::path file(std::string_view name) const {
    return folder_ / fmt::format("in_{}.npy", name);
  }

  template <class Visit>
  void for_each_column(Visit visit) const {
    for (auto j = columns_.first_y - 1; j < columns_.last_y; ++j) {
      for (auto i = columns_.first_x - 1; i < columns_.last_x; ++i) visit(i + input_.nx * j);
    }
  }

  fs::path folder_;
  const TurbulenceCase& input_;
  ColumnRange columns_;
};

}  // namespace

std::vector<std::string> TurbulenceCase::outputs() const {
  std::vector<std::string> names;
  if (mxdefm) names.emplace_back("km_h");
  if (vertical()) names.insert(names.end(), {"km_v", "kh_v", "ri"});
  if (tracer) names.emplace_back("k_tracer");
  return names;
}

TurbulenceCase read_turbulence_case(const fs::path& folder) {
  if (std::error_code error; !fs::is_directory(folder, error)) {
    refuse(folder, "{}; a turbulence case is a folder with params.json and in_<name>.npy",
           error ? error.message() : "is not a folder");
  }
  auto result = read_parameters(folder / "params.json");
  ArrayReader read{folder, result};

  const auto highest = static_cast<std::int32_t>(result.nz - 2);
  result.lowest_level = read.map<std::int32_t>(
      "lpw", [&](std::int32_t level) { return level >= 2 && level <= highest; },
      fmt::format("a level from 2 to nz - 2 = {}", highest));
  if (uses_spacing(result)) result.inverse_spacing_x = read.positive_map("dxt");
  result.horizontal_deformation = read.non_negative_field("def_h");
  result.density = read.non_negative_field("dn0");

  read.keep_to_active_columns();
  if (result.vertical()) {
    result.jacobian = read.positive_map("rtgt");
    result.face_heights = read.plain("zm", {result.nz});
    if (result.settings.closure == Closure::anisotropic) {
      result.centre_heights = read.plain("zt", {result.nz});
    }
    result.vertical_deformation = read.non_negative_field("def_v");
    result.buoyancy = read.plain("n2", result.shape());
  } else if (result.mxdefm && result.settings.floor_strength < 0) {
    result.floor_factor = read.plain("akmin2d", {result.ny, result.nx});
  }
  return result;
}

}  // namespace crosskern::formats
